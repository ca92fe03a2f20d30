package dump

import (
	"slices"

	mcfgv1 "github.com/openshift/api/machineconfiguration/v1"
	"k8s.io/apimachinery/pkg/util/sets"

	"mcremediation.io/operator/internal/cluster"
	"mcremediation.io/operator/internal/mco"
)

// needs says which of the files that were put off have to be read. A cluster keeps every
// config that it has ever rendered, and a diagnosis looks at few of them.
type needs struct {
	// renders are wanted by name, and histories are the pools of which every render is.
	renders, histories sets.Set[string]
	draining           bool
	// trouble is true unless the MCO is at rest.
	trouble bool
}

func needsOf(s *cluster.Snapshot) needs {
	members := mco.Assign(s)
	w := needs{renders: sets.New[string](), histories: sets.New[string]()}
	w.trouble = s.Operator != nil && (s.Operator.Degraded.True || s.Operator.Unavailable.True)
	for _, pool := range s.Pools {
		w.renders.Insert(pool.Target.Name, pool.Completed.Name)
		if len(members.Nodes(pool.Name)) == 0 && len(s.Nodes) > 0 {
			w.histories.Insert(pool.Name)
		}
		w.trouble = w.trouble || pool.Target.Name != pool.Completed.Name || pool.Conditions[string(mcfgv1.MachineConfigPoolDegraded)].True
	}
	for _, n := range s.Nodes {
		w.addNode(n, members.PoolOf(n.Name))
	}
	return w
}

func (w *needs) addNode(n *cluster.Node, pool *cluster.Pool) {
	w.renders.Insert(n.CurrentConfig, n.DesiredConfig, mco.DrainedFor(n))
	w.draining = w.draining || mco.Draining(n)
	w.trouble = w.trouble || n.Failed() || !n.Serving() || pool != nil && !n.DoneOn(pool.Target.Name)
	if !n.Failed() {
		return
	}
	reason := mco.ParseReason(n.Reason)
	w.renders.Insert(reason.Config)
	if pool != nil && !reason.Kind.Validation() {
		w.histories.Insert(pool.Name)
	}
}

func (w *needs) file(at place) bool {
	switch {
	case at.render != "":
		return w.renders.Has(at.render) || slices.ContainsFunc(w.histories.UnsortedList(), func(pool string) bool { return mco.RenderedFor(pool, at.render) })
	case at.kind == kindPod && (at.namespace == mco.Namespace || at.namespace == mco.EtcdNamespace || at.namespace == ""):
		return w.trouble || w.draining
	}
	return w.draining
}
