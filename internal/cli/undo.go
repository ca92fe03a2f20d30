package cli

import (
	"context"
	"errors"
	"fmt"
	"strconv"
	"strings"
	"time"

	"github.com/spf13/cobra"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"mcremediation.io/operator/api/v1alpha1"
	"mcremediation.io/operator/internal/action"
	"mcremediation.io/operator/internal/cluster"
	"mcremediation.io/operator/internal/repair/execute"
	"mcremediation.io/operator/internal/repair/lease"
	"mcremediation.io/operator/internal/text/terminal"
)

func newUndoCommand(a *app) *cobra.Command {
	var confirm confirmation
	cmd := &cobra.Command{
		Use:   "undo (REPAIR | machineconfig/NAME | controlplanemachineset)",
		Short: "Reverse a quarantine, a hold or a template sync",
		Long: `Reverse a quarantine, a hold or a template sync.

Given a repair, it asks the operator to. Given the object that was changed, it does so itself,
with your credentials, and needs no operator.`,
		Example:           "  oc mcr undo pool-worker-1\n  oc mcr undo machineconfig/10-crio-default-env",
		ValidArgsFunction: a.completeRepairs(func(r *v1alpha1.MCRepair) bool { return undoableStep(r) != nil }),
		RunE: func(cmd *cobra.Command, args []string) error {
			if len(args) != 1 {
				return usageErrorf("name one repair or object")
			}
			api, err := a.client()
			if err != nil {
				return err
			}
			switch kind, name, _ := strings.Cut(args[0], "/"); strings.TrimSuffix(strings.ToLower(kind), "s") {
			case "machineconfig", "mc":
				return a.undoDirectly(cmd.Context(), api, quarantinedConfig(name), confirm)
			case "controlplanemachineset", "cpm":
				return a.undoDirectly(cmd.Context(), api, changedMachineSet, confirm)
			}
			return a.undoRepair(cmd.Context(), api, args[0], confirm)
		},
	}
	confirm.addFlag(cmd)
	return cmd
}

func undoableStep(r *v1alpha1.MCRepair) *v1alpha1.Step {
	for i, step := range r.Status.Steps {
		if action.Undoable(step) && r.Status.UndoneAt == nil {
			return &r.Status.Steps[i].Step
		}
	}
	return nil
}

func (a *app) confirmUndo(ctx context.Context, step v1alpha1.Step, confirm confirmation) error {
	a.warn(action.Of(step.Action).UndoWarning(step))
	return confirm.ask(ctx, a, "Undo it?")
}

func (a *app) undoRepair(ctx context.Context, api client.Client, name string, confirm confirmation) error {
	all, err := listRepairs(ctx, api)
	if errors.Is(err, errNotInstalled) {
		return errors.New("the operator is not installed: name the object instead, as oc mcr status shows it")
	} else if err != nil {
		return err
	}
	r, err := repairNamed(all, name)
	if err != nil {
		return err
	}
	step := undoableStep(r)
	if step == nil {
		return fmt.Errorf("%s has no quarantine, hold or sync to undo", r.Name)
	}
	if err := a.confirmUndo(ctx, *step, confirm); err != nil {
		return err
	}
	// The operator tries a failed undo again only when the spec has changed.
	for _, undo := range []bool{false, true} {
		before := r.DeepCopy()
		r.Spec.Undo = undo
		if err := api.Patch(ctx, r, client.MergeFrom(before)); err != nil {
			return err
		}
	}
	fmt.Fprintf(a.Out, "mcrepair/%s will be undone by the operator; oc mcr status shows when it has been\n", r.Name)
	return nil
}

// changedObject is an object that carries all that is needed to reverse a step.
type changedObject struct {
	name string
	step v1alpha1.Step
	// hasRecord reports whether there is anything to reverse, and noRecord says that there is not.
	hasRecord func(*cluster.Snapshot) bool
	noRecord  string
}

func quarantinedConfig(name string) changedObject {
	return changedObject{
		name: "machineconfig/" + name, step: v1alpha1.Step{Action: v1alpha1.ActionQuarantineConfig, Config: name},
		hasRecord: func(s *cluster.Snapshot) bool {
			return s.Configs[name] != nil && len(s.Configs[name].QuarantinedLabels) > 0
		},
		noRecord: "machineconfig/" + name + " is not in quarantine",
	}
}

var changedMachineSet = changedObject{
	name: "controlplanemachineset/cluster", step: v1alpha1.Step{Action: v1alpha1.ActionHoldControlPlane},
	hasRecord: func(s *cluster.Snapshot) bool { return s.ControlPlane != nil && s.ControlPlane.Undoable },
	noRecord:  "the ControlPlaneMachineSet has no hold or sync to undo",
}

func (a *app) undoDirectly(ctx context.Context, api client.Client, object changedObject, confirm confirmation) error {
	snapshot, err := a.liveSnapshot(ctx)
	if err != nil {
		return err
	}
	if !object.hasRecord(snapshot) {
		return errors.New(object.noRecord)
	}
	if err := a.confirmUndo(ctx, object.step, confirm); err != nil {
		return err
	}
	if err := (lease.Keeper{Client: api}).CheckTurn(ctx, time.Now()); errors.Is(err, lease.ErrHeld) {
		return errors.New("somebody is running oc mcr repair, so nothing was changed: try again once that has ended")
	} else if err != nil && !apierrors.IsForbidden(err) { // an undo needs no right to Leases
		return err
	}
	undoer := execute.NewSet(api, execute.Agents{})[object.step.Action].(execute.Undoer)
	if err := undoer.Undo(ctx, execute.Request{Step: object.step, ID: strconv.FormatInt(snapshot.Now.Unix(), 10), Snapshot: snapshot}); err != nil {
		return err
	}
	fmt.Fprintln(a.Out, terminal.Printable(object.name), "undone")
	return nil
}
