package daemon

import (
	"cmp"
	"reflect"
	"slices"
	"strings"

	"github.com/coreos/ignition/v2/config/v3_5/types"
)

// change is the way from one config to another.
type change struct {
	from, to      setup
	before, after types.Config
	forced        bool
}

const registriesConf = "/etc/containers/registries.conf"

// The files that change with no reboot, under the default disruption policy. A final slash marks a directory.
var (
	rebootlessFiles = []string{
		"/var/lib/kubelet/config.json", "/etc/machine-config-daemon/no-reboot/containers-gpg.pub", "/etc/containers/policy.json", registriesConf,
	}
	rebootlessLegacyFiles = append([]string{"/etc/kubernetes/kubelet-ca.crt"}, rebootlessFiles...)
	rebootlessModernFiles = append([]string{
		"/etc/containers/registries.d/", "/etc/crio/policies/", "/etc/nmstate/openshift/", "/etc/pki/ca-trust/source/anchors/openshift-config-user-ca-bundle.crt",
	}, rebootlessFiles...)
)

// needsReboot is false if only SSH keys, passwords and some files differ, or nothing.
func (c *change) needsReboot(legacy bool) bool {
	harmless := rebootlessModernFiles
	if legacy {
		harmless = rebootlessLegacyFiles
	}
	return c.forced || c.changesOS() || !reflect.DeepEqual(c.before.Systemd.Units, c.after.Systemd.Units) ||
		slices.ContainsFunc(c.files(), func(name string) bool { return !covers(harmless, name) })
}

func covers(paths []string, name string) bool {
	return slices.ContainsFunc(paths, func(path string) bool {
		return path == name || strings.HasSuffix(path, "/") && strings.HasPrefix(name, path)
	})
}

// changesRegistries needs a drain. The real daemon reads the file, and spares the drain for some additions.
func (c *change) changesRegistries() bool { return slices.Contains(c.files(), registriesConf) }

func (c *change) changesImage() bool { return c.from.osImage() != c.to.osImage() }

// layered is true in image mode, where the kernel and the extensions come with the image.
func (c *change) layered() bool { return c.from.image != "" || c.to.image != "" }

func (c *change) changesKernel() bool { return kernelType(c.from) != kernelType(c.to) }

func (c *change) changesArguments() bool {
	return !slices.Equal(c.from.Spec.KernelArguments, c.to.Spec.KernelArguments)
}

func (c *change) changesExtensions() bool {
	return !slices.Equal(c.from.Spec.Extensions, c.to.Spec.Extensions)
}

func (c *change) changesOS() bool {
	return c.changesImage() || c.changesExtensions() || c.changesKernel() || c.changesArguments()
}

const defaultKernel = "default"

func kernelType(s setup) string {
	return cmp.Or(s.Spec.KernelType, defaultKernel)
}

// files returns the paths that are added, removed or changed.
func (c *change) files() []string {
	return append(pathsOnlyIn(c.before.Storage.Files, c.after.Storage.Files), pathsOnlyIn(c.after.Storage.Files, c.before.Storage.Files)...)
}

func pathsOnlyIn(files, others []types.File) (paths []string) {
	for _, file := range files {
		if !slices.ContainsFunc(others, func(other types.File) bool { return reflect.DeepEqual(file, other) }) {
			paths = append(paths, file.Path)
		}
	}
	return paths
}
