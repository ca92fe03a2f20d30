package cli

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"

	"github.com/spf13/cobra"
	utilruntime "k8s.io/apimachinery/pkg/util/runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"mcremediation.io/operator/api/v1alpha1"
	"mcremediation.io/operator/internal/fault"
	"mcremediation.io/operator/internal/repair/policy"
	"mcremediation.io/operator/internal/report"
	"mcremediation.io/operator/internal/text"
	"mcremediation.io/operator/internal/text/terminal"
)

// choice is something that a person can say about repairs, through their spec.
type choice struct {
	verb, past, short string
	// fits says why the choice makes no sense for a repair. It is empty if it does.
	fits func(*v1alpha1.MCRepair) string
	set  func(*v1alpha1.MCRepair)
	// starts is true if the choice is meant to let a repair go ahead.
	starts bool
}

func hasOpenPlan(r *v1alpha1.MCRepair) string {
	switch {
	case r.Status.Phase.Finished():
		return "it has finished"
	case r.Status.PlanID == "":
		return "it has no plan"
	}
	return ""
}

func approve(r *v1alpha1.MCRepair) { r.Spec.ApprovedPlan, r.Spec.RejectedPlan = r.Status.PlanID, "" }

func newApproveCommand(a *app) *cobra.Command {
	var now bool
	cmd := newChoiceCommand(a, choice{
		verb: "approve", past: "approved", starts: true, short: "Approve the plans of repairs",
		fits: func(r *v1alpha1.MCRepair) string {
			switch {
			case r.Status.Reason == v1alpha1.ReasonActionNotAllowed:
				return "the policy does not allow its plan"
			case policy.Observed(r.Status.Reason):
				return "its pool is only observed, and an approval does not outlast that"
			case r.Status.Phase.InProgress():
				return "it is already in progress"
			}
			return hasOpenPlan(r)
		},
		set: func(r *v1alpha1.MCRepair) {
			approve(r)
			r.Spec.SkipMaintenanceWindow = now
		},
	})
	cmd.Flags().BoolVar(&now, "now", false, "Do not wait for a maintenance window")
	return cmd
}

func newRejectCommand(a *app) *cobra.Command {
	return newChoiceCommand(a, choice{
		verb: "reject", past: "rejected", short: "Keep the plans of repairs from starting, or stop them as far as they can be stopped", fits: hasOpenPlan,
		set: func(r *v1alpha1.MCRepair) { r.Spec.ApprovedPlan, r.Spec.RejectedPlan = "", r.Status.PlanID },
	})
}

func newRetryCommand(a *app) *cobra.Command {
	return newChoiceCommand(a, choice{
		verb: "retry", past: "will be retried", starts: true, short: "Approve repairs that are out of attempts, whose change was undone before, or whose node was rebooted in vain",
		fits: func(r *v1alpha1.MCRepair) string {
			if r.Status.Phase.Finished() {
				return "it has finished, and the operator opens a new repair while the subject is stuck"
			}
			if !slices.Contains([]v1alpha1.Reason{v1alpha1.ReasonAttemptsExhausted, v1alpha1.ReasonReverted, v1alpha1.ReasonAlreadyRebooted}, r.Status.Reason) {
				return "it is not out of attempts"
			}
			return hasOpenPlan(r)
		},
		set: func(r *v1alpha1.MCRepair) {
			approve(r)
			r.Spec.Retry = true
		},
	})
}

