package cli

import "github.com/spf13/cobra"

func newDiagnoseCommand(a *app) *cobra.Command {
	var from source
	cmd := &cobra.Command{
		Use:   "diagnose",
		Short: "Name the cause and the culprit of every stuck node and pool",
		Args:  noArguments,
		RunE: func(cmd *cobra.Command, _ []string) error {
			_, _, err := from.snapshot(cmd.Context(), a)
			return err
		},
	}
	from.addFlag(cmd)
	return cmd
}
