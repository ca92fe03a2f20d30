package host

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"slices"
	"strings"

	"mcremediation.io/operator/internal/cluster"
	"mcremediation.io/operator/internal/inspection"
	"mcremediation.io/operator/internal/mco"
)

const (
	builtImagePath    = "/etc/machine-config-daemon/currentimage"
	kernelReleasePath = "/proc/sys/kernel/osrelease"
)

func (s survey) configCopy(context.Context) (surveyed, error) {
	config, err := s.config()
	if err != nil {
		return surveyed{}, err
	}
	spec, err := osSpecOf(config)
	if err != nil {
		return surveyed{}, err
	}
	seen := &inspection.Config{Name: config.Metadata.Name, Image: spec.Image, Kernel: spec.Kernel, Extensions: spec.Extensions}
	built, err := s.readWord(builtImagePath)
	switch {
	case err != nil && !errors.Is(err, fs.ErrNotExist):
		return surveyed{}, err
	case built != "":
		seen.Image, seen.ImageMode = built, true
	}
	return surveyed{record: func(f *findings) { f.Config, f.configured = seen, splitLine(strings.Join(spec.Arguments, " ")) }}, nil
}

// readWord reads a file that holds a name. If it holds more, that is not to be shown.
func (h *Host) readWord(hostPath string) (string, error) {
	data, err := h.readFile(hostPath)
	if len(strings.Fields(string(data))) > 1 {
		return "", fmt.Errorf("%s holds more than a name", hostPath)
	}
	return strings.TrimSpace(string(data)), err
}

func (s survey) deployments(ctx context.Context) (surveyed, error) {
	status, err := s.osStatus(ctx)
	return surveyed{record: func(f *findings) {
		for i, d := range status.Deployments {
			f.Deployments = append(f.Deployments, inspection.Deployment{
				Role: status.roleOf(i), Pinned: d.Pinned, Image: d.image(), Version: d.Version,
				Kernel: kernelTypeOf(d.Packages), Packages: d.Packages, Removed: d.Removals,
			})
		}
		// rpm-ostree can show an idle state as empty names.
		if names := slices.Concat(status.Transaction, []string{"", ""}); names[0] != "" {
			f.Transaction = &inspection.Transaction{Method: names[0], Caller: names[1]}
		}
	}}, err
}

func (s osStatus) roleOf(i int) inspection.Role {
	switch booted := s.bootedAt(); {
	case i == booted:
		return inspection.Booted
	case s.Deployments[i].Staged:
		return inspection.Staged
	case i < booted:
		return inspection.Pending
	}
	return inspection.Rollback
}

func (s survey) runningKernel(context.Context) (surveyed, error) {
	line, err := s.readFile(commandLinePath)
	release, _ := s.readWord(kernelReleasePath) // nothing is judged by it
	return surveyed{record: func(f *findings) { f.running, f.KernelRelease = splitLine(string(line)), release }}, err
}

func (s survey) nextKernel(ctx context.Context) (surveyed, error) {
	line, err := s.run(ctx, nextArguments)
	return surveyed{record: func(f *findings) { f.next = splitLine(line) }}, err
}

func splitLine(arguments string) []string {
	return mco.Arguments(&cluster.Config{KernelArguments: []string{strings.TrimSpace(arguments)}})
}

// compareArguments sets the three lists side by side here on the host, so that no value has to leave it.
// The config's arguments come first, since a list that is too long loses its end.
func (f *findings) compareArguments() (compared []inspection.Argument) {
	lookIn := func(part inspection.Part, arguments []string) func(key string) *bool {
		has := map[string]bool{}
		for _, argument := range arguments {
			has[unquoted(argument)] = true
		}
		return func(key string) *bool {
			if !f.Has(part) {
				return nil
			}
			return new(has[key])
		}
	}
	running, next, configured := lookIn(inspection.PartCommandLine, f.running), lookIn(inspection.PartNextArguments, f.next), lookIn(inspection.PartConfig, f.configured)
	listed := map[string]bool{}
	for _, argument := range slices.Concat(f.configured, f.running, f.next) {
		if key := unquoted(argument); !listed[key] {
			listed[key] = true
			compared = append(compared, inspection.Argument{Text: mco.ShowArgument(argument), Running: running(key), Next: next(key), Config: configured(key)})
		}
	}
	return compared
}

func (s survey) finalization(ctx context.Context) (surveyed, error) {
	reason, err := s.finalizeFailure(ctx)
	return surveyed{record: func(f *findings) { f.FinalizeFailure = reason }}, err
}

func (s survey) bootSpace(context.Context) (surveyed, error) {
	available, total, err := s.freeSpace("/boot")
	kernel := s.largestKernel()
	return surveyed{record: func(f *findings) {
		f.Boot, f.KernelBytes = &inspection.Space{AvailableBytes: available, TotalBytes: total}, kernel
	}}, err
}

func (s survey) sysrootSpace(context.Context) (surveyed, error) {
	available, total, err := s.freeSpace("/sysroot")
	return surveyed{record: func(f *findings) { f.Sysroot = &inspection.Space{AvailableBytes: available, TotalBytes: total} }}, err
}
