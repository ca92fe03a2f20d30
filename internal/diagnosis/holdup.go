package diagnosis

import (
	"slices"
	"strings"
	"time"

	"mcremediation.io/operator/api/v1alpha1"
	"mcremediation.io/operator/internal/cluster"
	"mcremediation.io/operator/internal/mco"
	"mcremediation.io/operator/internal/pick"
	"mcremediation.io/operator/internal/text"
)

// holdup is a pool's update that stands still because nodes are out of service. The MCO neither updates such a node
// nor counts it as finished, and each uses up one of maxUnavailable.
type holdup struct {
	nodes []*cluster.Node
	// since is the last sign of progress.
	since time.Time
}

// hasWork reports whether the MCO is trying to finish an update of the pool.
func (p *pool) hasWork() bool {
	if p.Paused || p.Name == "" {
		return false
	}
	return p.Target.Name != p.Completed.Name || p.upgradeWaitsFor(p.Name) || slices.ContainsFunc(p.Members, p.behind)
}

// behind reports whether the node has yet to be given its pool's target.
func (p *pool) behind(n *cluster.Node) bool {
	return n.CurrentConfig != "" && p.Target.Name != "" && n.DesiredConfig != p.Target.Name
}

func holdupOf(p *pool) holdup {
	out := pick.Where(p.Members, func(n *cluster.Node) bool { return !n.Serving() })
	if len(out) == 0 || !p.hasWork() || slices.ContainsFunc(p.Members, updating) {
		return holdup{}
	}
	if len(out) < p.maxUnavailable() && slices.ContainsFunc(p.Members, func(n *cluster.Node) bool { return n.Serving() && p.behind(n) }) {
		return holdup{}
	}
	since := p.rolloutBegan()
	if p.TargetConfig != nil {
		since = latest(since, p.TargetConfig.Created)
	}
	for _, n := range p.Members {
		since = latest(since, n.Reported, n.ReadySince, n.CordonedSince)
	}
	if !p.older(since, holdupLimit) {
		return holdup{}
	}
	return holdup{nodes: out, since: since}
}

func leftCordoned(in input) *Finding {
	p, n := in.pool, in.node
	if !n.Cordoned || !n.Ready || len(p.holdup.nodes) == 0 {
		return nil
	}
	f := found(v1alpha1.CauseLeftCordoned, "The node is Done but cordoned, and its pool's update cannot finish until it is uncordoned.").began(p.holdup.since)
	if n.CordonedBy != "" {
		f.cite("managedFields of Node/"+n.Name, "spec.unschedulable was set by "+n.CordonedBy)
	}
	switch machine := p.DeletedMachines[n.Name]; {
	case machine != nil:
		return f.advise("%s", deletedMachineAdvice(machine))
	case n.Deleting:
		return f.advise("The node is being deleted. Look at its finalizers, and do not uncordon it.")
	case strings.HasPrefix(n.CordonedBy, "machine-config-"):
		f.advise("The MCO cordoned it, and has not lifted that.")
	case strings.HasPrefix(n.CordonedBy, "kubectl") || n.CordonedBy == "oc":
		f.advise("A person or a script cordoned it, with %s.", n.CordonedBy)
	case n.CordonedBy != "":
		f.advise("It was cordoned by %s, which may cordon it again: end the maintenance there.", n.CordonedBy)
	default:
		f.advise("The object does not say who cordoned it. Look for a NodeMaintenance, or a Machine that is being deleted.")
	}
	return f.advise("If nobody needs the cordon any more, run: oc adm uncordon %s", text.ShellQuote(n.Name))
}

func deletedMachineAdvice(machine *cluster.DeletedMachine) string {
	waitsFor := "its drain or its provider"
	if len(machine.Hooks) > 0 {
		waitsFor = "the lifecycle hook " + text.List(machine.Hooks) + ", or its drain"
	}
	return "Its Machine " + machine.Name + " is being deleted, and waits for " + waitsFor + ". Let that finish, and do not uncordon the node. " +
		"The Machine's conditions say more: oc -n openshift-machine-api describe machine " + text.ShellQuote(machine.Name)
}

// impairedNodes is for a holdup that no node's own finding explains.
func impairedNodes(p *pool) *Finding {
	if !p.older(p.holdup.since, progressLimit) {
		return nil
	}
	names := cluster.NodeNames(p.holdup.nodes)
	f := found(v1alpha1.CauseStalled, "The pool's update has stood still for over %s, because the MCO counts %s as unavailable: not ready, under disk pressure or with no network.",
		progressLimitText, text.List(names)).advise("Bring those nodes back into service. Their conditions say what is wrong.").
		citeCondition(string(v1alpha1.SubjectPool), p.Name, mco.ConditionUpdating, p.Conditions[mco.ConditionUpdating])
	f.Nodes = names
	return f.began(p.holdup.since)
}
