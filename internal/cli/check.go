package cli

import (
	"context"
	"errors"
	"slices"

	"github.com/spf13/cobra"
	utilruntime "k8s.io/apimachinery/pkg/util/runtime"

	"mcremediation.io/operator/internal/change"
	"mcremediation.io/operator/internal/report"
	"mcremediation.io/operator/internal/source/dump"
)

type checkCommand struct {
	*app
	files      []string
	from       source
	installDir string
	fix        bool
	output     format
}

func newCheckCommand(a *app) *cobra.Command {
	c := &checkCommand{app: a}
	cmd := &cobra.Command{
		Use:   "check (-f FILE... | --install-dir DIR)",
		Short: "Say what MachineConfigs or an install directory would break, before they are applied",
		Example: `  oc mcr check -f 50-realtime-kernel.yaml
  oc mcr check -f machineconfigs/ --from must-gather.tar.gz
  oc mcr check --install-dir my-cluster --fix`,
		RunE: func(cmd *cobra.Command, args []string) error {
			switch {
			case (c.installDir == "") == (len(c.files) == 0):
				return usageErrorf("give either -f or --install-dir")
			case c.installDir == "" && c.fix:
				return usageErrorf("--fix goes with --install-dir")
			case c.installDir == "":
				return c.checkFiles(cmd.Context(), append(c.files, args...)) // the shell expands -f *.yaml into arguments
			case len(args)+len(c.from.paths) > 0:
				return usageErrorf("--install-dir takes one directory, and no --from")
			}
			return c.checkInstallDir()
		},
	}
	cmd.Flags().StringArrayVarP(&c.files, "filename", "f", nil, "A file or directory of new or changed MachineConfigs; - is standard input")
	cmd.Flags().StringVar(&c.installDir, "install-dir", "", "The directory of openshift-install create manifests")
	cmd.Flags().BoolVar(&c.fix, "fix", false, "Mend the install directory, keeping a backup of each file")
	utilruntime.Must(cmd.MarkFlagDirname("install-dir"))
	c.from.addFlag(cmd)
	c.output.addFlag(cmd)
	return cmd
}

func (c *checkCommand) checkFiles(ctx context.Context, paths []string) error {
	if slices.Contains(paths, dump.Stdin) && slices.Contains(c.from.paths, dump.Stdin) {
		return usageErrorf("-f and --from cannot both read standard input")
	}
	proposed, err := c.readProposal(ctx, paths)
	if err != nil {
		return err
	}
	snapshot, _, err := c.from.snapshot(ctx, c.app)
	if err != nil {
		return err
	}
	if len(snapshot.Pools) == 0 {
		return errors.New("there is no MachineConfigPool to check against")
	}
	preview := change.Check(snapshot, change.Proposal{Configs: proposed.configs, Pools: proposed.pools})
	err = c.print(c.output, report.OfChange(preview, len(proposed.configs)))
	if err == nil && len(preview.Findings) == 0 && len(preview.Unjudged) > 0 {
		return errors.New("not everything could be judged, so the configs are not known to be sound")
	}
	return exitFor(len(preview.Findings), err)
}
