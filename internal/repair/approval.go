package repair

import (
	"slices"
	"time"

	"mcremediation.io/operator/api/v1alpha1"
	"mcremediation.io/operator/internal/repair/plan"
	"mcremediation.io/operator/internal/repair/policy"
)

// approvalLifetime is how long an approval may go unused.
const approvalLifetime = 7 * 24 * time.Hour

// trackApproval keeps a plan's ID tied to what a person is shown with it. The ID changes if the caller says that
// it is outdated, if a circumstance has arisen, or if its approval has lapsed.
func (p *pass) trackApproval(c policy.Case, outdated bool) {
	r, status := c.Repair, &c.Repair.Status
	circumstances := p.judge.Circumstances(c)
	lapsed := r.Approved() && status.ApprovedAt != nil && p.past(status.ApprovedAt.Time, approvalLifetime)
	if status.Plan != nil && (outdated || lapsed || len(policy.Unshown(circumstances, status.Circumstances)) > 0) {
		status.PlanRevision++
	}
	status.PlanID = plan.ID(r)
	if !r.Approved() {
		status.ApprovedAt, status.Circumstances = nil, circumstances
		return
	}
	if status.ApprovedAt == nil {
		status.ApprovedAt = p.now()
	}
	// A pause that is lifted and made again is a new one. A storm is not: it comes and goes as its nodes are repaired.
	status.Circumstances = slices.DeleteFunc(status.Circumstances, func(shown v1alpha1.Circumstance) bool {
		return shown.Reason != v1alpha1.ReasonStorm && !slices.Contains(circumstances, shown)
	})
}

// endApproval is for a subject that has recovered, while its repair is still open.
func endApproval(r *v1alpha1.MCRepair) {
	if r.Approved() {
		r.Status.PlanRevision++
		r.Status.PlanID = plan.ID(r)
	}
}
