package invariants

import (
	"fmt"
	"slices"
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"

	"mcremediation.io/operator/api/v1alpha1"
	"mcremediation.io/operator/test/sim"
)

// outcome is a disruption that a repairer's step caused.
type outcome struct {
	sim.Disruption
	cause *step
}

func (o outcome) describe(event string, at time.Time) string {
	return fmt.Sprintf("%s %s at %s, after %s by %s", o.Node, event, at.Format("15:04:05.000"), o.cause.action, o.cause.User)
}

func (t *timeline) outcomes() (outcomes []outcome) {
	for _, d := range t.Disruptions {
		if cause := t.causeOf(d); cause != nil {
			d.Forced = cause.forces() // a true copy is held to the rules for a forcefile
			outcomes = append(outcomes, outcome{d, cause})
		}
	}
	return outcomes
}

// causeOf returns the step that signed a disruption's forcefile or wrote its true copy, or else the last step before it if that let it
// begin. It returns nil for the MCO's own updates.
func (t *timeline) causeOf(d sim.Disruption) *step {
	for _, st := range slices.Backward(t.steps) {
		switch forces := st.forces(); {
		case st.node != d.Node || st.Received.After(d.Began):
		case st.action == v1alpha1.ActionRedoOSUpdate && strings.HasSuffix(d.From, trueCopySuffix) && !t.movedBetween(st, d):
			return st
		case forces != d.Forced:
		case forces && slices.Contains(strings.Fields(d.Forcefile), st.id):
			return st
		case !forces && t.frees(st, d):
			return st
		case !forces:
			return nil
		}
	}
	return nil
}

// movedBetween reports whether the node had another disruption after the step.
func (t *timeline) movedBetween(st *step, d sim.Disruption) bool {
	return slices.ContainsFunc(t.Disruptions, func(earlier sim.Disruption) bool {
		return earlier.Node == d.Node && earlier.Began.After(st.Received) && earlier.Began.Before(d.Began)
	})
}

// frees reports whether a step that forces nothing is what let a stuck node begin an update.
func (t *timeline) frees(st *step, d sim.Disruption) bool {
	if !d.Stuck || t.movedBetween(st, d) {
		return false
	}
	wantsAnother := func(_ state, node *corev1.Node) bool { return node.Annotations[sim.DesiredConfig] != d.To }
	if st.action == v1alpha1.ActionRetargetNode {
		return !st.everNode(t.states[st.index+1:st.index+2], wantsAnother)
	}
	return !st.everNode(t.beforeWrite(st.index), wantsAnother)
}
