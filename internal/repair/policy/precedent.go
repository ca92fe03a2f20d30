package policy

import (
	"maps"
	"slices"

	"mcremediation.io/operator/api/v1alpha1"
	"mcremediation.io/operator/internal/action"
	"mcremediation.io/operator/internal/cluster"
	"mcremediation.io/operator/internal/repair/lease"
	"mcremediation.io/operator/internal/repair/plan"
	"mcremediation.io/operator/internal/text"
)

// maxForcedReports bounds a status. A node that is forced this often has long been out of attempts.
const maxForcedReports = 20

// Precedent is what has happened to a subject that binds all of its repairs, until its finding has gone.
type Precedent struct {
	Rejected []v1alpha1.Cause
	Forced   []v1alpha1.ForcedReport
}

// PrecedentOf returns the precedent that a repair has on record.
func PrecedentOf(r *v1alpha1.MCRepair) Precedent {
	return Precedent{Rejected: r.Status.RejectedCauses, Forced: r.Status.ForcedReports}
}

// Empty reports whether the precedent binds nothing.
func (p Precedent) Empty() bool { return len(p.Rejected)+len(p.Forced) == 0 }

// Exceeds reports whether the precedent has anything that another lacks.
func (p Precedent) Exceeds(other Precedent) bool {
	return len(union(other.Rejected, p.Rejected)) > len(other.Rejected) || len(union(other.Forced, p.Forced)) > len(other.Forced)
}

// Precedents holds the precedent of each subject that has one.
type Precedents map[v1alpha1.Subject]Precedent

func (all Precedents) add(subject v1alpha1.Subject, more Precedent) {
	if more.Empty() {
		return
	}
	forced := union(all[subject].Forced, more.Forced)
	all[subject] = Precedent{Rejected: union(all[subject].Rejected, more.Rejected), Forced: forced[max(len(forced)-maxForcedReports, 0):]}
}

func (all Precedents) dropForce(subject v1alpha1.Subject, stepID string) {
	p := all[subject]
	p.Forced = slices.DeleteFunc(slices.Clone(p.Forced), func(report v1alpha1.ForcedReport) bool { return report.StepID == stepID })
	delete(all, subject)
	all.add(subject, p)
}

func union[T comparable](a, b []T) []T {
	both := slices.Clone(a)
	for _, item := range b {
		if !slices.Contains(both, item) {
			both = append(both, item)
		}
	}
	return both
}

// gatherPrecedents takes them from every place that has a copy, since any one of those can be deleted.
func (j *Judge) gatherPrecedents() {
	j.precedents = Precedents{}
	maps.Copy(j.precedents, j.Remembered)
	for _, r := range j.Repairs {
		j.precedents.add(r.Status.Finding.Subject, PrecedentOf(r))
		j.precedents.add(r.Status.Finding.Subject, j.unrecorded(r))
	}
	for name, held := range j.Leases.Nodes {
		subject, node := NodeSubject(name), j.Nodes[name]
		switch {
		case held.Force == nil || node == nil:
		case held.Force.Fate == lease.Withdrawn, held.Force.Fate == lease.Needless:
			j.precedents.dropForce(subject, held.Force.StepID)
		case !held.MayHaveForcefile(node) && !j.recovered(subject):
			j.precedents.add(subject, Precedent{Forced: []v1alpha1.ForcedReport{held.Force.ForcedReport}})
		}
	}
}

// recovered is false for a failed node that has no finding of its own, as when a fault of its pool's explains it for now.
func (j *Judge) recovered(subject v1alpha1.Subject) bool {
	node := j.Nodes[subject.Name]
	return j.findings[subject] == nil && !j.Undecided(subject) && (subject.Kind != v1alpha1.SubjectNode || node == nil || !node.Failed())
}

// unrecorded is the precedent that a repair sets, and that its status does not have yet.
func (j *Judge) unrecorded(r *v1alpha1.MCRepair) (p Precedent) {
	status := &r.Status
	f := j.findings[status.Finding.Subject]
	if status.ObservedGeneration == r.Generation || j.recovered(status.Finding.Subject) || j.mendedSince(r) {
		return p
	}
	// The ID need not be the present one: the plan may have changed while a person was rejecting it.
	if r.Spec.RejectedPlan != "" {
		p.Rejected = []v1alpha1.Cause{status.Finding.Cause}
		if f != nil && status.StartedAt != nil && !status.Phase.Finished() {
			p.Rejected = append(p.Rejected, f.Cause) // that of a follow-up
		}
	}
	// A status with no observedGeneration is from a release that did not record what it forced for. It may be the present error.
	for i, step := range status.Steps {
		if node := j.Nodes[step.Node]; status.ObservedGeneration == 0 && node != nil && action.Of(step.Action).Forces {
			p.Forced = append(p.Forced, ForcedReport(r, i, node))
		}
	}
	return p
}

