package execute

import (
	"context"
	"errors"
)

// forceReapply has the agent create the daemon's forcefile. The MCO then drains and reboots the node.
type forceReapply struct{ agents Agents }

func (a forceReapply) Begun(ctx context.Context, req Request) (bool, error) {
	return a.agents.started(ctx, req.ID)
}

// Apply is safe to repeat even when the pod has come and gone: the agent marks the step on the host,
// and acts only in the boot that it was planned for.
func (a forceReapply) Apply(ctx context.Context, req Request) error {
	request := agentRequest(req)
	request.Config = req.AbandonedConfig
	return a.agents.startStep(ctx, req, request)
}

func (a forceReapply) Check(ctx context.Context, req Request) (Progress, error) {
	if node := req.Snapshot.Nodes[req.Node]; node != nil && node.BootID != req.BootID {
		return Progress{Done: true, Message: "The node has rebooted."}, nil
	}
	progress, err := a.agents.check(ctx, req.ID)
	if errors.Is(err, errPodGone) {
		return Progress{Done: true, Message: "The agent's pod is gone, as it is after a drain. A new boot ID will confirm the reboot."}, nil
	}
	return progress, err
}
