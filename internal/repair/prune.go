package repair

import (
	"context"
	"slices"

	"mcremediation.io/operator/api/v1alpha1"
	"mcremediation.io/operator/internal/action"
	"mcremediation.io/operator/internal/repair/policy"
)

// prune deletes the oldest finished repairs beyond each policy's historyLimit, unless they still matter.
func (p *pass) prune() (deleted map[string]bool) {
	deleted = map[string]bool{}
	open, finished := map[v1alpha1.Subject]bool{}, map[string][]*v1alpha1.MCRepair{}
	for _, r := range p.Repairs {
		if r.Status.Phase.Finished() && r.Status.FinishedAt != nil {
			finished[r.Status.Policy] = append(finished[r.Status.Policy], r)
		} else {
			open[r.Status.Finding.Subject] = true
		}
	}
	limits := map[string]int{}
	for _, claim := range p.Coverage {
		limits[claim.Name] = claim.HistoryLimit
	}
	for name, repairs := range finished {
		limit, known := limits[name]
		if !known {
			limit = policy.DefaultHistoryLimit
		}
		slices.SortFunc(repairs, func(a, b *v1alpha1.MCRepair) int { return a.Status.FinishedAt.Compare(b.Status.FinishedAt.Time) })
		for _, r := range repairs[:max(len(repairs)-limit, 0)] {
			if !open[r.Status.Finding.Subject] && !p.stillMatters(r) {
				deleted[r.Name] = true
				p.writes = append(p.writes, func(ctx context.Context) error { return p.Store.Delete(ctx, r) })
			}
		}
	}
	return deleted
}

// stillMatters reports whether a finished repair counts as an attempt, holds a precedent, or has left something that stands.
func (p *pass) stillMatters(r *v1alpha1.MCRepair) bool {
	return policy.CountsAsAttempt(r, p.Now) || !policy.PrecedentOf(r).Empty() || slices.ContainsFunc(r.Status.Steps, func(step v1alpha1.StepStatus) bool {
		return action.Of(step.Action).Stands(p.Snapshot, step.Step)
	})
}
