package policy

import (
	"slices"
	"strings"

	"mcremediation.io/operator/api/v1alpha1"
	"mcremediation.io/operator/internal/action"
	"mcremediation.io/operator/internal/cluster"
	"mcremediation.io/operator/internal/mco"
	"mcremediation.io/operator/internal/repair/lease"
	"mcremediation.io/operator/internal/repair/plan"
)

// maxQuietRepairs bounds the repairs that disrupt nothing, each of which has an agent pod, in the whole cluster.
const maxQuietRepairs = 20

const maxHolder = 100

// node returns the subject, if that is a node.
func (j *Judge) node(c Case) *cluster.Node {
	if c.Finding.Subject.Kind != v1alpha1.SubjectNode {
		return nil
	}
	return j.Nodes[c.Finding.Subject.Name]
}

func (j *Judge) daemonCanAct(c Case) Decision {
	switch node := j.node(c); {
	case node == nil:
	case !node.Ready && (node.Unreachable || slices.ContainsFunc(c.Plan.Steps, needsReadyNode)):
		return wait(v1alpha1.ReasonNodeNotReady, "The node is not Ready, and the plan is for one that is.")
	case node.DrainOutstanding() && !action.FreeDrain(c.Plan.Steps):
		return wait(v1alpha1.ReasonDrainOutstanding, "The daemon ignores everything until its drain request has been carried out.")
	case node.Failed() && node.SilentSinceReady() && j.Now.Before(node.ReadySince.Add(mco.BootAllowance)) && slices.ContainsFunc(c.Plan.Steps, worksOnHost):
		return wait(v1alpha1.ReasonNodeNotReady, "The node has just come back, and its reason is from before that.").until(node.ReadySince.Add(mco.BootAllowance))
	}
	return Decision{}
}

// needsReadyNode is false only for a step that was planned, and so approved, for a node that is not.
func needsReadyNode(step v1alpha1.Step) bool {
	return !slices.Contains(step.Cautions, v1alpha1.CautionNodeNotReady)
}

func worksOnHost(step v1alpha1.Step) bool { return step.BootID != "" }

// nodeIsFree waits for another party's Lease, and for the forcefile of an earlier step to be withdrawn.
func (j *Judge) nodeIsFree(c Case) Decision {
	node := j.node(c)
	if node == nil {
		return Decision{}
	}
	switch held := j.Leases.Nodes[node.Name]; {
	case held.Excludes(j.Holder, j.Now):
		return wait(v1alpha1.ReasonNodeLeased, "%s holds the node's Lease.", mco.Sanitize(held.Holder, maxHolder)).until(held.Expires)
	case held.Holder == j.Holder && held.MayHaveForcefile(node) && held.Force.StepID != plan.StepID(c.Repair, len(c.Repair.Status.Steps)-1):
		return wait(v1alpha1.ReasonNodeLeased, "An earlier step may have left a forcefile, which is being withdrawn. If that does not end: %s", lease.ForcefileAdvice(node.Name))
	}
	return Decision{}
}

// hasCapacity keeps the limits that hold whatever the policy or a person says.
func (j *Judge) hasCapacity(c Case) Decision {
	switch {
	case j.node(c) == nil:
		return j.aloneInItsPools(c)
	case c.Plan.Disruptive:
		return j.firstAgainst(c, (*Judge).withinConcurrency, (*Judge).controlPlaneSafe, (*Judge).withinBudget)
	case !c.Repair.Status.Phase.InProgress() && len(j.others(c, func(r *v1alpha1.MCRepair) bool { return !disruptive(r) })) >= maxQuietRepairs:
		return wait(v1alpha1.ReasonConcurrencyLimit, "%d other repairs are in progress.", maxQuietRepairs)
	}
	return Decision{}
}

func disruptive(r *v1alpha1.MCRepair) bool { return r.Status.Plan == nil || r.Status.Plan.Disruptive }

// others returns the repairs in progress for other subjects that pass the test.
func (j *Judge) others(c Case, test func(*v1alpha1.MCRepair) bool) []*v1alpha1.MCRepair {
	var others []*v1alpha1.MCRepair
	for subject, r := range j.active {
		if subject != c.Finding.Subject && test(r) {
			others = append(others, r)
		}
	}
	return others
}

// aloneInItsPools has one change of configs rendered before the next is judged: one often mends several pools.
func (j *Judge) aloneInItsPools(c Case) Decision {
	pools := c.pools()
	overlaps := func(r *v1alpha1.MCRepair) bool {
		return c.Finding.Subject.Kind == v1alpha1.SubjectPool && slices.ContainsFunc(r.Status.Steps, func(step v1alpha1.StepStatus) bool {
			return slices.ContainsFunc(step.Pools, func(pool string) bool { return slices.Contains(pools, pool) })
		})
	}
	if len(j.others(c, overlaps)) > 0 {
		return wait(v1alpha1.ReasonConcurrencyLimit, "Another repair is changing the configs of the same pools.")
	}
	return Decision{}
}

