package execute

import (
	"context"
	"fmt"
	"slices"

	machinev1 "github.com/openshift/api/machine/v1"
	machinev1beta1 "github.com/openshift/api/machine/v1beta1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"mcremediation.io/operator/internal/controlplane"
	"mcremediation.io/operator/internal/diagnosis"
	"mcremediation.io/operator/internal/text"
)

// machineSet reads and changes the ControlPlaneMachineSet.
type machineSet struct{ client client.Client }

// read takes the set before its Machines, so that the set's lock covers all that a decision rests on but them.
func (m machineSet) read(ctx context.Context) (*machinev1.ControlPlaneMachineSet, []*machinev1beta1.Machine, error) {
	var sets machinev1.ControlPlaneMachineSetList
	if err := m.client.List(ctx, &sets, client.InNamespace(controlplane.Namespace), client.MatchingFields{"metadata.name": controlplane.SetName}); err != nil {
		return nil, nil, err
	}
	if len(sets.Items) == 0 {
		return nil, nil, outdatedf("The ControlPlaneMachineSet has been deleted.")
	}
	var list machinev1beta1.MachineList
	set := &sets.Items[0]
	if err := m.client.List(ctx, &list, client.InNamespace(controlplane.Namespace), client.MatchingLabels(set.Spec.Selector.MatchLabels)); err != nil {
		return nil, nil, err
	}
	machines := make([]*machinev1beta1.Machine, len(list.Items))
	for i := range list.Items {
		machines[i] = &list.Items[i]
	}
	return set, machines, nil
}

func (m machineSet) write(ctx context.Context, before, after *machinev1.ControlPlaneMachineSet) error {
	return m.client.Patch(ctx, after, client.MergeFromWithOptions(before, client.MergeFromWithOptimisticLock{}))
}

// Undo gives the set its template and strategy back. The masters are then replaced.
func (m machineSet) Undo(ctx context.Context, _ Request) error {
	set, machines, err := m.read(ctx)
	if err != nil {
		return err
	}
	undone, err := controlplane.Undo(set)
	switch {
	case err != nil:
		return failf("%v.", err)
	case undone == nil:
		return nil
	case slices.ContainsFunc(machines, func(machine *machinev1beta1.Machine) bool { return machine.DeletionTimestamp != nil }):
		return failf("A master is being deleted, and a rolling set could then delete its replacement too. Undo it with oc mcr undo controlplanemachineset once that is over.")
	}
	return m.write(ctx, set, undone)
}

// holdControlPlane switches the set to OnDelete.
type holdControlPlane struct{ machineSet }

func (holdControlPlane) Begun(_ context.Context, req Request) (bool, error) {
	return req.Snapshot.ControlPlane != nil && req.Snapshot.ControlPlane.Held, nil
}

func (a holdControlPlane) Apply(ctx context.Context, req Request) error {
	set, machines, err := a.read(ctx)
	if err != nil || controlplane.IsHeld(set) {
		return err
	}
	now := *req.Snapshot
	now.ControlPlane = controlplane.Read(set, machines)
	if drift := diagnosis.Drift(&now); !now.ControlPlane.Rolling || !drift.Origin.Unintended() || !slices.Equal(drift.Changes(), req.Changes) {
		return outdatedf("The set or its Machines have changed since the hold was planned.")
	}
	held, err := controlplane.Hold(set, machines)
	if err != nil {
		return failf("The set cannot be held: %v.", err)
	}
	return a.write(ctx, set, held)
}

func (holdControlPlane) Check(context.Context, Request) (Progress, error) {
	return Progress{Done: true, Message: "Switched the set to OnDelete, and saved the Machines' provider specs on it."}, nil
}

// syncControlPlaneTemplate makes a held set's template follow its Machines, and lifts the hold in the same write.
type syncControlPlaneTemplate struct{ machineSet }

func (a syncControlPlaneTemplate) Begun(ctx context.Context, _ Request) (bool, error) {
	set, _, err := a.read(ctx)
	return err == nil && controlplane.RecordOf(set).State == controlplane.StateSynced, err
}

func (a syncControlPlaneTemplate) Apply(ctx context.Context, req Request) error {
	set, machines, err := a.read(ctx)
	if err != nil || controlplane.RecordOf(set).State == controlplane.StateSynced {
		return err
	}
	now := *req.Snapshot
	now.ControlPlane = controlplane.Read(set, machines)
	drift := diagnosis.Drift(&now)
	if !now.ControlPlane.Held || !slices.Equal(drift.Changes(), req.Changes) {
		return outdatedf("The set or its Machines have changed since the sync was planned.")
	}
	if obstacles := diagnosis.SyncObstacles(&now); len(obstacles) > 0 {
		return outdatedf("The set stays held: %s.", text.List(obstacles))
	}
	synced, err := controlplane.Synced(set, machines, controlplane.Options{IgnoreImage: !drift.Image})
	if err != nil {
		return failf("The set stays held: %v.", err)
	}
	return a.write(ctx, set, synced)
}

func (syncControlPlaneTemplate) Check(_ context.Context, req Request) (Progress, error) {
	return Progress{Done: true, Message: fmt.Sprintf("Changed %s of the template, and gave the set its strategy back.", text.Count(len(req.Changes), "field"))}, nil
}
