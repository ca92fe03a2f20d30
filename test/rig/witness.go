package rig

import (
	"fmt"
	"sync"
	"time"

	"mcremediation.io/operator/test/invariants"
)

// witness keeps what the checker needs and neither the API server nor the simulation records.
type witness struct {
	mu     sync.Mutex
	starts []time.Time
	clis   []string
	looks  []invariants.Look
}

func (w *witness) noteStart() {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.starts = append(w.starts, time.Now())
}

func (w *witness) newCLIUser() string {
	w.mu.Lock()
	defer w.mu.Unlock()
	user := fmt.Sprint("oc-mcr-", len(w.clis)+1)
	w.clis = append(w.clis, user)
	return user
}

// NoteLook tells the checker that by now a repairer has had the time to act on all that happened before began.
func (r *Rig) NoteLook(user string, began time.Time) {
	r.witness.mu.Lock()
	defer r.witness.mu.Unlock()
	r.witness.looks = append(r.witness.looks, invariants.Look{User: user, Began: began, Ended: time.Now()})
}

// History returns all that has happened so far.
func (r *Rig) History() invariants.History {
	// Read first, so that the write behind each disruption is in the log.
	disruptions := r.Sim.Disruptions()
	writes, err := r.Writes()
	r.Must(err)
	w := &r.witness
	w.mu.Lock()
	defer w.mu.Unlock()
	return invariants.History{
		Writes: writes, Disruptions: disruptions, Operator: User, CLIs: w.clis,
		OperatorStarts: w.starts, ClockAhead: r.operator.clock.aheadAt(time.Now()), Looks: w.looks,
	}
}

// Violations returns the invariants that the operator and the CLI have broken so far.
func (r *Rig) Violations() []string { return r.History().Violations() }
