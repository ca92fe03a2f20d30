package repair

import (
	"context"
	"errors"

	"mcremediation.io/operator/api/v1alpha1"
	"mcremediation.io/operator/internal/action"
	"mcremediation.io/operator/internal/diagnosis"
	"mcremediation.io/operator/internal/mco"
	"mcremediation.io/operator/internal/repair/execute"
	"mcremediation.io/operator/internal/text"
)

// needsRecheck reports whether a node still asks for the step that it was given, and an agent can tell why.
func needsRecheck(r *v1alpha1.MCRepair, f *diagnosis.Finding) bool {
	last := lastStep(r)
	return action.Of(last.Action).Recheck != "" && f != nil && len(f.Steps) > 0 && f.Steps[0].Action == last.Action
}

// recheck tells a daemon that has failed again from one that has not looked. The Node is the same for both, since
// the daemon never writes an error twice, so an agent looks at the host. Only the first may lead to an escalation.
func (p *pass) recheck(ctx context.Context, i int, r *v1alpha1.MCRepair, f *diagnosis.Finding) error {
	last := lastStep(r)
	if d := p.judge.Consent(p.caseOf(r, f, last.Step)); !d.Go() {
		return p.end(ctx, i, r, v1alpha1.PhaseFailed, v1alpha1.ReasonInterrupted, text.Sentences("The node is still stuck, and its host was not looked at again.", d.Message))
	}
	request := p.request(r, len(r.Status.Steps)-1)
	if p.agentPod(execute.RecheckPodName(request.ID)) == nil && !p.fresh() {
		return nil
	}
	request.Node, request.BootID = f.Steps[0].Node, f.Steps[0].BootID // a status alone sends no agent anywhere
	progress, err := p.Agents.Recheck(ctx, request)
	if failure := execute.AsFailure(err); failure != nil {
		return p.end(ctx, i, r, v1alpha1.PhaseFailed, failure.Reason, text.Sentences(stillStuck(f).message, mco.Sanitize(failure.Message, maxErrorText)))
	}
	message := "The node is still stuck. An agent looks whether the step's work still stands."
	if progress.Done {
		message = "The step's work still stands, and the node still shows its error. Its daemon has not looked again, or objects to something else: read its log."
	}
	if p.past(last.FinishedAt.Time, p.Timeouts.Update) && (progress.Done || p.past(last.FinishedAt.Time, p.Timeouts.Recovery)) {
		return p.end(ctx, i, r, v1alpha1.PhaseFailed, v1alpha1.ReasonTimedOut, message)
	}
	return errors.Join(err, p.report(ctx, i, r, v1alpha1.PhaseVerifying, v1alpha1.ReasonWaitingForMCO, message))
}
