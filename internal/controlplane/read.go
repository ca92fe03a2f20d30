// Package controlplane compares a ControlPlaneMachineSet with its Machines, as the set's own operator does.
package controlplane

import (
	"slices"

	machinev1 "github.com/openshift/api/machine/v1"
	machinev1beta1 "github.com/openshift/api/machine/v1beta1"
	"k8s.io/utils/ptr"

	"mcremediation.io/operator/internal/cluster"
	"mcremediation.io/operator/internal/mco"
)

// Where the one ControlPlaneMachineSet and its Machines live.
const (
	Namespace = "openshift-machine-api"
	SetName   = "cluster"
)

const (
	instanceTypeLabel = "machine.openshift.io/instance-type"
	maxText           = 600
)

// Read digests a set and its Machines, which need their managedFields. Machines that the set does not
// select are ignored. A nil set gives nil.
func Read(set *machinev1.ControlPlaneMachineSet, machines []*machinev1beta1.Machine) *cluster.ControlPlane {
	if set == nil {
		return nil
	}
	active := set.Spec.State == machinev1.ControlPlaneMachineSetStateActive && set.DeletionTimestamp == nil
	digest := &cluster.ControlPlane{
		Rolling:      active && set.Spec.Strategy.Type != machinev1.OnDelete,
		Held:         IsHeld(set),
		Undoable:     RecordOf(set).State == StateHeld || RecordOf(set).State == StateSynced,
		HoldReverted: RecordOf(set).State == StateHeld && !IsHeld(set),
		Owner:        mco.Sanitize(mco.OwnerOf(withoutItsOperator(set)), maxText),
		Verdict:      verdictOf(set),
	}
	c, err := Compare(set, machines, Options{})
	switch {
	case err != nil:
		digest.Unreadable = mco.Sanitize(err.Error(), maxText)
		return digest
	case len(c.masters) == 0:
		digest.Unreadable = "none of its Machines is there"
		return digest
	}
	digest.Unsupported = c.unsupported()
	for _, m := range c.masters {
		digest.Masters = append(digest.Masters, m.digest())
	}
	digest.Drift = c.drift()
	c.options.IgnoreImage = true
	digest.DriftBesideImage = c.drift()
	return digest
}

// withoutItsOperator hides the field managers that belong with every set, and that undo nobody's edit.
func withoutItsOperator(set *machinev1.ControlPlaneMachineSet) *machinev1.ControlPlaneMachineSet {
	shallow := *set
	shallow.ManagedFields = nil
	for _, entry := range set.ManagedFields {
		if !slices.Contains([]string{"manager", "control-plane-machine-set-operator", "machine-config-controller"}, entry.Manager) {
			shallow.ManagedFields = append(shallow.ManagedFields, entry)
		}
	}
	return &shallow
}

func verdictOf(set *machinev1.ControlPlaneMachineSet) cluster.Verdict {
	switch {
	case set.Status.ObservedGeneration == 0:
		return cluster.VerdictNone
	case set.Status.ObservedGeneration != set.Generation:
		return cluster.VerdictStale
	case int(set.Status.UpdatedReplicas) >= replicas(set):
		return cluster.VerdictUpdated
	}
	return cluster.VerdictOutdated
}

func (c *Comparison) unsupported() string {
	if !c.Template.platform.known() {
		return "a provider spec of kind " + printable(c.Template.Kind) + " is not supported"
	}
	for _, m := range c.masters {
		if api := m.Spec.AuthoritativeAPI; api != "" && api != machinev1beta1.MachineAuthorityMachineAPI {
			return m.Name + " is managed through Cluster API"
		}
	}
	return ""
}

func (m master) digest() cluster.Master {
	digest := cluster.Master{
		Name: m.Name, Phase: mco.Sanitize(ptr.Deref(m.Status.Phase, ""), maxText), Replaces: m.replaces, Deleting: m.DeletionTimestamp != nil,
	}
	if size := m.spec.platform.size; m.spec.Fields[size] != "" {
		digest.Size = m.spec.Fields.Show(size)
	}
	if m.Status.NodeRef != nil {
		digest.Node = m.Status.NodeRef.Name
	}
	return digest
}

func (c *Comparison) drift() cluster.Drift {
	drift := cluster.Drift{Image: !c.options.IgnoreImage, Differences: c.Differences()}
	drift.Origin, drift.Obstacles = c.origin(drift.Differences), c.Obstacles()
	return drift
}

// Obstacles say why the Machines show that the template must not be made to follow them.
func (c *Comparison) Obstacles() []string {
	var obstacles []string
	if len(c.originals) != replicas(c.set) {
		obstacles = append(obstacles, "the set does not have one Machine for each replica")
	}
	for _, difference := range c.Differences() {
		if !c.Syncable(difference.Field) {
			obstacles = append(obstacles, "a master is outside the set's failure domains, and zones and subnets are never synced")
			break
		}
	}
	if _, err := c.Sync(); err != nil {
		obstacles = append(obstacles, mco.Sanitize(err.Error(), maxText))
	}
	for _, m := range c.originals {
		size, actual := m.spec.Fields[m.spec.platform.size], m.Labels[instanceTypeLabel]
		if m.spec.platform.sizeObserved && actual != "" && actual != size {
			return append(obstacles, cluster.NeverResized(m.Name, printable(size), actual))
		}
	}
	return obstacles
}
