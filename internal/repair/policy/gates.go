package policy

import (
	"slices"

	"mcremediation.io/operator/api/v1alpha1"
	"mcremediation.io/operator/internal/diagnosis"
	"mcremediation.io/operator/internal/repair/plan"
)

// Case is a repair, with the finding and the plan as they are now.
type Case struct {
	Repair  *v1alpha1.MCRepair
	Finding *diagnosis.Finding
	// Plan holds the whole plan before the repair starts, and then the step in question. It is nil if there is no safe action.
	Plan *plan.Plan
}

// halfDone reports whether the repair has finished a step, and has been in progress ever since.
func (c Case) halfDone() bool {
	return c.Repair.Status.Phase.InProgress() &&
		slices.ContainsFunc(c.Repair.Status.Steps, func(step v1alpha1.StepStatus) bool { return step.AppliedAt != nil && step.FinishedAt != nil })
}

// moment is a set of the times at which the gates are asked.
type moment uint8

const (
	// starting is before a repair starts.
	starting moment = 1 << iota
	// stepping is before each write after that.
	stepping
	// holding is each look at a step that is under way, and can still be withdrawn.
	holding
)

// gate is one reason not to go on. It is asked at every moment that it does not skip.
type gate struct {
	decide func(*Judge, Case) Decision
	skips  moment
}

// gates are asked in order. What needs a person comes before what only needs time,
// so that an approval can be given while the repair waits.
var gates = []gate{
	{decide: (*Judge).hasPlan},
	{decide: (*Judge).inForce},
	{decide: (*Judge).permitted},
	{decide: (*Judge).hasRights, skips: holding},
	{decide: (*Judge).asPlanned, skips: starting},
	{decide: (*Judge).notRebootedYet},
	{decide: (*Judge).notReverted, skips: stepping | holding},
	{decide: (*Judge).attemptsLeft},
	{decide: (*Judge).approved},
	{decide: (*Judge).imageModeKnown, skips: holding},
	{decide: (*Judge).graceOver, skips: stepping | holding},
	{decide: (*Judge).windowOpen},
	// A command that takes the turn waits for the step.
	{decide: (*Judge).hasTurn, skips: holding},
	// A node that drains or goes down under a step is doing what the step asked.
	{decide: (*Judge).daemonCanAct, skips: holding},
	{decide: (*Judge).nodeIsFree},
	{decide: (*Judge).spacedOut, skips: holding},
	{decide: (*Judge).hasCapacity},
}

// Start decides whether a plan may start.
func (j *Judge) Start(c Case) Decision { return j.askGates(starting, c) }

// Continue decides whether a repair that has started may take a step.
func (j *Judge) Continue(c Case) Decision { return j.askGates(stepping, c) }

// Hold decides whether a step that is under way may stay so. It is judged as if it had not begun.
func (j *Judge) Hold(c Case) Decision { return j.askGates(holding, c) }

// Consent decides whether a step whose subject is on the mend may stay under way. Its cost no longer matters.
func (j *Judge) Consent(c Case) Decision {
	return j.firstAgainst(c, (*Judge).inForce, (*Judge).permitted)
}

func (j *Judge) askGates(now moment, c Case) Decision {
	for _, g := range gates {
		if g.skips&now != 0 {
			continue
		}
		if d := g.decide(j, c); !d.Go() {
			return d
		}
	}
	return Decision{}
}

func (j *Judge) firstAgainst(c Case, checks ...func(*Judge, Case) Decision) Decision {
	for _, check := range checks {
		if d := check(j, c); !d.Go() {
			return d
		}
	}
	return Decision{}
}
