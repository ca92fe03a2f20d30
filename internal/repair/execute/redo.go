package execute

import (
	"context"

	"sigs.k8s.io/controller-runtime/pkg/client"

	"mcremediation.io/operator/internal/action"
)

// redoOSUpdate has the agent show the daemon a true copy of its config. It ends as a force does, in a drain and a reboot.
type redoOSUpdate struct {
	forceReapply
	nodes Nodes
}

func (a redoOSUpdate) Apply(ctx context.Context, req Request) error {
	request := agentRequest(req)
	request.Config, request.Redo = req.Config, action.RedoFor(req.Snapshot, req.Step)
	return a.agents.startStep(ctx, req, request)
}

// Conclude notes that the node's reason is outdated, if the host needed no update. Otherwise the reason stays as
// it is, so that the same error after the reboot is known for the one that was answered.
func (a redoOSUpdate) Conclude(ctx context.Context, req Request, progress Progress) error {
	if !progress.NeedsNoUpdate {
		return nil
	}
	return client.IgnoreNotFound(a.nodes.outdate(ctx, req.Node, "", map[string]*string{}))
}
