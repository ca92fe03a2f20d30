package cli

import (
	"errors"
	"fmt"

	"github.com/spf13/cobra"

	"mcremediation.io/operator/internal/action"
	"mcremediation.io/operator/internal/diagnosis"
	"mcremediation.io/operator/internal/text"
)

// diagnosisOutput is what diagnose prints with -o. It is a public contract.
type diagnosisOutput struct {
	Findings []findingOutput `json:"findings"`
	Unjudged []string        `json:"unjudged,omitempty"`
	Warnings []string        `json:"warnings,omitempty"`
}

type findingOutput struct {
	diagnosis.Finding `json:",inline"`
	// Commands carry out the plan by hand.
	Commands []string `json:"commands,omitempty"`
}

func newDiagnoseCommand(a *app) *cobra.Command {
	var (
		from   source
		output format
	)
	cmd := &cobra.Command{
		Use:   "diagnose",
		Short: "Name the cause and the culprit of every stuck node and pool",
		Long:  "Name the cause and the culprit of every stuck node and pool. It changes nothing, and needs no operator.",
		Example: `  oc mcr diagnose
  oc mcr diagnose --from must-gather.tar.gz -o json
  oc get nodes,mcp,mc -o yaml | oc mcr diagnose --from -`,
		Args: func(_ *cobra.Command, args []string) error {
			if len(args) > 0 {
				return usageErrorf("unexpected argument %q: each path needs its own --from", args[0])
			}
			return nil
		},
		RunE: func(cmd *cobra.Command, _ []string) error {
			snapshot, warnings, err := from.snapshot(cmd.Context(), a)
			if err != nil {
				return err
			}
			report := diagnosis.Diagnose(snapshot)
			result := diagnosisOutput{Findings: []findingOutput{}, Unjudged: report.Unjudged, Warnings: warnings}
			for _, f := range report.Findings {
				result.Findings = append(result.Findings, findingOutput{Finding: f, Commands: action.Commands(f.Steps)})
			}
			err = output.print(a.Out, result, func() string {
				nothing := fmt.Sprintf("Nothing is stuck in %s and %s.", text.Count(len(snapshot.Pools), "pool"), text.Count(len(snapshot.Nodes), "node"))
				return a.describeFindings(report.Findings, report.Unjudged, nothing)
			})
			if err == nil && len(report.Findings) == 0 && len(warnings) > 0 && len(report.Unjudged) > 0 {
				return errors.New("what could not be read may hide a fault")
			}
			return exitFor(report.Findings, err)
		},
	}
	from.addFlag(cmd)
	output.addFlag(cmd)
	return cmd
}

func exitFor(findings []diagnosis.Finding, err error) error {
	if err == nil && len(findings) > 0 {
		return errFindings
	}
	return err
}
