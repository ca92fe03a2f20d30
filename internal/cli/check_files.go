package cli

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"

	mcfgv1 "github.com/openshift/api/machineconfiguration/v1"
	"k8s.io/apimachinery/pkg/util/validation"

	"mcremediation.io/operator/internal/change"
	"mcremediation.io/operator/internal/cluster"
	"mcremediation.io/operator/internal/source/dump"
	"mcremediation.io/operator/internal/source/manifest"
	"mcremediation.io/operator/internal/text"
)

// maxProposalSize bounds all that -f names. docs/cli.md gives the same figure.
const maxProposalSize = 128 << 20

// proposal is what the files would apply.
type proposal struct {
	configs []*cluster.Config
	pools   []change.PoolEdit

	files   manifest.Files
	digests manifest.Proposals
	// places says where in configs each name is.
	places map[string]int
}

// readProposal gives up when it is interrupted, even while it waits for a pipe or a terminal.
func (c *checkCommand) readProposal(ctx context.Context, paths []string) (*proposal, error) {
	proposed := &proposal{files: manifest.Files{MaxSize: maxProposalSize}, places: map[string]int{}}
	done := make(chan error, 1)
	go func() { done <- proposed.read(paths, c.In) }()
	select {
	case <-ctx.Done():
		return nil, ctx.Err()
	case err := <-done:
		if err == nil && len(proposed.configs) == 0 {
			err = fmt.Errorf("there is no MachineConfig in %s", text.List(paths))
		}
		return proposed, err
	}
}

func (p *proposal) read(paths []string, stdin io.Reader) error {
	files, err := p.expand(paths)
	if err != nil {
		return err
	}
	for _, file := range files {
		var data []byte
		if file == dump.Stdin {
			file = "standard input"
			data, err = p.files.Read(stdin)
		} else {
			data, err = p.files.ReadFile(file)
		}
		if err == nil {
			err = p.files.Each(data, p.add)
		}
		if err != nil {
			return fmt.Errorf("%s: %w", file, err)
		}
	}
	return nil
}

// expand replaces each directory with the manifests in it and below it.
func (p *proposal) expand(paths []string) ([]string, error) {
	var files []string
	for _, path := range paths {
		found := []string{path}
		if info, err := os.Stat(path); err == nil && info.IsDir() && path != dump.Stdin {
			if found, err = p.files.List(path, true); err != nil {
				return nil, err
			}
		}
		files = append(files, found...)
	}
	return files, nil
}

// add passes over other kinds of object, which a GitOps repository is full of.
func (p *proposal) add(o manifest.Object) error {
	switch {
	case o.Is(mcfgv1.GroupName, "MachineConfig"):
		return p.addConfig(o)
	case o.Is(mcfgv1.GroupName, "MachineConfigPool"):
		return p.addPool(o)
	}
	return manifest.Misspelt(o)
}

func (p *proposal) addPool(o manifest.Object) error {
	pool, err := p.digests.Pool(o)
	if err == nil {
		p.pools = append(p.pools, change.PoolEdit{Pool: pool})
	}
	return err
}

func (p *proposal) addConfig(o manifest.Object) error {
	config, err := p.digests.Config(o)
	switch {
	case err != nil || config == nil:
		return err
	case config.Name == "":
		return errors.New("a MachineConfig has no name")
	case len(validation.IsDNS1123Subdomain(config.Name)) > 0:
		config.Problem = "the API server takes only names of lower-case letters, digits, dashes and dots"
	}
	// As with oc apply, the last one of a name wins.
	if i, seen := p.places[config.Name]; seen {
		p.configs[i] = config
	} else {
		p.places[config.Name], p.configs = len(p.configs), append(p.configs, config)
	}
	return nil
}
