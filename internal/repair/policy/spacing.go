package policy

import (
	"cmp"
	"slices"
	"time"

	"mcremediation.io/operator/api/v1alpha1"
	"mcremediation.io/operator/internal/action"
	"mcremediation.io/operator/internal/drain"
)

// spacedOut keeps a step from following another repair's, until the drain that the other was to free has had its next try.
func (j *Judge) spacedOut(c Case) Decision {
	next := c.Plan.Steps[0]
	crowds := action.Of(next.Action).Crowds
	if crowds == nil {
		return Decision{}
	}
	var last time.Time
	for _, repairs := range j.history {
		for _, r := range repairs {
			for _, step := range r.Status.Steps {
				if r.Name != c.Repair.Name && r.Status.Phase != v1alpha1.PhaseSucceeded && step.Action == next.Action && crowds(next, step.Step) {
					last = slices.MaxFunc([]time.Time{last, cmp.Or(step.AppliedAt, &step.StartedAt).Time}, time.Time.Compare)
				}
			}
		}
	}
	if end := last.Add(drain.NextTry); j.Now.Before(end) {
		return wait(v1alpha1.ReasonConcurrencyLimit, "Another repair has just taken the step %s nearby, and its effect has until %s to show.",
			next.Action, end.UTC().Format(time.RFC3339)).until(end)
	}
	return Decision{}
}
