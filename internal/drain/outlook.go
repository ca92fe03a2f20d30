package drain

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"mcremediation.io/operator/internal/cluster"
	"mcremediation.io/operator/internal/pick"
)

// Outlook is what would become of a survey's pods if their nodes were drained.
type Outlook struct {
	// Held are the pods that would stay.
	Held []Prospect
	// UnknownMachines run virtual machines of which the survey has no instance.
	UnknownMachines []*cluster.Pod
	// Unmatched are the budgets that allow no eviction and count pods, of which the survey has seen none.
	Unmatched []*cluster.Budget
}

// Prospect is the verdict on a pod whose node is not being drained yet.
type Prospect struct {
	Verdict
	// Doubt is a sentence that says why the pod may well go by then. It is empty if nothing suggests so.
	Doubt string
}

// Outlook leaves out the pods that are held only until their operator sees a drain begin.
func (s *Survey) Outlook() Outlook {
	var o Outlook
	for _, n := range s.sorted() {
		keepers := n.keepers()
		for _, v := range n.held {
			if !keepers.letsGo(v) {
				o.Held = append(o.Held, Prospect{v, keepers.doubt(v)})
			}
		}
		for _, v := range n.launchers {
			o.addLauncher(v, n.instances[machineOf(v.Pod)])
		}
		o.Unmatched = append(o.Unmatched, pick.Where(n.budgets, func(b *cluster.Budget) bool {
			return n.closed[b] != nil && !n.closed[b].seen && max(b.CurrentHealthy, b.ExpectedPods) > 0
		})...)
	}
	return o
}

// addLauncher follows KubeVirt's webhook, which starts a migration before any budget is asked.
func (o *Outlook) addLauncher(v Verdict, instance *cluster.Instance) {
	switch {
	case instance == nil:
		o.UnknownMachines = append(o.UnknownMachines, v.Pod)
	case instance.Pinned:
		v.Hold = Unmigratable
		o.Held = append(o.Held, Prospect{Verdict: v})
	case !instance.Moves && v.Hold != Free && !v.Hold.Passing():
		o.Held = append(o.Held, Prospect{Verdict: v})
	}
}

// keepers is the health of those of a namespace's workloads whose operators open and close their own budgets.
type keepers struct {
	unwell map[*storageSystem]bool
	// standby has the databases with a Ready replica to switch over to.
	standby map[string]bool
}

var (
	cephBudget = regexp.MustCompile(`^rook-ceph-osd(-|$)`)
	// oneDiskBudget is from before Rook 1.5, which kept each OSD under a closed budget until it saw a drain.
	oneDiskBudget = regexp.MustCompile(`^rook-ceph-osd-\d+$`)
)

func (n *namespace) keepers() keepers {
	k := keepers{unwell: map[*storageSystem]bool{}, standby: map[string]bool{}}
	short := func(b *cluster.Budget) bool { return b.CurrentHealthy < b.ExpectedPods }
	for _, v := range n.kin {
		// Rook takes the budget off the failure domain that it is waiting for.
		awaited := v.Pod.Labels["app"] == "rook-ceph-osd" && len(v.Budgets) == 0
		if trouble(v.Pod) != "" || awaited || slices.ContainsFunc(v.Budgets, short) {
			k.unwell[storageOf(v.Pod)] = true
		}
		if trouble(v.Pod) == "" && v.Pod.Labels[databaseRoleLabel] == "replica" {
			k.standby[databaseOf(v.Pod)] = true
		}
	}
	return k
}

// letsGo reports whether the budget is closed in the storage's healthy state.
func (k keepers) letsGo(v Verdict) bool {
	return v.Hold == StrictBudget && v.allBudgetsMatch(oneDiskBudget) && !k.unwell[ceph]
}

func (k keepers) doubt(v Verdict) string {
	switch system, database := storageOf(v.Pod), databaseOf(v.Pod); {
	case v.Hold == StaleBudget && v.Budgets[0].DisruptionsAllowed > 0:
		return "It allowed one before it was changed."
	case v.Hold == StrictBudget && database != "" && k.standby[database]:
		return "CloudNativePG switches to its Ready replica once the node is cordoned."
	case system == nil || k.unwell[system] || database != "":
	case system == ceph && (v.Hold == StrictBudget || v.Hold == Overlap) && v.allBudgetsMatch(cephBudget):
		return "Every pod of Ceph is Ready, so it may be about to finish recovering."
	case system != ceph && v.Hold == StrictBudget:
		return system.name + " may keep that budget closed until it sees a drain, and none of its pods is unwell."
	}
	return ""
}

func (v Verdict) allBudgetsMatch(name *regexp.Regexp) bool {
	return !slices.ContainsFunc(v.Budgets, func(b *cluster.Budget) bool { return !name.MatchString(b.Name) })
}

const databaseRoleLabel = "cnpg.io/instanceRole"

// databaseOf names the CloudNativePG cluster that a pod is an instance of. Its primary always has a closed budget.
func databaseOf(pod *cluster.Pod) string {
	if pod.Labels[databaseRoleLabel] == "" {
		return ""
	}
	return pod.Labels["cnpg.io/cluster"]
}

// Likeness is the same for the pods that one thing holds in one way.
func (p Prospect) Likeness() string {
	holder := budgetNames([]Verdict{p.Verdict})
	if p.Pod.Terminating || p.Hold == Unmigratable {
		holder = append([]string{p.Pod.Namespace, workload(p.Pod).String()}, p.Pod.Finalizers...)
	}
	return fmt.Sprint(p.Hold, p.Kind(), p.Doubt, strings.Join(holder, " "))
}

// Foretell says in one clause what would hold pods of one likeness.
func Foretell(alike []Verdict) string {
	if v := alike[0]; v.byRole() && RoleOf(v.Pod) == VirtualMachine {
		return fmt.Sprintf(clauses[UnseenBudget], podNames(alike), describeBudgets(budgetNames(alike)))
	}
	return clause(alike)
}

// Advise says what to do about a pod before its node is drained.
func (s *Survey) Advise(snapshot *cluster.Snapshot, v Verdict) string {
	n, around := s.namespaces[v.Pod.Namespace], &cluster.Snapshot{Live: snapshot.Live, Nodes: snapshot.Nodes, EtcdGuards: snapshot.EtcdGuards}
	for _, b := range v.Budgets {
		if r := n.closed[b]; r != nil {
			around.Peers = append(around.Peers, r.unwell...)
		}
	}
	role := RoleOf(v.Pod)
	if role == Storage {
		for _, kin := range n.kin {
			around.Peers = append(around.Peers, kin.Pod)
		}
	}
	// No node is "this" one yet, so each is named.
	return adviser{Verdict: v, role: role, peers: unwellPeers(around, &cluster.Node{}, v), ahead: true}.advice()
}