// mendedSince reports whether the subject is known to have lost its finding when the repair finished, or later.
func (j *Judge) mendedSince(r *v1alpha1.MCRepair) bool {
	return r.Status.FinishedAt != nil && !r.Status.FinishedAt.After(j.mended[r.Status.Finding.Subject])
}

// Precedents returns the precedents that stand. They must not be changed.
func (j *Judge) Precedents() Precedents { return j.precedents }

// Outlived returns the subjects that have a precedent, and have recovered.
func (j *Judge) Outlived() []v1alpha1.Subject {
	return slices.DeleteFunc(slices.Collect(maps.Keys(j.precedents)), func(subject v1alpha1.Subject) bool { return !j.recovered(subject) })
}

// Forget ends a subject's precedent.
func (j *Judge) Forget(subject v1alpha1.Subject) { delete(j.precedents, subject) }

// ForcedReport is the record of a repair's step that answers the node's present error with a force.
func ForcedReport(r *v1alpha1.MCRepair, index int, node *cluster.Node) v1alpha1.ForcedReport {
	return v1alpha1.ForcedReport{Digest: text.Digest(node.Reason), BootID: r.Status.Steps[index].BootID, StepID: plan.StepID(r, index)}
}

// NoteForce takes in the node's error, if the repair's last step forces it. The one reboot answers every error until then.
func (j *Judge) NoteForce(r *v1alpha1.MCRepair) {
	last := len(r.Status.Steps) - 1
	if last < 0 || !action.Of(r.Status.Steps[last].Action).Forces {
		return
	}
	node := j.Nodes[r.Status.Steps[last].Node]
	if node == nil || !node.Failed() {
		return
	}
	if report := ForcedReport(r, last, node); report.BootID == node.BootID && !j.ForceWithdrawn(r) {
		j.precedents.add(NodeSubject(node.Name), Precedent{Forced: []v1alpha1.ForcedReport{report}})
	}
}

// ForceWithdrawn reports whether the repair's last step is a force whose forcefile the daemon is known not to have taken.
func (j *Judge) ForceWithdrawn(r *v1alpha1.MCRepair) bool {
	force := j.Leases.Nodes[r.Status.Finding.Subject.Name].Force
	return force != nil && force.Fate == lease.Withdrawn && force.StepID == plan.StepID(r, len(r.Status.Steps)-1)
}

// notRejectedBefore also looks at the other pools that the plan reaches, whose own repairs would take the same step.
func (j *Judge) notRejectedBefore(c Case) Decision {
	subjects := []v1alpha1.Subject{c.Finding.Subject}
	for _, step := range c.Plan.Steps {
		for _, pool := range step.Pools {
			subjects = append(subjects, v1alpha1.Subject{Kind: v1alpha1.SubjectPool, Name: pool})
		}
	}
	for _, subject := range subjects {
		if slices.Contains(j.precedents[subject].Rejected, c.Finding.Cause) {
			return ask(v1alpha1.ReasonRejected, "A plan for %s on %s was rejected, so this one needs approval.", c.Finding.Cause, subject)
		}
	}
	return Decision{}
}

// notRebootedYet goes by the error's text. The daemon dates no report and never writes the same one twice,
// so nothing tells one that is slow from one that has failed again. A second reboot helps neither.
func (j *Judge) notRebootedYet(c Case) Decision {
	node := j.node(c)
	if node == nil || !action.Forces(c.Plan.Steps) || c.Repair.Spec.Retry {
		return Decision{}
	}
	digest := text.Digest(node.Reason)
	for _, then := range j.precedents[c.Finding.Subject].Forced {
		if then.Digest == digest && then.BootID != node.BootID {
			return handOver(v1alpha1.ReasonAlreadyRebooted, "The node was forced for this very error, and has rebooted since. Its daemon has not looked again, "+
				"or has failed in the same way. Read its log. To reboot the node once more, run: oc mcr retry %s", c.Repair.Name)
		}
	}
	return Decision{}
}