func (j *Judge) withinConcurrency(c Case) Decision {
	pool := c.Finding.Pool
	limit := max(share(j.Coverage[pool].MaxConcurrent, len(j.Members.Nodes(pool))), 1)
	running := j.others(c, func(r *v1alpha1.MCRepair) bool {
		return r.Status.Finding.Subject.Kind == v1alpha1.SubjectNode && r.Status.Finding.Pool == pool && disruptive(r)
	})
	// If the limit is lowered, repairs that are half done would wait for each other.
	if len(running) >= limit && !c.halfDone() {
		return wait(v1alpha1.ReasonConcurrencyLimit, "The policy's maxConcurrent for pool %s, %d, is used up.", pool, limit)
	}
	return Decision{}
}

// withinBudget keeps the pool's maxUnavailable, which our writes bypass. A node that is cordoned or not Ready is out of service already.
func (j *Judge) withinBudget(c Case) Decision {
	node, pool := j.Nodes[c.Finding.Subject.Name], j.Pools[c.Finding.Pool]
	if node.Cordoned || !node.Ready {
		return Decision{}
	}
	nodes := j.Members.Nodes(pool.Name)
	if j.out[pool.Name] == nil {
		j.out[pool.Name] = map[string]bool{}
		for _, n := range nodes {
			if !n.Serving() || j.goingDown(n) {
				j.out[pool.Name][n.Name] = true
			}
		}
	}
	spent := len(j.out[pool.Name])
	if j.out[pool.Name][node.Name] {
		spent--
	}
	if limit := mco.MaxUnavailable(pool, len(nodes)); spent >= limit {
		return wait(v1alpha1.ReasonPoolBudget, "The maxUnavailable of pool %s, %d, is used up by nodes that are cordoned, not ready, updating or in repair.", pool.Name, limit)
	}
	return Decision{}
}

// goingDown reports whether a node is about to be disrupted, by the MCO, by us or by another remediator.
// One that has failed and still serves is not, or such nodes would block each other.
func (j *Judge) goingDown(n *cluster.Node) bool {
	if r := j.active[NodeSubject(n.Name)]; r != nil && disruptive(r) {
		return true
	}
	held := j.Leases.Nodes[n.Name]
	return j.Updating(n) || held.Valid(j.Now)
}

// Updating reports whether the MCO is at work on a node. It keeps the state Degraded all through a recovery.
func (j *Judge) Updating(n *cluster.Node) bool {
	if n.Rebooting || n.DrainOutstanding() || n.State == cluster.StateWorking {
		return true
	}
	f := j.findings[NodeSubject(n.Name)]
	return n.UpdatePending() && (!n.Failed() || f != nil && f.Cause == v1alpha1.CauseRecovering)
}

// controlPlaneSafe asks every other member for a healthy guard. The guards' disruption budget cannot tell:
// a drained master has no guard, whether or not a second one is down.
func (j *Judge) controlPlaneSafe(c Case) Decision {
	const minOthers = 2
	node := j.Nodes[c.Finding.Subject.Name]
	if !j.inControlPlane(node) || mco.SingleNode(j.Snapshot) {
		return Decision{}
	}
	var others []*cluster.Node
	for _, n := range j.Nodes {
		if n != node && j.inControlPlane(n) {
			others = append(others, n)
		}
	}
	if len(others) < minOthers {
		return wait(v1alpha1.ReasonControlPlane, "etcd needs two other control-plane nodes while this one is down, and the cluster has %d.", len(others))
	}
	slices.SortFunc(others, func(a, b *cluster.Node) int { return strings.Compare(a.Name, b.Name) })
	for _, other := range others {
		if problem := j.memberProblem(other); problem != "" {
			return wait(v1alpha1.ReasonControlPlane, "The control-plane node %s %s.", other.Name, problem)
		}
	}
	return Decision{}
}

func (j *Judge) inControlPlane(n *cluster.Node) bool {
	pool := j.Members.PoolOf(n.Name)
	return mco.IsControlPlane(n) || pool != nil && pool.Name == mco.MasterPool
}

func (j *Judge) memberProblem(n *cluster.Node) string {
	guarded := slices.ContainsFunc(j.EtcdGuards, func(pod *cluster.Pod) bool { return pod.Node == n.Name && pod.Ready && !pod.Terminating })
	switch {
	case n.Deleting:
		return "is being deleted"
	case !n.Ready:
		return "is not Ready"
	case j.goingDown(n):
		return "is being updated or repaired"
	case !guarded:
		return "has no healthy etcd guard pod"
	}
	return ""
}
