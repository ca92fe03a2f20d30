package policy

import (
	"fmt"
	"slices"
	"time"

	"mcremediation.io/operator/api/v1alpha1"
	"mcremediation.io/operator/internal/cluster"
	"mcremediation.io/operator/internal/diagnosis"
	"mcremediation.io/operator/internal/repair/lease"
	"mcremediation.io/operator/internal/repair/plan"
)

// Situation is all that a decision depends on. The time is the snapshot's.
type Situation struct {
	*cluster.Snapshot
	Coverage Coverage
	diagnosis.Report
	Repairs []*v1alpha1.MCRepair
	Leases  map[string]lease.Lease
	// Holder is the identity under which we hold Leases.
	Holder string
}

// Decision says whether a repair may go on. The zero value says that it may.
type Decision struct {
	// Phase is Pending, AwaitingApproval or NeedsHuman.
	Phase   v1alpha1.Phase
	Reason  v1alpha1.Reason
	Message string
	// Until is when the mere passing of time changes the decision, if it does.
	Until time.Time
}

// Go reports whether nothing stands in the way.
func (d Decision) Go() bool { return d.Phase == "" }

func wait(reason v1alpha1.Reason, message string, args ...any) Decision {
	return Decision{Phase: v1alpha1.PhasePending, Reason: reason, Message: fmt.Sprintf(message, args...)}
}

func ask(reason v1alpha1.Reason, message string, args ...any) Decision {
	return Decision{Phase: v1alpha1.PhaseAwaitingApproval, Reason: reason, Message: fmt.Sprintf(message, args...)}
}

func handOver(reason v1alpha1.Reason, message string, args ...any) Decision {
	return Decision{Phase: v1alpha1.PhaseNeedsHuman, Reason: reason, Message: fmt.Sprintf(message, args...)}
}

func (d Decision) until(at time.Time) Decision {
	d.Until = at
	return d
}

// Judge decides on the repairs in one situation. It is not safe for concurrent use.
type Judge struct {
	Situation
	findings map[v1alpha1.Subject]*diagnosis.Finding
	// history has the repairs that have started, by subject, and active those that are in progress.
	history map[v1alpha1.Subject][]*v1alpha1.MCRepair
	active  map[v1alpha1.Subject]*v1alpha1.MCRepair
	// stuck counts each pool's nodes that have a finding, and out caches those that are out of service.
	stuck map[string]int
	out   map[string]map[string]bool
}

// NewJudge indexes a situation.
func NewJudge(s Situation) *Judge {
	j := &Judge{
		Situation: s, findings: make(map[v1alpha1.Subject]*diagnosis.Finding, len(s.Findings)),
		history: map[v1alpha1.Subject][]*v1alpha1.MCRepair{}, active: map[v1alpha1.Subject]*v1alpha1.MCRepair{},
		stuck: map[string]int{}, out: map[string]map[string]bool{},
	}
	for i := range s.Findings {
		f := &s.Findings[i]
		j.findings[f.Subject] = f
		if f.Cause != v1alpha1.CauseRecovering && f.Subject.Kind != v1alpha1.SubjectControlPlaneMachineSet {
			j.stuck[f.Pool] += len(f.Nodes)
		}
	}
	for _, r := range s.Repairs {
		j.Note(r)
	}
	return j
}

// Note takes in a repair's new status, so that later decisions count it.
func (j *Judge) Note(r *v1alpha1.MCRepair) {
	if r.Status.StartedAt == nil {
		return
	}
	subject := r.Status.Finding.Subject
	j.history[subject] = append(slices.DeleteFunc(j.history[subject], func(old *v1alpha1.MCRepair) bool { return old.Name == r.Name }), r)
	if r.Status.Phase.InProgress() {
		j.active[subject] = r
	} else if old := j.active[subject]; old != nil && old.Name == r.Name {
		delete(j.active, subject)
	}
	clear(j.out)
}

// Finding returns the subject's finding, or nil.
func (j *Judge) Finding(subject v1alpha1.Subject) *diagnosis.Finding { return j.findings[subject] }

// PoolOf returns the pool that manages a node, or nil.
func (j *Judge) PoolOf(node string) *cluster.Pool { return j.Members.PoolOf(node) }

// Case is a repair, with the finding and the plan as they are now.
type Case struct {
	Repair  *v1alpha1.MCRepair
	Finding *diagnosis.Finding
	// Plan holds the steps that are still to be taken. It is nil if there is no safe action.
	Plan *plan.Plan
}

// gate is one reason not to go on.
type gate func(*Judge, Case) Decision

// Start decides whether a plan may start. What needs a person comes before what only needs time,
// so that an approval can be given while the repair waits.
func (j *Judge) Start(c Case) Decision {
	return j.pass(c, (*Judge).hasPlan, (*Judge).inForce, (*Judge).permitted, (*Judge).notReverted, (*Judge).attemptsLeft,
		(*Judge).approved, (*Judge).calm, (*Judge).graceOver, (*Judge).windowOpen, (*Judge).hasRoom)
}

// Continue decides whether a repair that has started may take its next step. Once it has changed
// something, the end of a maintenance window does not leave it half done.
func (j *Judge) Continue(c Case) Decision {
	if Applied(c.Repair) && c.Repair.Status.Phase.InProgress() {
		return j.pass(c, (*Judge).inForce, (*Judge).permitted, (*Judge).approved, (*Judge).hasRoom)
	}
	return j.pass(c, (*Judge).inForce, (*Judge).permitted, (*Judge).approved, (*Judge).windowOpen, (*Judge).hasRoom)
}

func (j *Judge) pass(c Case, gates ...gate) Decision {
	for _, g := range gates {
		if d := g(j, c); !d.Go() {
			return d
		}
	}
	return Decision{}
}

// Applied reports whether a repair has changed anything.
func Applied(r *v1alpha1.MCRepair) bool {
	return slices.ContainsFunc(r.Status.Steps, func(step v1alpha1.StepStatus) bool { return step.AppliedAt != nil })
}

// NodeSubject is the subject for a node.
func NodeSubject(name string) v1alpha1.Subject {
	return v1alpha1.Subject{Kind: v1alpha1.SubjectNode, Name: name}
}
