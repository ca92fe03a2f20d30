package repair

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"mcremediation.io/operator/api/v1alpha1"
	"mcremediation.io/operator/internal/repair/execute"
)

// undo reverses what finished repairs did, where a person has asked for that.
func (p *pass) undo(ctx context.Context) error {
	var errs []error
	for i, old := range p.Repairs {
		claim, covered := p.Coverage[old.Status.Finding.Pool]
		asked := old.Spec.Undo && old.Status.Phase.Finished() && old.Status.UndoneAt == nil && old.Status.Reason != v1alpha1.ReasonUndoFailed
		if !asked || !slices.ContainsFunc(old.Status.Steps, p.undoable) || covered && claim.Observe || !p.fresh() {
			continue
		}
		r := old.DeepCopy()
		err := p.undoSteps(ctx, r)
		if failure := execute.AsFailure(err); failure != nil {
			r.Status.Reason, r.Status.Message = v1alpha1.ReasonUndoFailed, "The undo failed: "+failure.Message
		} else if err != nil {
			errs = append(errs, fmt.Errorf("undoing %s: %w", r.Name, err))
			continue
		} else {
			r.Status.Reason, r.Status.Message, r.Status.UndoneAt = v1alpha1.ReasonUndone, "The repair has been undone, as spec.undo asked.", p.now()
		}
		errs = append(errs, p.save(ctx, i, r))
	}
	return errors.Join(errs...)
}

func (p *pass) undoable(step v1alpha1.StepStatus) bool {
	_, can := p.Actions[step.Action].(execute.Undoer)
	return can && step.AppliedAt != nil
}

func (p *pass) undoSteps(ctx context.Context, r *v1alpha1.MCRepair) error {
	for index, step := range slices.Backward(r.Status.Steps) {
		if p.undoable(step) {
			if err := p.Actions[step.Action].(execute.Undoer).Undo(ctx, p.request(r, index)); err != nil {
				return err
			}
		}
	}
	return nil
}
