package cli

import (
	"strings"

	"github.com/spf13/cobra"

	"mcremediation.io/operator/internal/version"
)

// commands lists the commands, in any order.
func commands(a *app) []*cobra.Command {
	return []*cobra.Command{
		newDiagnoseCommand(a), newCheckCommand(a), newStatusCommand(a), newApproveCommand(a), newRejectCommand(a),
		newRetryCommand(a), newUndoCommand(a), newRepairCommand(a), newExplainCommand(a), newInspectCommand(a), newPreflightCommand(a),
	}
}

func newRootCommand(a *app) *cobra.Command {
	root := &cobra.Command{
		Use:   "kubectl-mcr",
		Short: "Find out why the Machine Config Operator is stuck, and repair it",
		Long: `Find out why the Machine Config Operator has left a node or a pool stuck, which
MachineConfig is to blame, and how to repair it.

Exit codes: 0 nothing found, 1 findings, 2 could not tell.`,
		Annotations:   map[string]string{cobra.CommandDisplayNameAnnotation: "oc mcr"},
		Version:       version.Get(),
		SilenceErrors: true,
		SilenceUsage:  true,
	}
	root.SetIn(a.In)
	root.SetOut(a.Out)
	root.SetErr(a.ErrOut)
	root.SetVersionTemplate("kubectl-mcr {{.Version}}\n")
	root.SetFlagErrorFunc(func(_ *cobra.Command, err error) error { return usageError{err} })
	// kubectl's twenty flags would bury a command's own, so only the root's help lists them.
	root.SetUsageTemplate(strings.Replace(root.UsageTemplate(),
		"{{.InheritedFlags.FlagUsages | trimTrailingWhitespaces}}",
		"  --kubeconfig, --context and kubectl's other flags: see '{{.Root.CommandPath}} --help'", 1))
	a.kube.AddFlags(root.PersistentFlags())
	root.AddCommand(commands(a)...)
	return root
}
