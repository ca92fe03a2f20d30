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
	if action.Of(next.Action).Crowds == nil {
		return Decision{}
	}
	last := slices.MaxFunc(append(j.crowdingSteps(c, next), j.forgottenStep(c)), time.Time.Compare)
	if end := last.Add(drain.NextTry); j.Now.Before(end) {
		return wait(v1alpha1.ReasonConcurrencyLimit, "Another repair has just begun a step that %s must not follow too soon. The drain has until %s for its next try.",
			next.Action, end.UTC().Format(time.RFC3339)).until(end)
	}
	return Decision{}
}

// crowdingSteps dates the steps of other repairs that the next must keep its distance from. A repair that has succeeded has had its drain.
func (j *Judge) crowdingSteps(c Case, next v1alpha1.Step) (taken []time.Time) {
	crowds := action.Of(next.Action).Crowds
	for _, repairs := range j.history {
		for _, r := range repairs {
			for _, step := range r.Status.Steps {
				if r.Name != c.Repair.Name && r.Status.Phase != v1alpha1.PhaseSucceeded && step.Action == next.Action && crowds(next, step.Step) {
					taken = append(taken, cmp.Or(step.AppliedAt, &step.StartedAt).Time)
				}
			}
		}
	}
	return taken
}

// forgottenStep is zero unless we hold the node's Lease and no repair accounts for its last renewal, as when one was deleted.
func (j *Judge) forgottenStep(c Case) time.Time {
	held := j.Leases.Nodes[c.Finding.Subject.Name]
	accounts := func(r *v1alpha1.MCRepair) bool {
		return r.Status.FinishedAt == nil || !r.Status.FinishedAt.Add(time.Second).Before(held.Renewed)
	}
	if held.Holder != j.Holder || slices.ContainsFunc(j.history[c.Finding.Subject], accounts) {
		return time.Time{}
	}
	return held.Renewed
}