func newChoiceCommand(a *app, c choice) *cobra.Command {
	var (
		picked  selection
		confirm confirmation
	)
	cmd := &cobra.Command{
		Use:               c.verb + " ((REPAIR | node/NAME | pool/NAME)... | --pool POOL | --cause CAUSE)",
		Short:             c.short,
		Example:           fmt.Sprintf("  oc mcr %[1]s worker-1\n  oc mcr %[1]s node-worker-1-1\n  oc mcr %[1]s --pool worker --cause FileDrift", c.verb),
		ValidArgsFunction: a.completeRepairs(func(r *v1alpha1.MCRepair) bool { return c.fits(r) == "" }),
		RunE: func(cmd *cobra.Command, args []string) error {
			if picked.names = joinKind(args); (len(args) > 0) == (picked.pool+picked.cause != "") {
				return usageErrorf("name the repairs, nodes or pools, or give --pool or --cause")
			}
			return a.choose(cmd.Context(), c, picked, confirm)
		},
	}
	cmd.Flags().StringVar(&picked.pool, "pool", "", "All the repairs of this pool")
	cmd.Flags().StringVar(&picked.cause, "cause", "", "All the repairs of this cause")
	causes := fault.CauseNames()
	utilruntime.Must(cmd.RegisterFlagCompletionFunc("cause", cobra.FixedCompletions(causes, cobra.ShellCompDirectiveNoFileComp)))
	confirm.addFlag(cmd)
	return cmd
}

func (a *app) choose(ctx context.Context, c choice, picked selection, confirm confirmation) error {
	api, err := a.client()
	if err != nil {
		return err
	}
	all, err := listRepairs(ctx, api)
	if err != nil {
		return err
	}
	repairs, err := picked.from(all, c, sync.OnceValue(func() roster { return readRoster(ctx, api, all) }))
	if err != nil {
		return err
	}
	for _, r := range repairs {
		fmt.Fprintln(a.Out, a.describePlan(r.Name, &r.Status.Finding, r.Status.Plan, r.Status.Circumstances, r.Status.Message))
	}
	operator := findOperator(ctx, api)
	a.warnOfStopped(operator)
	if c.starts {
		a.warnOfPolicies(ctx, api, repairs)
	}
	if err := confirm.ask(ctx, a, fmt.Sprintf("%s %s?", strings.ToUpper(c.verb[:1])+c.verb[1:], text.Count(len(repairs), "plan"))); err != nil {
		return err
	}
	var errs []error
	var changed []*v1alpha1.MCRepair
	for _, shown := range repairs {
		if r, err := c.record(ctx, api, shown); err != nil {
			errs = append(errs, err)
		} else {
			changed = append(changed, r)
			fmt.Fprintf(a.Out, "mcrepair/%s %s\n", shown.Name, c.past)
		}
	}
	if answered := a.awaitAnswers(ctx, api, operator, changed); c.starts {
		a.showWaits(answered)
	}
	return errors.Join(errs...)
}

// record gives the spec the ID of the plan that was shown, so a plan that has changed since is not approved.
// A rejection holds for such a plan too, unless that is for another cause.
func (c choice) record(ctx context.Context, api client.Client, shown *v1alpha1.MCRepair) (*v1alpha1.MCRepair, error) {
	r, base := shown.DeepCopy(), shown.DeepCopy()
	c.set(r)
	base.Spec.ApprovedPlan = "unknown" // so that the patch replaces one that was given meanwhile
	if err := api.Patch(ctx, r, client.MergeFrom(base)); err != nil {
		return nil, fmt.Errorf("%s: %w", r.Name, err)
	}
	stands := r.Spec.RejectedPlan == shown.Status.PlanID && r.Status.Finding.Cause == shown.Status.Finding.Cause
	if r.Status.PlanID != shown.Status.PlanID && !stands {
		return nil, fmt.Errorf("the plan of %s has changed since it was shown: run this again", r.Name)
	}
	return r, nil
}

func (a *app) describePlan(title string, f *v1alpha1.Finding, plan *v1alpha1.Plan, circumstances []v1alpha1.Circumstance, state string) string {
	var out strings.Builder
	fmt.Fprintf(&out, "%s  %s\n", a.style.Bad(terminal.Printable(string(f.Cause))), a.style.Bold(terminal.Printable(title)))
	report.Field(&out, "Why", f.Summary)
	report.Evidence(&out, f)
	if plan != nil {
		report.Field(&out, "Plan", plan.Description)
	}
	if note := policy.Describe(circumstances); !strings.Contains(state, note) {
		report.Field(&out, "Note", note)
	}
	report.Field(&out, "Now", state)
	return out.String()
}
