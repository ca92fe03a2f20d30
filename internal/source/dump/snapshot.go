package dump

import (
	"maps"
	"slices"

	configv1 "github.com/openshift/api/config/v1"
	machinev1 "github.com/openshift/api/machine/v1"
	machinev1beta1 "github.com/openshift/api/machine/v1beta1"
	"k8s.io/apimachinery/pkg/util/sets"

	"mcremediation.io/operator/internal/cluster"
	"mcremediation.io/operator/internal/controlplane"
	"mcremediation.io/operator/internal/mco"
)

// assembly is a snapshot in the making, with the objects that it can place only once it has them all.
type assembly struct {
	*cluster.Snapshot

	needs           needs
	warnings, notes []string
	unconfined      sets.Set[string]

	reported       []*cluster.Node
	pods           []*cluster.Pod
	instances      []*cluster.Instance
	machines       []*machinev1beta1.Machine
	set            *machinev1.ControlPlaneMachineSet
	infrastructure *configv1.Infrastructure
}

func (o *origin) assemble() *assembly {
	a := &assembly{Snapshot: &cluster.Snapshot{
		Now: o.now, Nodes: map[string]*cluster.Node{}, Pools: map[string]*cluster.Pool{}, Configs: map[string]*cluster.Config{},
	}, warnings: o.warnings, notes: o.notes, unconfined: o.unconfined}
	for _, k := range slices.SortedFunc(maps.Keys(o.records), compareKeys) {
		if add := o.records[k].add; add != nil {
			add(a)
		}
	}
	for _, n := range a.reported {
		if known := a.Nodes[n.Name]; known == nil || known.ReportedBy != "" {
			a.Nodes[n.Name] = n
		}
	}
	a.Undated = !o.dated(a.Nodes)
	a.needs = needsOf(a.Snapshot, a.pods)
	a.placeLogs(o.logs)
	a.placePods()
	a.placeMachines()
	a.noteGaps(o)
	return a
}

// dated reports whether anything kept time until the dump was taken: a must-gather itself, or a kubelet that was alive.
func (o *origin) dated(nodes map[string]*cluster.Node) bool {
	for k, r := range o.records {
		if n := nodes[k.name]; !r.heartbeat.IsZero() && n != nil && !n.Unreachable {
			return true
		}
	}
	return !o.ran.IsZero()
}

func (a *assembly) placePods() {
	draining := func(pod *cluster.Pod) bool { return a.Nodes[pod.Node] != nil && mco.Draining(a.Nodes[pod.Node]) }
	namespaces := sets.New[string]()
	for _, pod := range a.pods {
		if draining(pod) {
			a.DrainingPods = append(a.DrainingPods, pod)
			namespaces.Insert(pod.Namespace)
		}
		if mco.IsEtcdGuard(pod) {
			a.EtcdGuards = append(a.EtcdGuards, pod)
		}
	}
	for _, pod := range a.pods {
		if namespaces.Has(pod.Namespace) && !draining(pod) && (!pod.Ready || pod.Terminating) {
			a.Peers = append(a.Peers, pod)
		}
	}
}

func (a *assembly) placeMachines() {
	for _, machine := range a.machines {
		if deleted := mco.ReadDeletedMachine(machine); deleted != nil {
			cluster.Put(&a.DeletedMachines, deleted.Node, deleted)
		}
	}
	if a.set != nil {
		a.ControlPlane = controlplane.Read(a.set, a.machines, a.infrastructure)
	}
}

// optionalParts are those that many dumps leave out, and whose absence would otherwise look like health.
var optionalParts = []cluster.Part{
	cluster.PartOperatorPods, cluster.PartGenerators, cluster.PartNodeReports, cluster.PartImageBuilds,
	cluster.PartCertificateRequests, cluster.PartLogs, cluster.PartDrainingPods, cluster.PartBudgets, cluster.PartSettings,
}

func (a *assembly) noteGaps(o *origin) {
	missing := sets.New(optionalParts...)
	for s := range o.collected {
		missing.Delete(s.parts()...)
	}
	if a.Operator == nil {
		missing.Insert(cluster.PartOperator)
	}
	for part := range missing {
		a.NoteGap(part, cluster.GapNotCollected)
	}
	for s := range o.damaged {
		for _, part := range s.parts() {
			a.NoteGap(part, cluster.GapDamaged)
		}
	}
}
