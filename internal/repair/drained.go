package repair

import (
	"slices"

	"mcremediation.io/operator/api/v1alpha1"
	"mcremediation.io/operator/internal/action"
	"mcremediation.io/operator/internal/diagnosis"
	"mcremediation.io/operator/internal/drain"
)

// drainStillHeld reports whether a step that was to free a drain has had its chance, and pods still hold that.
// Nothing is concluded while the step's own pod is within its grace period.
func (p *pass) drainStillHeld(r *v1alpha1.MCRepair, f *diagnosis.Finding) bool {
	last := lastStep(r)
	if !action.Of(last.Action).FreesDrain || f == nil || len(f.Blockers) == 0 {
		return false
	}
	own := drain.Find(p.Snapshot, last.Pod)
	leaving := slices.ContainsFunc(drain.Examine(p.Snapshot, p.Nodes[f.Subject.Name]).Passing, func(v drain.Verdict) bool { return v.Pod == own })
	return p.past(last.FinishedAt.Time, drain.NextTry) && !leaving
}
