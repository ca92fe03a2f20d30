package cli

import (
	"context"
	"errors"

	"github.com/spf13/cobra"

	"mcremediation.io/operator/internal/diagnosis"
	"mcremediation.io/operator/internal/preflight"
	"mcremediation.io/operator/internal/report"
)

var errUnexamined = errors.New("what could not be read or judged may block the upgrade")

type preflightCommand struct {
	*app
	from       source
	to         string
	disks      bool
	agentImage agentImage
	output     format
}

func newPreflightCommand(a *app) *cobra.Command {
	c := &preflightCommand{app: a, from: source{surveys: true}}
	cmd := &cobra.Command{
		Use:   "preflight",
		Short: "Say what would keep the next upgrade from getting through",
		Long: `Say what would keep the next upgrade from getting through: stuck nodes, pods that no drain
could evict, paused pools, nodes out of service, and what the MCO itself objects to.

It needs no operator. It changes nothing, apart from the temporary namespace of --disks.
It exits with 1 if a risk blocks, and with 2 if none does but something that could was not examined.`,
		Example: `  oc mcr preflight
  oc mcr preflight --to 4.22 --disks
  oc mcr preflight --from must-gather.tar.gz --from workloads.yaml -o json`,
		Args: func(_ *cobra.Command, args []string) error {
			if len(args) > 0 {
				return usageErrorf("preflight takes no argument: give a release with --to, and each dump with its own --from")
			}
			return nil
		},
		ValidArgsFunction: cobra.NoFileCompletions,
		RunE: func(cmd *cobra.Command, _ []string) error {
			result, err := c.assess(cmd)
			if err != nil {
				return err
			}
			blocking := result.Count(preflight.Blocks)
			if err = a.print(c.output, result); err == nil && blocking == 0 && result.Incomplete() {
				return errUnexamined
			}
			return exitFor(blocking, err)
		},
	}
	cmd.Flags().StringVar(&c.to, "to", "", "The release to upgrade to, as X.Y. Without it, what that release drops is not examined")
	cmd.Flags().BoolVar(&c.disks, "disks", false, "Also read every node's host, a few at a time, with the node agent. That needs cluster-admin")
	c.from.addFlag(cmd)
	c.agentImage.addFlag(cmd)
	c.output.addFlag(cmd)
	return cmd
}

func (c *preflightCommand) assess(cmd *cobra.Command) (report.Preflight, error) {
	if c.disks && len(c.from.paths) > 0 {
		return report.Preflight{}, usageErrorf("--disks reads the hosts of a running cluster, which no dump has: leave out --disks or --from")
	}
	var destination preflight.Destination
	if cmd.Flags().Changed("to") {
		var err error
		if destination, err = preflight.ParseDestination(c.to); err != nil {
			return report.Preflight{}, usageErrorf("--to: %w", err)
		}
	}
	return c.assessFor(cmd.Context(), destination)
}

func (c *preflightCommand) assessFor(ctx context.Context, destination preflight.Destination) (report.Preflight, error) {
	snapshot, warnings, err := c.from.snapshot(ctx, c.app)
	if err != nil {
		return report.Preflight{}, err
	}
	in := preflight.Input{Snapshot: snapshot, Diagnosis: diagnosis.Diagnose(snapshot), Survey: c.from.survey}
	if in.To, err = destination.For(snapshot); err != nil {
		return report.Preflight{}, usageErrorf("--to %s: %w", c.to, err)
	}
	if c.disks {
		if in.Hosts, err = c.readHosts(ctx, preflight.Managed(snapshot, in.Diagnosis.Members)); err != nil {
			return report.Preflight{}, err
		}
	}
	return report.OfPreflight(in, warnings), nil
}
