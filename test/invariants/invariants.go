// Package invariants checks the safety rules at every write of the operator and the CLI, and at every drain and
// reboot that they caused. It goes by the API server's record and the simulation's, and shares no code with
// the product but the API types.
//
// No client can lock several objects, or react at once. What others have done is therefore held against a repairer
// only if it was so all the time from the repairer's last look to the write or the disruption. What a repairer
// has done itself is held against it at once.
package invariants

import (
	"slices"
	"time"

	"mcremediation.io/operator/test/sim"
	"mcremediation.io/operator/test/testenv"
)

// Secret is what tests plant in configs. No write of the operator may hold it.
const Secret = "s3cr3t-pull-token"

// History is what happened in a cluster.
type History struct {
	Writes      []testenv.Write
	Disruptions []sim.Disruption
	// Operator and CLIs are the repairers' user names. Each run of the CLI has its own.
	Operator string
	CLIs     []string
	// OperatorStarts are the times at which the operator started, with nothing in its memory.
	OperatorStarts []time.Time
	// ClockAhead is the furthest that the operator's clock has been set ahead.
	ClockAhead time.Duration
	// Looks add to the look that a repairer takes before each write.
	Looks []Look
}

// Look says that by Ended, a repairer had demonstrably had the time to act on all that happened before Began.
type Look struct {
	User         string
	Began, Ended time.Time
}

// Check returns the rules that the writes of an operator with this user name have broken.
func Check(writes []testenv.Write, user string) []string {
	return History{Writes: writes, Operator: user}.Violations()
}

// Violations returns the rules that the repairers have broken. Each starts with its rule.
func (h History) Violations() []string {
	t := replay(h)
	var violations []string
	for i, w := range t.writes {
		if h.isRepairer(w.User) {
			violations = append(violations, t.checkWrite(i)...)
		}
	}
	outcomes := t.outcomes()
	for _, o := range outcomes {
		violations = append(violations, t.checkOutcome(o, outcomes)...)
	}
	return append(violations, t.checkMasters()...)
}

// Caused returns how many of the disruptions were a repairer's doing, and so are judged.
func (h History) Caused() int { return len(replay(h).outcomes()) }

func (h History) isRepairer(user string) bool {
	return user == h.Operator || slices.Contains(h.CLIs, user)
}

// verdict collects the rules that one write or one disruption breaks.
type verdict struct {
	subject    string
	violations []string
}

func (v *verdict) require(holds bool, rule string) {
	if !holds {
		v.violations = append(v.violations, rule+": "+v.subject)
	}
}
