package execute

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	configv1 "github.com/openshift/api/config/v1"
	machinev1 "github.com/openshift/api/machine/v1"
	machinev1beta1 "github.com/openshift/api/machine/v1beta1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/meta"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"mcremediation.io/operator/internal/cluster"
	"mcremediation.io/operator/internal/controlplane"
	"mcremediation.io/operator/internal/diagnosis"
	"mcremediation.io/operator/internal/text"
)

// machineSet reads and changes the ControlPlaneMachineSet.
type machineSet struct{ client client.Client }

// setView is the set and all that it is compared with, just read.
type setView struct {
	set      *machinev1.ControlPlaneMachineSet
	machines []*machinev1beta1.Machine
	options  controlplane.Options
	// now is the request's snapshot with these objects in it.
	now *cluster.Snapshot
}

// read takes the set before its Machines. So the set's lock covers all that a decision rests on but them, and
// they include any that its operator had created when it wrote the set's status.
func (m machineSet) read(ctx context.Context, req Request) (*setView, error) {
	set, err := m.readSet(ctx)
	if err != nil {
		return nil, err
	}
	var list machinev1beta1.MachineList
	if err := m.client.List(ctx, &list, client.InNamespace(controlplane.Namespace), client.MatchingLabels(set.Spec.Selector.MatchLabels)); err != nil {
		return nil, err
	}
	v := &setView{set: set, now: new(*req.Snapshot)}
	for i := range list.Items {
		v.machines = append(v.machines, &list.Items[i])
	}
	if v.options.Infrastructure, err = m.readInfrastructure(ctx); err != nil {
		return nil, err
	}
	v.now.ControlPlane = controlplane.Read(set, v.machines, v.options.Infrastructure)
	v.options.IgnoreImage = !diagnosis.Drift(v.now).Image
	return v, nil
}

func (m machineSet) readSet(ctx context.Context) (*machinev1.ControlPlaneMachineSet, error) {
	var sets machinev1.ControlPlaneMachineSetList
	if err := m.client.List(ctx, &sets, client.InNamespace(controlplane.Namespace), client.MatchingFields{"metadata.name": controlplane.SetName}); err != nil {
		return nil, err
	}
	if len(sets.Items) == 0 {
		return nil, outdatedf("The ControlPlaneMachineSet has been deleted.")
	}
	return &sets.Items[0], nil
}

// readInfrastructure gives nil if there is none for us to read. The comparison then says whether it needed one.
func (m machineSet) readInfrastructure(ctx context.Context) (*configv1.Infrastructure, error) {
	var list configv1.InfrastructureList
	err := m.client.List(ctx, &list, client.MatchingFields{"metadata.name": controlplane.InfrastructureName})
	switch {
	case apierrors.IsForbidden(err), meta.IsNoMatchError(err):
		return nil, nil
	case err != nil || len(list.Items) == 0:
		return nil, err
	}
	return &list.Items[0], nil
}

func (m machineSet) write(ctx context.Context, before, after *machinev1.ControlPlaneMachineSet) error {
	return m.client.Patch(ctx, after, client.MergeFromWithOptions(before, client.MergeFromWithOptimisticLock{}))
}

// Undo gives the set its template and strategy back. The masters that differ from that template are then replaced.
func (m machineSet) Undo(ctx context.Context, req Request) error {
	v, err := m.read(ctx, req)
	if err != nil {
		return err
	}
	undone, err := controlplane.Undo(v.set)
	if err != nil {
		return failf("%v.", err)
	} else if undone == nil {
		return nil
	}
	if err := controlplane.CheckUndone(undone, v.machines, v.options); err != nil {
		return failf("Nothing was changed, since %v, and then run: oc mcr undo controlplanemachineset", err)
	}
	return m.write(ctx, v.set, undone)
}

// holdControlPlane switches the set to OnDelete.
type holdControlPlane struct{ machineSet }

func (holdControlPlane) Begun(_ context.Context, req Request) (bool, error) {
	return req.Snapshot.ControlPlane != nil && req.Snapshot.ControlPlane.Held, nil
}

func (a holdControlPlane) Apply(ctx context.Context, req Request) error {
	v, err := a.read(ctx, req)
	if err != nil || v.now.ControlPlane.Held {
		return err
	}
	if drift := diagnosis.Drift(v.now); !v.now.ControlPlane.Rolling || !drift.Origin.Unintended() || !slices.Equal(drift.Changes(), req.Changes) {
		return outdatedf("The set or its Machines have changed since the hold was planned.")
	}
	held, err := controlplane.Hold(v.set, v.machines)
	if err != nil {
		return failf("The set cannot be held: %v.", err)
	}
	return a.write(ctx, v.set, held)
}

func (holdControlPlane) Check(context.Context, Request) (Progress, error) {
	return Progress{Done: true, Message: "Switched the set to OnDelete, and saved the Machines' provider specs on it."}, nil
}

// syncControlPlaneTemplate makes a held set's template follow its Machines. It lifts the hold in a second write, once
// the set's operator agrees that they match: that shows too that it creates no more replacements under the old strategy.
type syncControlPlaneTemplate struct{ machineSet }

// Begun leaves out the write of the template, which starts nothing, so that the policy is asked again before the hold is lifted.
func (a syncControlPlaneTemplate) Begun(ctx context.Context, _ Request) (bool, error) {
	set, err := a.readSet(ctx)
	return err == nil && controlplane.RecordOf(set).State == controlplane.StateSynced, err
}

func (a syncControlPlaneTemplate) Apply(ctx context.Context, req Request) error {
	v, err := a.read(ctx, req)
	if err != nil || controlplane.RecordOf(v.set).State == controlplane.StateSynced {
		return err
	}
	switch obstacles := diagnosis.SyncObstacles(v.now); {
	case !v.now.ControlPlane.Held || !slices.Equal(diagnosis.SyncChanges(v.now), req.Changes):
		return outdatedf("The set or its Machines have changed since the sync was planned.")
	case len(obstacles) > 0:
		return outdatedf("The set stays held: %s.", text.List(obstacles))
	case len(diagnosis.Drift(v.now).Differences) > 0:
		return cmp.Or(a.follow(ctx, v), ErrNotYet)
	case v.now.ControlPlane.Verdict != cluster.VerdictUpdated:
		return ErrNotYet
	}
	lifted, err := controlplane.Lift(v.set)
	if err != nil {
		return failf("The set stays held: %v.", err)
	}
	return a.write(ctx, v.set, lifted)
}

func (a syncControlPlaneTemplate) follow(ctx context.Context, v *setView) error {
	following, err := controlplane.Follow(v.set, v.machines, v.options)
	if err != nil {
		return failf("The set stays held: %v.", err)
	}
	return a.write(ctx, v.set, following)
}

func (syncControlPlaneTemplate) Check(_ context.Context, req Request) (Progress, error) {
	return Progress{Done: true, Message: fmt.Sprintf("Changed %s of the template, and gave the set its strategy back.", text.Count(len(req.Changes), "field"))}, nil
}
