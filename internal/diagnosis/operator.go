package diagnosis

import (
	"cmp"
	"slices"

	"k8s.io/apimachinery/pkg/util/sets"

	"mcremediation.io/operator/api/v1alpha1"
	"mcremediation.io/operator/internal/cluster"
	"mcremediation.io/operator/internal/mco"
	"mcremediation.io/operator/internal/pick"
	"mcremediation.io/operator/internal/text"
)

// upgradeWaitsFor reports whether the MCO's operator has given up waiting for the pool in an upgrade.
func (v *view) upgradeWaitsFor(pool string) bool {
	return v.complaint.InUpgrade && v.complaint.Kind == mco.WaitsForPool && v.complaint.Pool == pool
}

// upgradeWaitsForDaemons reports whether it has given up waiting for a pod on every node, which a dead node never starts.
func (v *view) upgradeWaitsForDaemons() bool {
	return v.complaint.InUpgrade && v.complaint.Kind == mco.WaitsForPods && v.complaint.Component == mco.ComponentDaemon
}

// operatorFinding is for a ClusterOperator that stays unwell for a reason that none of the other findings gives.
func operatorFinding(v *view, others []Finding) *Finding {
	o := v.Operator
	if o == nil || !o.Degraded.True && !o.Unavailable.True || explainsOperator(v, others) {
		return nil
	}
	state, condition := "Degraded", o.Degraded
	if !condition.True || o.Unavailable.True && v.within(condition.Since, operatorLimit) {
		state, condition = "unavailable", o.Unavailable
	}
	if v.passing(condition.Since, operatorLimit, "the ClusterOperator %s has been %s", o.Name, state) || complaintMayPass(v) {
		v.note("The ClusterOperator %s is %s, which may pass: %s", o.Name, state, mco.Excerpt(condition.Message))
		return nil
	}
	f := found(v1alpha1.CauseOperatorDegraded, "The MCO's ClusterOperator stays %s.", state).began(condition.Since).
		citeCondition(string(v1alpha1.SubjectClusterOperator), o.Name, "Degraded", o.Degraded).
		citeCondition(string(v1alpha1.SubjectClusterOperator), o.Name, "Available", o.Unavailable)
	return traceComplaint(v, f)
}

// explainsOperator reports whether the operator only repeats another finding, or waits for an update that is getting on.
func explainsOperator(v *view, others []Finding) bool {
	found := func(test func(Finding) bool) bool { return slices.ContainsFunc(others, test) }
	switch c := v.complaint; c.Kind {
	case mco.WaitsForPool:
		inPool := func(name string) bool { return name != "" && (c.Pool == "" || name == c.Pool) }
		return found(func(f Finding) bool {
			return inPool(f.Pool) && f.Subject.Kind != v1alpha1.SubjectControlPlaneMachineSet
		}) ||
			slices.ContainsFunc(v.pools, func(p *pool) bool { return inPool(p.Name) && gettingOn(p) })
	case mco.WaitsForPods:
		return onlyAbsentNodesLackPods(v, others)
	case mco.WaitsForControllerConfig:
		return found(func(f Finding) bool { return f.Cause == v1alpha1.CauseRenderBlocked })
	default:
		return false
	}
}

// complaintMayPass reports whether the operator only waits for somebody's maintenance, or its error is from before
// the upgrade got on to the pools. It clears the condition only once all of them have finished.
func complaintMayPass(v *view) bool {
	c, pods := v.complaint, podsBehindComplaint(v)
	inMaintenance := func(n *cluster.Node) bool { return n != nil && n.Cordoned && !updating(n) }
	anyPool := func(test func(*pool) bool) bool { return slices.ContainsFunc(v.pools, test) }
	switch {
	case c.InUpgrade:
		rolling := func(p *pool) bool { return p.hasWork() && gettingOn(p) }
		return (c.Kind == mco.WaitsForPods || c.Kind == mco.OtherComplaint) && len(pods) == 0 && anyPool(rolling)
	case c.Kind == mco.WaitsForPool:
		return anyPool(func(p *pool) bool { return p.Name == c.Pool && slices.ContainsFunc(p.Members, inMaintenance) })
	case c.Kind == mco.WaitsForPods && len(pods) > 0:
		return !slices.ContainsFunc(pods, func(pod *cluster.UnwellPod) bool { return !inMaintenance(v.Nodes[pod.Node]) || v.Nodes[pod.Node].Ready })
	}
	switchedOff := func(n *cluster.Node) bool { return inMaintenance(n) && !n.Ready }
	return c.Component == mco.ComponentDaemon && anyPool(func(p *pool) bool { return slices.ContainsFunc(p.Members, switchedOff) || p.hasWork() && gettingOn(p) })
}

// gettingOn reports whether a node of the pool is updating, or the last one has only just finished.
func gettingOn(p *pool) bool {
	return p.within(p.Conditions[mco.ConditionUpdated].Since, reportLimit) || slices.ContainsFunc(p.Members, func(n *cluster.Node) bool {
		return !n.Failed() && (updating(n) || p.within(latest(n.Reported, n.ReadySince), reportLimit))
	})
}

