package cli

import (
	"context"
	"errors"
	"fmt"
	"strconv"
	"strings"

	"github.com/spf13/cobra"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"mcremediation.io/operator/api/v1alpha1"
	"mcremediation.io/operator/internal/action"
	"mcremediation.io/operator/internal/cli/terminal"
	"mcremediation.io/operator/internal/repair/execute"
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
				return a.undoDirectly(cmd.Context(), api, v1alpha1.Step{Action: v1alpha1.ActionQuarantineConfig, Config: name}, confirm)
			case "controlplanemachineset", "cpm":
				return a.undoDirectly(cmd.Context(), api, v1alpha1.Step{Action: v1alpha1.ActionHoldControlPlane}, confirm)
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

func (a *app) undoDirectly(ctx context.Context, api client.Client, step v1alpha1.Step, confirm confirmation) error {
	snapshot, err := a.liveSnapshot(ctx)
	if err != nil {
		return err
	}
	object := "controlplanemachineset/cluster"
	if config := snapshot.Configs[step.Config]; step.Action == v1alpha1.ActionQuarantineConfig {
		if object = "machineconfig/" + step.Config; config == nil || len(config.QuarantinedLabels) == 0 {
			return fmt.Errorf("%s is not in quarantine", object)
		}
	} else if set := snapshot.ControlPlane; set == nil || !set.Undoable {
		return errors.New("the ControlPlaneMachineSet has no hold or sync to undo")
	}
	if err := a.confirmUndo(ctx, step, confirm); err != nil {
		return err
	}
	undoer := execute.NewSet(api, execute.Agents{})[step.Action].(execute.Undoer)
	if err := undoer.Undo(ctx, execute.Request{Step: step, ID: strconv.FormatInt(snapshot.Now.Unix(), 10), Snapshot: snapshot}); err != nil {
		return err
	}
	fmt.Fprintln(a.Out, terminal.Printable(object), "undone")
	return nil
}
