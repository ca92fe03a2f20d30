package sim

import (
	"cmp"
	"slices"

	machinev1 "github.com/openshift/api/machine/v1"
	machinev1beta1 "github.com/openshift/api/machine/v1beta1"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/utils/ptr"
)

// replica is a Machine as the control-plane operator sees it.
type replica struct {
	*machinev1beta1.Machine
	matches bool
}

// ready goes by the phase alone, since a replacement gets no node here. A Machine stays ready while it is being deleted.
func (r replica) ready() bool {
	return ptr.Deref(r.Status.Phase, "") == machinev1beta1.PhaseRunning
}

func (r replica) deleting() bool { return r.DeletionTimestamp != nil }
func (r replica) outdated() bool { return !r.matches || r.deleting() }
func (r replica) updated() bool  { return r.matches && r.ready() }

// setIndex is one of a set's indexes.
type setIndex struct {
	wanted machinev1beta1.ProviderSpec
	// replicas are its Machines, the oldest first.
	replicas []replica
}

func indexesOf(set *machinev1.ControlPlaneMachineSet, template setTemplate, all []machinev1beta1.Machine) []setIndex {
	// Timestamps are in whole seconds, and an original has the shortest name.
	slices.SortFunc(all, func(a, b machinev1beta1.Machine) int {
		return cmp.Or(a.CreationTimestamp.Compare(b.CreationTimestamp.Time), len(a.Name)-len(b.Name), cmp.Compare(a.Name, b.Name))
	})
	indexes := make([]setIndex, *set.Spec.Replicas)
	for i := range indexes {
		index := &indexes[i]
		var newest *machinev1beta1.Machine
		for k := range all {
			if m := &all[k]; int(m.Name[len(m.Name)-1]-'0') == i {
				newest, index.replicas = m, append(index.replicas, replica{Machine: m})
			}
		}
		index.wanted = template.wanted(i, newest)
		for k, r := range index.replicas {
			index.replicas[k].matches = template.matches(index.wanted, r.Spec.ProviderSpec)
		}
	}
	return indexes
}

func (x setIndex) where(test func(replica) bool) []replica {
	return slices.DeleteFunc(slices.Clone(x.replicas), func(r replica) bool { return !test(r) })
}

// surplus returns the Machine that a rolling set deletes from the index, or nil.
func (x setIndex) surplus() *replica {
	updated, outdated := x.where(replica.updated), x.where(replica.outdated)
	broken := x.where(func(r replica) bool { return r.outdated() && !r.ready() })
	switch {
	case len(x.replicas) < 2:
	case len(updated) > 1:
		return &updated[0]
	case len(broken) > 0:
		return &broken[0]
	case len(outdated) > 0 && len(updated) > 0:
		// The real operator takes any of them, so take one that is not being deleted yet.
		return &outdated[max(slices.IndexFunc(outdated, func(r replica) bool { return !r.deleting() }), 0)]
	}
	return nil
}

// needsMachine reports whether the set creates a Machine in the index. A rolling one does only while it has none to spare.
func (x setIndex) needsMachine(strategy machinev1.ControlPlaneMachineSetStrategyType) bool {
	if strategy == machinev1.OnDelete {
		return len(x.replicas) == 0 || len(x.replicas) == 1 && x.replicas[0].deleting()
	}
	return len(x.where(replica.outdated)) == len(x.replicas)
}

// degradation returns why the operator stands still, or "".
func (x setIndex) degradation(strategy machinev1.ControlPlaneMachineSetStrategyType) string {
	failed := x.where(func(r replica) bool { return !r.outdated() && !r.ready() && r.Status.ErrorMessage != nil })
	switch {
	case strategy == machinev1.OnDelete && len(x.where(replica.updated)) > 1:
		return "ExcessUpdatedReplicas"
	case len(failed) > 0 && len(x.where(replica.outdated)) > 0:
		return "FailedReplacement"
	}
	return ""
}

// observe writes what the indexes show into the set's status.
func observe(set *machinev1.ControlPlaneMachineSet, indexes []setIndex) {
	status, reason := &set.Status, ""
	status.ObservedGeneration, status.Replicas, status.ReadyReplicas, status.UpdatedReplicas = set.Generation, 0, 0, 0
	for _, index := range indexes {
		status.Replicas += int32(len(index.replicas))
		status.ReadyReplicas += int32(len(index.where(replica.ready)))
		status.UpdatedReplicas += int32(len(index.where(replica.updated)))
		reason = cmp.Or(reason, index.degradation(set.Spec.Strategy.Type))
	}
	degraded := metav1.Condition{Type: setDegraded, Status: metav1.ConditionTrue, Reason: reason}
	if reason == "" {
		degraded.Status, degraded.Reason = metav1.ConditionFalse, "AsExpected"
	}
	meta.SetStatusCondition(&status.Conditions, degraded)
}
