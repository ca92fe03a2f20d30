package cli

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"

	mcfgv1 "github.com/openshift/api/machineconfiguration/v1"
	"github.com/spf13/cobra"
	utilruntime "k8s.io/apimachinery/pkg/util/runtime"
	"k8s.io/apimachinery/pkg/util/validation"

	"mcremediation.io/operator/internal/change"
	"mcremediation.io/operator/internal/cluster"
	"mcremediation.io/operator/internal/mco"
	"mcremediation.io/operator/internal/report"
	"mcremediation.io/operator/internal/source/dump"
	"mcremediation.io/operator/internal/source/manifest"
	"mcremediation.io/operator/internal/text"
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
	proposed, err := c.readProposal(paths)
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
	preview := change.Check(snapshot, proposed.configs, proposed.pools)
	err = c.print(c.output, report.OfChange(preview, len(proposed.configs)))
	if err == nil && len(preview.Findings) == 0 && len(preview.Unjudged) > 0 {
		return errors.New("not everything could be judged, so the configs are not known to be sound")
	}
	return exitFor(len(preview.Findings), err)
}

// proposal is what the files would apply.
type proposal struct {
	configs []*cluster.Config
	pools   []*cluster.Pool
}

func (c *checkCommand) readProposal(paths []string) (*proposal, error) {
	files, err := expand(paths)
	if err != nil {
		return nil, err
	}
	proposed := &proposal{}
	for _, file := range files {
		data, err := c.readFile(file)
		if err != nil {
			return nil, err
		}
		if err := manifest.Each(data, proposed.add); err != nil {
			return nil, fmt.Errorf("%s: %w", file, err)
		}
	}
	if len(proposed.configs) == 0 {
		return nil, fmt.Errorf("there is no MachineConfig in %s", text.List(paths))
	}
	return proposed, nil
}

// add passes over other kinds of object, which a GitOps repository is full of.
func (p *proposal) add(o manifest.Object) error {
	switch {
	case o.Is(mcfgv1.GroupName, "MachineConfig"):
		return p.addConfig(o)
	case o.Is(mcfgv1.GroupName, "MachineConfigPool"):
		pool, err := manifest.Into[mcfgv1.MachineConfigPool](o)
		if err != nil {
			return err
		}
		p.pools = append(p.pools, mco.ReadPool(pool))
	}
	return nil
}

func (p *proposal) addConfig(o manifest.Object) error {
	object, err := manifest.Into[mcfgv1.MachineConfig](o)
	if err != nil {
		return err
	}
	config := mco.ReadProposedConfig(object)
	switch {
	case config.Name == "":
		return errors.New("a MachineConfig has no name")
	case config.Rendered: // as in the output of oc get mc
		return nil
	case len(validation.IsDNS1123Subdomain(config.Name)) > 0:
		config.Problem = "the API server takes only names of lower-case letters, digits, dashes and dots"
	}
	// As with oc apply, the last one of a name wins.
	p.configs = append(slices.DeleteFunc(p.configs, func(other *cluster.Config) bool { return other.Name == config.Name }), config)
	return nil
}

func (c *checkCommand) readFile(path string) ([]byte, error) {
	if path == dump.Stdin {
		return io.ReadAll(c.In)
	}
	return os.ReadFile(path)
}

// expand replaces each directory with the manifests in it and below it.
func expand(paths []string) ([]string, error) {
	var files []string
	for _, root := range paths {
		if info, err := os.Stat(root); err != nil || !info.IsDir() {
			files = append(files, root)
			continue
		}
		err := filepath.WalkDir(root+string(filepath.Separator), func(path string, entry os.DirEntry, err error) error {
			if err == nil && !entry.IsDir() && slices.Contains([]string{".yaml", ".yml", ".json"}, strings.ToLower(filepath.Ext(path))) {
				files = append(files, path)
			}
			return err
		})
		if err != nil {
			return nil, err
		}
	}
	return files, nil
}
