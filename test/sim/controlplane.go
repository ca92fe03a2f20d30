package sim

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"reflect"
	"slices"

	machinev1 "github.com/openshift/api/machine/v1"
	machinev1beta1 "github.com/openshift/api/machine/v1beta1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/util/rand"
	"k8s.io/utils/ptr"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"mcremediation.io/operator/test/machines"
)

// controlPlane is the state of the stand-in for the ControlPlaneMachineSet's operator, on AWS.
type controlPlane struct {
	// provisions is true if new Machines come to run. Until then they stay Provisioning.
	provisions bool
}

// InstallControlPlane creates a set and its running Machines, as the installer does. The instances are of the
// given size whatever the Machines say, and Machine i is node master-i.
func (c *Cluster) InstallControlPlane(ctx context.Context, set *machinev1.ControlPlaneMachineSet, masters []*machinev1beta1.Machine, size string) error {
	installer := client.WithFieldOwner(c.env.Client, "cluster-bootstrap")
	if err := c.env.EnsureNamespace(ctx, machines.Namespace); err != nil {
		return err
	}
	for i, m := range masters {
		if err := installer.Create(ctx, m); err != nil {
			return err
		}
		err := errors.Join(
			patch(ctx, c, "machine-controller-manager", m, func() { m.Labels["machine.openshift.io/instance-type"] = size }),
			patchStatus(ctx, c, "machine-controller-manager", m, func() {
				m.Status.Phase, m.Status.NodeRef = new(machinev1beta1.PhaseRunning), &corev1.ObjectReference{Kind: "Node", Name: fmt.Sprintf("master-%d", i)}
			}))
		if err != nil {
			return err
		}
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	c.controlPlane = &controlPlane{}
	return installer.Create(ctx, set)
}

// Provision lets new Machines come to run, after which a rolling set deletes those that they replace.
func (c *Cluster) Provision() {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.controlPlane.provisions = true
	c.poke()
}

func (c *Cluster) syncControlPlane(ctx context.Context) error {
	if c.controlPlane == nil {
		return nil
	}
	var set machinev1.ControlPlaneMachineSet
	var list machinev1beta1.MachineList
	if err := errors.Join(c.env.Client.Get(ctx, client.ObjectKey{Namespace: machines.Namespace, Name: "cluster"}, &set), c.env.Client.List(ctx, &list)); err != nil {
		return err
	}
	slices.SortFunc(list.Items, func(a, b machinev1beta1.Machine) int {
		return cmp.Or(len(a.Name)-len(b.Name), cmp.Compare(a.Name, b.Name))
	})
	indexes := make([][]*machinev1beta1.Machine, *set.Spec.Replicas)
	for i := range list.Items {
		m := &list.Items[i]
		index := m.Name[len(m.Name)-1] - '0'
		indexes[index] = append(indexes[index], m)
		if c.controlPlane.provisions && !running(m) {
			return patchStatus(ctx, c, "machine-controller-manager", m, func() { m.Status.Phase = new(machinev1beta1.PhaseRunning) })
		}
	}
	err := patchStatus(ctx, c, "manager", &set, func() {
		set.Status.ObservedGeneration, set.Status.Replicas, set.Status.UpdatedReplicas = set.Generation, int32(len(list.Items)), 0
		for i := range list.Items {
			if m := &list.Items[i]; running(m) && upToDate(&set, m) {
				set.Status.UpdatedReplicas++
			}
		}
	})
	if err != nil || set.Spec.State != machinev1.ControlPlaneMachineSetStateActive || set.Spec.Strategy.Type == machinev1.OnDelete {
		return err
	}
	return c.roll(ctx, &set, indexes)
}

// roll works on one index at a time, and finishes one that has two Machines before it starts another.
func (c *Cluster) roll(ctx context.Context, set *machinev1.ControlPlaneMachineSet, indexes [][]*machinev1beta1.Machine) error {
	outdated := func(m *machinev1beta1.Machine) bool { return m.DeletionTimestamp != nil || !upToDate(set, m) }
	for _, index := range indexes {
		if len(index) < 2 {
			continue
		}
		old := slices.IndexFunc(index, outdated)
		good := slices.ContainsFunc(index, func(m *machinev1beta1.Machine) bool { return running(m) && !outdated(m) })
		if old >= 0 && index[old].DeletionTimestamp == nil && (good || !running(index[old])) {
			return c.env.Client.Delete(ctx, index[old])
		}
		return nil
	}
	for i, index := range indexes {
		if len(index) == 1 && outdated(index[0]) {
			return c.replace(ctx, set, i, index[0])
		}
	}
	return nil
}

func (c *Cluster) replace(ctx context.Context, set *machinev1.ControlPlaneMachineSet, index int, old *machinev1beta1.Machine) error {
	template := set.Spec.Template.OpenShiftMachineV1Beta1Machine
	spec, err := json.Marshal(wanted(set, old))
	if err != nil {
		return err
	}
	m := &machinev1beta1.Machine{ObjectMeta: metav1.ObjectMeta{
		Namespace: set.Namespace, Name: fmt.Sprintf("%s-master-%s-%d", machines.Cluster, rand.String(5), index), Labels: template.ObjectMeta.Labels,
	}}
	m.Spec.ProviderSpec.Value = &runtime.RawExtension{Raw: spec}
	if err := c.env.Client.Create(ctx, m, client.FieldOwner("manager")); err != nil {
		return err
	}
	return patchStatus(ctx, c, "machine-controller-manager", m, func() { m.Status.Phase = new(machinev1beta1.PhaseProvisioning) })
}

func running(m *machinev1beta1.Machine) bool {
	return ptr.Deref(m.Status.Phase, "") == machinev1beta1.PhaseRunning
}

func awsSpec(spec machinev1beta1.ProviderSpec) (aws machinev1beta1.AWSMachineProviderConfig) {
	_ = json.Unmarshal(spec.Value.Raw, &aws) // one that cannot be read differs from all others
	return aws
}

// wanted is the template with the Machine's failure domain put in.
func wanted(set *machinev1.ControlPlaneMachineSet, m *machinev1beta1.Machine) machinev1beta1.AWSMachineProviderConfig {
	template, own := awsSpec(set.Spec.Template.OpenShiftMachineV1Beta1Machine.Spec.ProviderSpec), awsSpec(m.Spec.ProviderSpec)
	template.Placement.AvailabilityZone, template.Subnet = own.Placement.AvailabilityZone, own.Subnet
	return template
}

func upToDate(set *machinev1.ControlPlaneMachineSet, m *machinev1beta1.Machine) bool {
	return reflect.DeepEqual(wanted(set, m), awsSpec(m.Spec.ProviderSpec))
}
