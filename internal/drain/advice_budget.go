package drain

import (
	"fmt"
	"slices"

	"mcremediation.io/operator/internal/cluster"
	"mcremediation.io/operator/internal/text"
)

func (a adviser) forBudget() string {
	b := a.budget()
	switch {
	case b == nil:
		return text.Sentences(a.peers, "Find the budget with "+a.oc("get pdb")+". If one of its replicas is unwell, mend that. "+
			"If it needs them all, add a replica, or have whatever manages the budget let one go.")
	case a.Hold == OwnHealth:
		return a.forOwnHealth(b)
	case a.Hold == StrictBudget:
		return a.forStrictBudget(b)
	case a.Hold == StaleBudget:
		return "The budget was changed, and the disruption controller has not counted its pods since. If that lasts, see `oc describe clusteroperator kube-controller-manager`."
	case a.peers != "":
		return a.peers + " Mend that, and the budget lets the pod go. " + a.showReplicas(b)
	}
	return "Another replica is unwell or missing, unless the budget needs them all. Mend it, or add one. " + a.showReplicas(b)
}

func (a adviser) showReplicas(b *cluster.Budget) string {
	if selector := b.Selector.String(); selector != "" {
		return "The replicas show in " + a.oc("get pods -o wide -l", selector) + "."
	}
	return "The replicas show in " + a.oc("get pods -o wide") + "."
}

func (a adviser) forOwnHealth(b *cluster.Budget) string {
	advice := text.Sentences("The budget keeps even an unready pod while too few are healthy.", a.peers, "Find out what ails it with "+a.describePod()+".")
	switch a.Pod.Owner.Kind {
	case "":
		advice += " It has no controller, so nothing would replace it if it were deleted."
	case "ReplicaSet", "ReplicationController":
		advice += " It serves nothing, so you can also move it with " + a.deletePod() + "."
	default:
		advice += " Unless it is recovering data, you can also move it with " + a.deletePod() + "."
	}
	if keeper := keeperOf(b); keeper != "" {
		return advice + " An edit to the budget would be put back by " + keeper + "."
	}
	return advice + " From 4.14 the budget can let unready pods go: " + a.patchBudget(b, `{"spec":{"unhealthyPodEvictionPolicy":"AlwaysAllow"}}`) + "."
}

func (a adviser) forStrictBudget(b *cluster.Budget) string {
	keeper, scaled := keeperOf(b), workload(a.Pod)
	relax := "relax the budget with " + a.patchBudget(b, `{"spec":{"minAvailable":null,"maxUnavailable":1}}`) + "."
	switch {
	case keeper != "":
		return text.Sentences("An edit to the budget would be put back by "+keeper+".", a.changeKeeper(b), a.peers, a.outage())
	case uncountable(a.Pod, b) || scaled.Kind == "":
		return text.Sentences("If the workload can do without the pod, make minAvailable a whole number below that of its pods, with "+a.oc("edit pdb", b.Name)+".",
			"maxUnavailable and percentages work only for pods of a controller that can be scaled.", a.outage())
	case b.NeedsAll || !slices.Contains(scalable, scaled.Kind):
		return text.Sentences("If the workload can do without one replica, "+relax, a.peers, a.outage())
	}
	scale := a.oc("scale", scaled.String(), fmt.Sprint("--replicas=", b.DesiredHealthy+1))
	if b.Relative {
		return text.Sentences("The budget's percentage rounds up to every replica. Add replicas to "+scaled.String()+", or "+relax, a.peers, a.outage())
	}
	return text.Sentences("If the workload can run another replica, add one with "+scale+". Otherwise "+relax, a.peers, a.outage())
}

var scalable = []string{"Deployment", "StatefulSet", "ReplicaSet", "ReplicationController"}

func (a adviser) changeKeeper(b *cluster.Budget) string {
	const change = "so that it has more replicas or a budget that spares one"
	if b.Owner.Kind == "" || slices.Contains(scalable, b.Owner.Kind) {
		return "Change the workload's settings there, " + change + "."
	}
	return "Change that instead, " + change + ": " + a.oc("edit", b.Owner.String()) + ". " +
		"Read its status first, since some operators close their budget while the workload is unwell."
}

// outage is the way out that changes no setting.
func (a adviser) outage() string {
	if a.Pod.Owner.Kind == "" {
		return ""
	}
	if a.ahead {
		return "Failing that, agree an outage with the workload's owner, and delete the pod once its node is being drained."
	}
	return "If the workload's owner accepts an outage while the pod moves, " + a.deletePod() + " frees this drain."
}

func (a adviser) forOverlap() string {
	advice := "Narrow the selectors, or remove a budget, so that only one covers the pod. They show in " + a.oc("get pdb -o yaml") + "."
	for _, b := range a.Budgets[:min(len(a.Budgets), maxAdvised)] {
		if keeper := keeperOf(b); keeper != "" {
			advice += " An edit to " + b.Key() + " would be put back by " + keeper + "."
		}
	}
	return advice
}

func (a adviser) patchBudget(b *cluster.Budget, patch string) string {
	return a.oc("patch pdb", b.Name, "--type=merge", "-p", patch)
}

// keeperOf describes what would undo an edit to a budget. It is empty if there is no sign of anything.
func keeperOf(b *cluster.Budget) string {
	switch {
	case slices.Contains(scalable, b.Owner.Kind):
		return "the operator of " + b.ManagedBy
	case b.ManagedBy == "" && isPlatform(b.Namespace):
		return "the operator of " + b.Namespace
	}
	return b.ManagedBy
}
