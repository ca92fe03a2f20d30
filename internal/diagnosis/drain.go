package diagnosis

import (
	"slices"
	"time"

	"mcremediation.io/operator/api/v1alpha1"
	"mcremediation.io/operator/internal/cluster"
	"mcremediation.io/operator/internal/mco"
	"mcremediation.io/operator/internal/pick"
	"mcremediation.io/operator/internal/text"
)

// slowDrainLimit is when a drain that a budget is seen to block is reported. The daemon itself waits for an hour.
const slowDrainLimit = 30 * time.Minute

// drainFailure is for a node whose daemon has given up waiting for a drain or an uncordon. It keeps trying.
func (p *pool) drainFailure(n *cluster.Node, r mco.Reason) *Finding {
	switch {
	case n.DesiredDrain != "" && !n.DrainOutstanding() && (r.Kind == mco.ReasonDrain) == (mco.DrainedFor(n) != ""):
		return recovering("The request that the daemon gave up waiting for has since been carried out.")
	case r.Kind == mco.ReasonUncordon:
		return found(v1alpha1.CauseDrainBlocked, "The node has been updated, and the MCO has not uncordoned it.").
			advise("Check that the machine-config-controller pod runs, and read its log.")
	case !n.DrainOutstanding() && p.wantsAbandoned(n) && n.CurrentConfig == p.Target.Name:
		return p.staleTarget(n) // going back needs no drain
	}
	return p.drainBlocked(n)
}

// slowDrain is nil unless a budget has been blocking the node's drain for a long time.
func (p *pool) slowDrain(n *cluster.Node) *Finding {
	if !mco.Draining(n) || !p.older(latest(n.CordonedSince, n.Reported), slowDrainLimit) {
		return nil
	}
	if _, budgets := p.blockers(n); len(budgets) == 0 {
		return nil
	}
	return p.drainBlocked(n)
}

func (p *pool) drainBlocked(n *cluster.Node) *Finding {
	const resumes = "The MCO keeps trying, and carries on by itself."
	pods, budgets := p.blockers(n)
	switch {
	case len(budgets) > 0:
		return found(v1alpha1.CauseDrainBlocked, "The node cannot be drained: the disruption budget %s allows no eviction of %s.", text.List(budgets), text.List(pods)).
			advise("Relax the budget, or give the workload another healthy replica. " + resumes)
	case len(pods) > 0:
		return found(v1alpha1.CauseDrainBlocked, "The node cannot be drained: it still has %s.", text.List(pods)).
			advise("Look for a finalizer, a volume that does not detach, or a webhook that denies the eviction. " + resumes)
	}
	if !p.Live || p.Unread[cluster.PartDrainingPods] != "" {
		p.cannotJudge("What blocks the drains: the pods were not read.")
	}
	return byReason(p.reason(n.Reason), n.Reason).
		advise("The log of the machine-config-controller, or before 4.11 the daemon's, names the pod. " + resumes)
}

// blockers returns the pods that a drain has yet to remove. If budgets forbid evicting some, it returns only those, and the budgets.
func (p *pool) blockers(n *cluster.Node) (pods, budgets []string) {
	var left []string
	for _, pod := range p.DrainingPods {
		if pod.Node != n.Name || !pod.Evictable {
			continue
		}
		name := pod.Namespace + "/" + pod.Name
		left = append(left, name)
		covering := pick.Where(p.Budgets, func(b *cluster.Budget) bool { return b.Namespace == pod.Namespace && b.Selector.Matches(pod.Labels) })
		// The eviction API refuses outright a pod that two budgets cover.
		if pod.Terminating || len(covering) == 0 || len(covering) == 1 && covering[0].DisruptionsAllowed > 0 {
			continue
		}
		pods = append(pods, name)
		budgets = append(budgets, pick.Names(covering, func(b *cluster.Budget) string { return b.Namespace + "/" + b.Name })...)
	}
	if len(pods) == 0 {
		return left, nil
	}
	return pods, slices.Compact(slices.Sorted(slices.Values(budgets)))
}
