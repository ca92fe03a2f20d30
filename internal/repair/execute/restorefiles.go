package execute

import (
	"context"
	"errors"

	"mcremediation.io/operator/internal/agent"
)

// restoreFiles has the agent rewrite a node's drifted files from the config on the node's disk.
type restoreFiles struct{ agents Agents }

func (a restoreFiles) Begun(ctx context.Context, req Request) (bool, error) {
	return a.agents.started(ctx, req.ID)
}

func (a restoreFiles) Apply(ctx context.Context, req Request) error {
	return a.agents.startStep(ctx, req, agent.RestoreFiles, req.Config)
}

func (a restoreFiles) Check(ctx context.Context, req Request) (Progress, error) {
	progress, err := a.agents.check(ctx, req.ID)
	if errors.Is(err, errPodGone) {
		// A pending update goes ahead once the files are right, and its drain evicts the agent.
		return Progress{Done: true, Message: "The agent's pod went before its result was read. The node's state will tell."}, nil
	}
	return progress, err
}
