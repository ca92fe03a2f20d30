package execute

import (
	"context"
	"errors"

	"mcremediation.io/operator/internal/action"
)

// RecheckPodName is the name of the pod that looks again at the work of the step with this ID.
func RecheckPodName(stepID string) string { return AgentPodName(stepID) + "-check" }

// Recheck has an agent look whether a finished step's work still stands, and starts that agent if need be.
// The progress is done if it does. If it does not, the error is a Failure with the reason StillStuck.
func (a Agents) Recheck(ctx context.Context, req Request) (Progress, error) {
	pod, err := a.pod(ctx, RecheckPodName(req.ID))
	if errors.Is(err, errPodGone) {
		request := agentRequest(req)
		request.Task, request.Config = action.Of(req.Action).Recheck, req.Config
		return Progress{}, a.create(ctx, RecheckPodName(req.ID), request)
	}
	if err != nil {
		return Progress{}, err
	}
	return progressOf(pod)
}