// onlyAbsentNodesLackPods reports whether the pods that are not Ready are on nodes that have a finding for that, or are rebooting.
func onlyAbsentNodesLackPods(v *view, others []Finding) bool {
	absent := sets.New[string]()
	for _, f := range others {
		absent.Insert(pick.Where(f.Nodes, func(name string) bool { return v.Nodes[name] != nil && !v.Nodes[name].Ready })...)
	}
	for _, n := range v.Nodes {
		if !n.Ready && updating(n) {
			absent.Insert(n.Name)
		}
	}
	pods := podsBehindComplaint(v)
	if len(pods) == 0 {
		return len(absent) > 0 && v.complaint.Component == mco.ComponentDaemon
	}
	return !slices.ContainsFunc(pods, func(pod *cluster.UnwellPod) bool { return !absent.Has(pod.Node) })
}

func podsBehindComplaint(v *view) []*cluster.UnwellPod {
	return pick.Where(v.UnwellPods, func(pod *cluster.UnwellPod) bool {
		return pod.Component == cmp.Or(v.complaint.Component, pod.Component)
	})
}

// traceComplaint names what is behind the operator's error.
func traceComplaint(v *view, f *Finding) *Finding {
	switch c := v.complaint; {
	case c.Kind == mco.WaitsForUnpause:
		return f.explain("It waits for the pool %s, which is paused.", c.Pool).
			advise("Unless somebody still needs the pause, run: oc patch machineconfigpool %s --type merge -p '{\"spec\":{\"paused\":false}}'", text.ShellQuote(c.Pool))
	case c.Kind == mco.BootImagesFail && len(c.MachineSets) > 0:
		return f.explain("It cannot update the boot image of the MachineSet %s.", text.List(c.MachineSets)).
			advise("Correct what the error names, or take the MachineSet out of spec.managedBootImages in the MachineConfiguration named cluster.")
	case c.Kind == mco.WaitsForPool:
		return traceWaitForPool(v, f)
	}
	for _, g := range v.Generators {
		if g.Kind == mco.KindControllerConfig && g.Failure != "" {
			return f.explain("Its ControllerConfig fails.").cite("last condition of "+g.Kind+"/"+g.Name, g.Failure).advise("%s", generatorAdvice(g))
		}
	}
	return traceToPods(v, f)
}

func traceWaitForPool(v *view, f *Finding) *Finding {
	f.explain("It waits for %s.", cmp.Or(poolPhrase(v.complaint.Pool), "a pool"))
	for _, p := range v.pools {
		if p.Name != v.complaint.Pool {
			continue
		}
		if b := (backlog{pool: p}); len(b.unfinished()) > 0 {
			g := b.unfinished()[0]
			return f.advise("The pool does not render until the MCO has finished with %s.", generatorName(g)).
				cite("last condition of "+g.Kind+"/"+g.Name, g.Failure).advise("%s", generatorAdvice(g))
		}
		if old := v.complaint.OldConfig; old != "" && mco.PoolOfRender(old) == "" {
			return f.blame(old).advise("%s is marked as generated by another version of the MCO. If it is a copy, remove its %s annotation. "+
				"If what it was generated from is gone or failing, mend that or delete the config.", old, mco.GeneratedByAnnotation)
		}
		if out := pick.Where(p.Members, func(n *cluster.Node) bool { return !n.Serving() }); len(out) > 0 {
			f.Nodes = cluster.NodeNames(out)
			return f.advise("The pool does not count as ready while %s is cordoned or not ready.", text.List(f.Nodes))
		}
		return f.advise("None of its nodes is updating, and none reports an error.").advise(controllerLogAdvice)
	}
	return f.advise("The pool was not read. Collect it with: oc get nodes,machineconfigpools,machineconfigs -o yaml")
}

func poolPhrase(name string) string {
	if name == "" {
		return ""
	}
	return "the pool " + name
}

func traceToPods(v *view, f *Finding) *Finding {
	const maxNamed = 3
	pods := podsBehindComplaint(v)
	if len(pods) == 0 {
		if v.complaint.Kind == mco.WaitsForPods {
			return f.explain("It waits for the pods of %s.", v.complaint.Component).advise("Find the one that is not Ready: oc -n %s get pods -o wide", mco.Namespace)
		}
		return f.advise("Mend what its error names. Its log says more: oc -n %s logs deployment/%s", mco.Namespace, mco.ComponentOperator)
	}
	// A pod on a working node is the better clue.
	named := pick.Prefer(pods, func(pod *cluster.UnwellPod) bool { return v.Nodes[pod.Node] == nil || v.Nodes[pod.Node].Ready })
	named = named[:min(len(named), maxNamed)]
	for _, pod := range named {
		f.explain("%s", describeUnwell(pod)).citePod(pod)
	}
	nodes := sets.New(pick.Names(pods, func(pod *cluster.UnwellPod) string { return pod.Node })...)
	f.Nodes = sets.List(nodes.Delete(""))
	if len(pods) > len(named) {
		f.explain("In all, %d of its pods are not Ready.", len(pods))
	}
	if n := v.Nodes[named[0].Node]; n != nil && !n.Ready {
		return f.advise("The node %s is not Ready. Bring it back, or delete it if it is gone for good.", n.Name)
	}
	return f.advise("%s", podAdvice(named[0]))
}
