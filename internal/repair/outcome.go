package repair

import (
	"mcremediation.io/operator/api/v1alpha1"
	"mcremediation.io/operator/internal/action"
	"mcremediation.io/operator/internal/diagnosis"
)

// outcomeVerdict is for a repair whose last step has set long work going, and can itself tell how that ends.
// The finding cannot: it goes as soon as the work starts.
func (p *pass) outcomeVerdict(r *v1alpha1.MCRepair) verdict {
	last, f := lastStep(r), p.judge.Finding(r.Status.Finding.Subject)
	switch outcome, message := action.Of(last.Action).Outcome(p.Snapshot, last.Step); {
	case outcome == action.Reached:
		return recovered("%s", message)
	case outcome == action.Missed:
		return verdict{v1alpha1.PhaseFailed, v1alpha1.ReasonStillStuck, message}
	case outcome == action.Overtaken:
		return verdict{v1alpha1.PhaseFailed, v1alpha1.ReasonInterrupted, message}
	case needsItsOwnRepair(r, f):
		return verdict{v1alpha1.PhaseFailed, v1alpha1.ReasonInterrupted, "The subject has a new fault, which gets a repair of its own. " + f.Summary}
	case p.past(last.FinishedAt.Time, p.Timeouts.Recovery):
		return verdict{v1alpha1.PhaseFailed, v1alpha1.ReasonTimedOut, "The step was taken, and the work that it asked for did not end in time. That work is not stopped."}
	default:
		return verdict{v1alpha1.PhaseVerifying, v1alpha1.ReasonWaitingForMCO, message}
	}
}

func needsItsOwnRepair(r *v1alpha1.MCRepair, f *diagnosis.Finding) bool {
	return f != nil && f.Cause != r.Status.Finding.Cause && len(f.Steps) > 0
}
