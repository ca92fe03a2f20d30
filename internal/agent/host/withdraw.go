package host

import (
	"context"

	"mcremediation.io/operator/internal/agent"
)

// WithdrawForce makes sure that no forcefile of an agent's is in the daemon's sight, and that the step creates none later.
// It leaves one that somebody else has made.
func (h *Host) WithdrawForce(ctx context.Context, r agent.Request) agent.Result {
	unlock, err := h.lock(ctx)
	if err != nil {
		return Failure(err)
	}
	defer unlock()

	result, err := h.withdraw(r)
	if err != nil {
		return Failure(err)
	}
	return result
}

func (h *Host) withdraw(r agent.Request) (agent.Result, error) {
	f, err := h.forcefile(r.StepID)
	if err != nil {
		return agent.Result{}, err
	}
	author, _, err := f.author()
	if err != nil {
		return agent.Result{}, err
	}
	result := agent.Result{Outcome: agent.NothingToDo, Message: "no forcefile of an agent's is there"}
	if author != "" {
		ended, err := f.giveUp(author, context.Canceled)
		if err != nil {
			return agent.Result{}, err
		}
		result = agent.Result{Outcome: agent.Done, Message: ended.Message}
	}
	h.forestall(r)
	return result, nil
}

// forestall marks a step that has not run: its pod may have been deleted while the kubelet was starting it.
// It need not succeed, since no step forces where its mark cannot be read or written.
func (h *Host) forestall(r agent.Request) {
	if earlier, err := h.readMark(r.StepID); earlier == nil && err == nil {
		_ = h.writeMark(r.StepID, mark{
			Version: markVersion, BootID: r.BootID, CreatedAt: h.now().UTC(), Outcome: agent.Interrupted, Message: "the step was withdrawn before it ran",
		})
	}
}
