package invariants

import (
	"slices"
	"time"

	"mcremediation.io/operator/api/v1alpha1"
)

// checkOutcome asks the gates at the daemon's point of no return. At the reboot it asks only for what is still
// in the repairers' hands.
func (t *timeline) checkOutcome(o outcome, all []outcome) []string {
	v := &verdict{subject: o.describe("began its update", o.Began)}
	st, known := o.cause, t.until(t.lastLook(o), o.Began)
	if !o.Forced || !t.withdrawing(o) && !outOfReach(o, known) {
		st.ask(v, known, slices.Concat(stepGates, disruptionGates))
		v.require(!o.Forced || known.ever(st.attended), "a forcefile must not outlive its agent")
		v.require(!o.Forced || known.ever(st.wanted), "a forcefile must not outlive its repair")
	}
	if o.Forced {
		v.require(t.until(o.Began, o.Began).ever(func(s state) bool { return !st.besideAnother(s) }), oneRepairer)
		v.require(!repeatsReboot(o, all), "one report must cause one reboot")
		v.require(!t.followsRefusal(st), "a refused restore must not lead to a force")
	}
	v.require(t.leasedAt(st, o.Began), leaseHeld)
	t.checkOverlap(v, o, all)
	if !o.Rebooted.IsZero() {
		v.subject = o.describe("rebooted", o.Rebooted)
		v.require(t.leasedAt(st, o.Rebooted), leaseHeld)
		v.require(!o.WithoutKubelet, "a repair must not reboot a node whose kubelet would not start")
	}
	return v.violations
}

// lastLook is the time up to which the repairer answers for what others did. Only a forcefile can be taken
// back, so for other steps it is the look before the write.
func (t *timeline) lastLook(o outcome) time.Time {
	last := o.cause.Looked
	if last.IsZero() {
		last = o.cause.Received
	}
	for _, look := range t.Looks {
		if o.Forced && look.User == o.cause.User && look.Began.After(last) && !look.Ended.After(o.Began) {
			last = look.Began
		}
	}
	return last
}

// leasedAt excuses a repair that waited until its deadline: a daemon may be slower than any.
func (t *timeline) leasedAt(st *step, at time.Time) bool {
	return t.until(at, at).ever(func(s state) bool {
		r := st.repairIn(s)
		gaveUp := r != nil && (r.Status.Reason == v1alpha1.ReasonTimedOut || r.Status.Reason == v1alpha1.ReasonStillStuck)
		return st.leased(s) || gaveUp || s.nodes[st.node] == nil
	})
}

// checkOverlap counts the nodes that repairers have taken down at once. That needs no look, and gets no allowance.
func (t *timeline) checkOverlap(v *verdict, o outcome, all []outcome) {
	s := t.states[o.cause.index]
	node, pool := s.nodes[o.Node], s.poolOfNode(o.Node)
	if pool == nil {
		return
	}
	masters, serving := 0, 0
	for _, other := range all {
		if other.Node == o.Node || other.Began.After(o.Began) || !other.Back.After(o.Began) || s.nodes[other.Node] == nil {
			continue
		}
		if isMaster(s.nodes[other.Node]) {
			masters++
		}
		if s.poolOfNode(other.Node) == pool && t.wasServing(other.cause) {
			serving++
		}
	}
	v.require(!isMaster(node) || masters == 0, "repairs must not take two masters down at once")
	v.require(!t.wasServing(o.cause) || serving < s.budget(pool), "repairs must not take down more nodes at once than the budget")
}

func (t *timeline) wasServing(st *step) bool {
	return !t.beforeWrite(st.index).ever(func(s state) bool {
		node := s.nodes[st.node]
		return node == nil || node.Spec.Unschedulable || reportsNotReady(node)
	})
}
