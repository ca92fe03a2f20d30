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
	earlier, err := h.readMark(r.StepID)
	switch {
	case err != nil || earlier != nil && f.wasTaken(*earlier):
		// A mark that cannot be read may be that of a forcefile that was taken.
		return agent.Result{Outcome: agent.TooLate, Message: "the daemon has taken the forcefile"}, nil //nolint:nilerr // no file is left either way
	case earlier == nil:
		h.forestall(r)
	}
	return result, nil
}

// wasTaken is for a marked step whose forcefile is not in the daemon's sight.
func (f forcefile) wasTaken(m mark) bool {
	if m.Outcome != "" {
		return m.Outcome == agent.Done
	}
	parked, _ := f.host.lstat(f.parked) // what cannot be seen is not known to be parked
	return parked == nil
}

// forestall marks a step that has not run: its pod may have been deleted while the kubelet was starting it.
// It need not succeed, since no step forces where its mark cannot be written.
func (h *Host) forestall(r agent.Request) {
	_ = h.writeMark(r.StepID, mark{
		Version: markVersion, BootID: r.BootID, CreatedAt: h.now().UTC(), Outcome: agent.Interrupted, Message: "the step was withdrawn before it ran",
	})
}
