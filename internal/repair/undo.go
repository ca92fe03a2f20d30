package repair

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"mcremediation.io/operator/api/v1alpha1"
	"mcremediation.io/operator/internal/action"
	"mcremediation.io/operator/internal/mco"
	"mcremediation.io/operator/internal/repair/execute"
)

// undo reverses what finished repairs did, where a person has asked for that.
func (p *pass) undo(ctx context.Context) error {
	var errs []error
	for i, r := range p.Repairs {
		if undoAsked(r) {
			errs = append(errs, p.undoRepair(ctx, i, r.DeepCopy()))
		}
	}
	return errors.Join(errs...)
}

// undoAsked is false for an undo that has failed, until the spec changes.
func undoAsked(r *v1alpha1.MCRepair) bool {
	status := &r.Status
	if !r.Spec.Undo || !status.Phase.Finished() || status.UndoneAt != nil || !slices.ContainsFunc(status.Steps, action.Undoable) {
		return false
	}
	answer := meta.FindStatusCondition(status.Conditions, v1alpha1.ConditionUndone)
	if answer == nil {
		return status.Reason != v1alpha1.ReasonUndoFailed
	}
	return answer.Reason != string(v1alpha1.ReasonUndoFailed) || answer.ObservedGeneration != r.Generation
}

func (p *pass) undoRepair(ctx context.Context, i int, r *v1alpha1.MCRepair) error {
	if d := p.judge.MayUndo(r); !d.Go() {
		p.wakeAt(d.Until)
		p.setCondition(r, v1alpha1.ConditionUndone, metav1.ConditionFalse, string(d.Reason), d.Message)
		return p.save(ctx, i, r)
	}
	if !p.fresh() {
		return nil
	}
	err := p.undoSteps(ctx, r)
	if failure := execute.AsFailure(err); failure != nil {
		r.Status.Reason, r.Status.Message = v1alpha1.ReasonUndoFailed, "The undo failed: "+mco.Sanitize(failure.Message, maxErrorText)
	} else if err != nil {
		return fmt.Errorf("undoing %s: %w", r.Name, err)
	} else {
		r.Status.Reason, r.Status.Message, r.Status.UndoneAt = v1alpha1.ReasonUndone, "The repair has been undone, as spec.undo asked.", p.now()
	}
	p.answerUndo(r)
	return p.save(ctx, i, r)
}

func (p *pass) undoSteps(ctx context.Context, r *v1alpha1.MCRepair) error {
	for index, step := range slices.Backward(r.Status.Steps) {
		if undoer, can := p.Actions[step.Action].(execute.Undoer); can && action.Undoable(step) {
			if err := undoer.Undo(ctx, p.request(r, index)); err != nil {
				return err
			}
		}
	}
	return nil
}

func (p *pass) answerUndo(r *v1alpha1.MCRepair) {
	p.setCondition(r, v1alpha1.ConditionUndone, conditionStatus(r.Status.UndoneAt != nil), string(r.Status.Reason), r.Status.Message)
}

// stampUndo gives its condition to an undo that an earlier release has answered.
func (p *pass) stampUndo(r *v1alpha1.MCRepair) {
	answered := r.Status.Reason == v1alpha1.ReasonUndone || r.Status.Reason == v1alpha1.ReasonUndoFailed
	if answered && meta.FindStatusCondition(r.Status.Conditions, v1alpha1.ConditionUndone) == nil {
		p.answerUndo(r)
	}
}
