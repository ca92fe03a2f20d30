package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"text/tabwriter"
	"time"

	"github.com/spf13/cobra"
	"k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/apimachinery/pkg/util/duration"

	"mcremediation.io/operator/api/v1alpha1"
	"mcremediation.io/operator/internal/text"
	"mcremediation.io/operator/internal/text/terminal"
)

// statusOutput is what status prints with -o.
type statusOutput struct {
	// Installed is false if the cluster does not have our CRDs.
	Installed  bool                     `json:"installed"`
	Policies   []v1alpha1.MCRemediation `json:"policies"`
	Repairs    []v1alpha1.MCRepair      `json:"repairs"`
	LeftBehind []leftover               `json:"leftBehind"`
}

func newStatusCommand(a *app) *cobra.Command {
	var output format
	cmd := &cobra.Command{
		Use:   "status",
		Short: "Show the policies, the repairs, and what has been left on the cluster",
		Long:  "Show the policies, the repairs, and what has been left on the cluster, even after an uninstall.\nIt exits with 1 while any repair is open.",
		Args:  noArguments,
		RunE: func(cmd *cobra.Command, _ []string) error {
			status, err := a.readStatus(cmd.Context())
			if err == nil {
				err = output.print(a.Out, status, func() string { return a.describeStatus(status) })
			}
			if err == nil && slices.ContainsFunc(status.Repairs, isOpen) {
				return errFindings
			}
			return err
		},
	}
	output.addFlag(cmd)
	return cmd
}

func isOpen(r v1alpha1.MCRepair) bool { return !r.Status.Phase.Finished() }

func (a *app) readStatus(ctx context.Context) (*statusOutput, error) {
	api, err := a.client()
	if err != nil {
		return nil, err
	}
	repairs, err := listRepairs(ctx, api)
	status := &statusOutput{Installed: err == nil, Repairs: append([]v1alpha1.MCRepair{}, repairs...)}
	if err != nil && !errors.Is(err, errNotInstalled) {
		return nil, err
	}
	var policies v1alpha1.MCRemediationList
	if err := api.List(ctx, &policies); err != nil && !meta.IsNoMatchError(err) {
		return nil, err
	}
	status.Policies = append([]v1alpha1.MCRemediation{}, policies.Items...)
	slices.SortStableFunc(status.Repairs, func(a, b v1alpha1.MCRepair) int { return b.CreationTimestamp.Compare(a.CreationTimestamp.Time) })
	status.LeftBehind, err = a.findLeftovers(ctx, api)
	return status, err
}

func (a *app) describeStatus(status *statusOutput) string {
	const recent = 10
	var policies, open, finished, left []string
	for i := range status.Policies {
		p := &status.Policies[i]
		policies = append(policies, fmt.Sprintf("%s\t%s\t%d\t%s", p.Name, p.Spec.Mode, p.Status.Findings, policyState(p)))
	}
	for _, r := range status.Repairs {
		row := fmt.Sprintf("%s\t%s\t%s\t%s\t%s", r.Name, r.Status.Finding.Cause, r.Status.Phase, duration.HumanDuration(time.Since(r.CreationTimestamp.Time)), r.Status.Message)
		if isOpen(r) {
			open = append(open, row)
		} else if len(finished) < recent {
			finished = append(finished, row)
		}
	}
	for _, l := range status.LeftBehind {
		left = append(left, l.Object+"\t"+l.Advice)
	}
	const repairColumns = "NAME\tCAUSE\tPHASE\tAGE\tMESSAGE"
	sections := []string{"The operator is not installed.\n"}
	if status.Installed {
		sections = []string{
			a.table("Policies", "NAME\tMODE\tFINDINGS\tSTATE", policies),
			a.table("Open repairs", repairColumns, open),
			a.table("Latest finished repairs", repairColumns, finished),
		}
	}
	return strings.Join(append(sections, a.table("Left on the cluster", "OBJECT\tWHAT TO DO", left)), "\n")
}

func policyState(p *v1alpha1.MCRemediation) string {
	if p.Status.ObservedGeneration != p.Generation {
		return "The operator has not seen it yet."
	}
	var problems []string
	for _, c := range p.Status.Conditions {
		if c.Type != v1alpha1.ConditionControlPlaneWatched && c.Type != v1alpha1.ConditionConflict {
			problems = append(problems, c.Message)
		}
	}
	return cmp.Or(text.Sentences(problems...), "In force.")
}

func (a *app) table(title, columns string, rows []string) string {
	if len(rows) == 0 {
		return a.style.Bold(title+":") + " none\n"
	}
	var out strings.Builder
	out.WriteString(a.style.Bold(title+":") + "\n")
	writer := tabwriter.NewWriter(&out, 0, 0, 2, ' ', 0)
	for _, row := range append([]string{columns}, rows...) {
		fmt.Fprintln(writer, "  "+terminal.Printable(row))
	}
	_ = writer.Flush() // a strings.Builder takes every write
	return out.String()
}
