package cli

import (
	"errors"

	"github.com/spf13/cobra"

	"mcremediation.io/operator/internal/diagnosis"
	"mcremediation.io/operator/internal/report"
)

func newDiagnoseCommand(a *app) *cobra.Command {
	var (
		from   = source{dryRunEvictions: true}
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
			result := report.OfDiagnosis(snapshot, diagnosis.Diagnose(snapshot), warnings)
			err = a.print(output, result)
			if err == nil && len(result.Findings) == 0 && result.Incomplete() {
				return errors.New("what could not be read or judged may hide a fault")
			}
			return exitFor(len(result.Findings), err)
		},
	}
	from.addFlag(cmd)
	output.addFlag(cmd)
	return cmd
}

func exitFor(findings int, err error) error {
	if err == nil && findings > 0 {
		return errFindings
	}
	return err
}
