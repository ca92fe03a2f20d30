package execute

import (
	"context"
	"errors"
)

// restoreFiles has the agent rewrite a node's drifted files from the config on the node's disk.
type restoreFiles struct{ agents Agents }

func (a restoreFiles) Begun(ctx context.Context, req Request) (bool, error) {
	return a.agents.started(ctx, req.ID)
}

func (a restoreFiles) Apply(ctx context.Context, req Request) error {
	request := agentRequest(req)
	request.Config = req.Config
	return a.agents.startStep(ctx, req, request)
}

func (a restoreFiles) Check(ctx context.Context, req Request) (Progress, error) {
	progress, err := a.agents.check(ctx, req.ID)
	if errors.Is(err, errPodGone) {
		// A pending update goes ahead once the files are right, and its drain evicts the agent.
		return Progress{Done: true, Unseen: true, Message: "The agent's pod went before its result was read. The node's state will tell."}, nil
	}
	return progress, err
}
