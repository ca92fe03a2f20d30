// Package render holds the simulated MCO's pure rules for MachineConfigs: parsing, merging, naming,
// and which changes a running node can take. Its errors are the real MCO's messages.
package render

import (
	"cmp"
	"crypto/md5"
	"encoding/json"
	"fmt"
	"slices"
	"sync"

	compactjson "github.com/clarketm/json"
	"github.com/coreos/ignition/v2/config/v3_5"
	"github.com/coreos/ignition/v2/config/v3_5/types"
	mcfgv1 "github.com/openshift/api/machineconfiguration/v1"
	"sigs.k8s.io/yaml"
)

// RoleLabel is the label by which the usual pools select MachineConfigs.
const RoleLabel = "machineconfiguration.openshift.io/role"

const (
	kernelDefault  = "default"
	kernelRealtime = "realtime"
	kernel64kPages = "64k-pages"
)

// Rules are the rules of one generation of the MCO. The zero value is 4.20.
type Rules struct {
	// Legacy selects 4.6 to 4.10.
	Legacy bool

	// parsed maps an Ignition document to its types.Config: stuck daemons parse on every retry.
	parsed sync.Map
}

// Render merges a pool's configs into its rendered config, which has only a name and a spec.
func (r *Rules) Render(pool string, configs []*mcfgv1.MachineConfig, osImage string) (*mcfgv1.MachineConfig, error) {
	for _, config := range configs {
		if err := r.validate(&config.Spec); err != nil {
			return nil, err
		}
	}
	configs = r.mergeOrder(configs)
	spec := r.mergeSettings(configs, osImage)
	if spec.KernelType != kernelDefault && slices.Contains(spec.Extensions, "kernel-devel") {
		return nil, fmt.Errorf("installing kernel-devel extension is not supported with kernelType: %s", spec.KernelType)
	}
	ignition, err := r.mergeIgnition(configs)
	if err != nil {
		return nil, err
	}
	if spec.Config.Raw, err = Encode(ignition); err != nil {
		return nil, err
	}
	rendered := &mcfgv1.MachineConfig{Spec: spec}
	rendered.Name, err = r.name(pool, &spec)
	return rendered, err
}

// Encode writes an Ignition config as the MCO does, without its empty sections.
func Encode(config types.Config) ([]byte, error) {
	return compactjson.Marshal(config)
}

// CheckExtensions refuses extensions that the release does not ship.
func (r *Rules) CheckExtensions(extensions []string) error {
	shipped := []string{"usbguard", "kernel-devel", "sandboxed-containers"}
	if !r.Legacy {
		shipped = append(shipped, "two-node-ha", "wasm", "ipsec", "kerberos", "sysstat")
	}
	invalid := slices.DeleteFunc(slices.Clone(extensions), func(e string) bool { return slices.Contains(shipped, e) })
	if len(invalid) > 0 {
		return fmt.Errorf("invalid extensions found: %v", invalid)
	}
	return nil
}

func (r *Rules) validate(spec *mcfgv1.MachineConfigSpec) error {
	known := slices.Contains([]string{"", kernelDefault, kernelRealtime}, spec.KernelType)
	if !known && (r.Legacy || spec.KernelType != kernel64kPages) {
		return fmt.Errorf("kernelType=%s is invalid", spec.KernelType)
	}
	if spec.Config.Raw == nil {
		return nil
	}
	if _, err := r.parse(spec.Config.Raw); err != nil || r.Legacy {
		return err
	}
	return r.CheckExtensions(spec.Extensions)
}

// mergeOrder sorts by name. On 4.20 worker configs go first, so that a custom pool's own win.
func (r *Rules) mergeOrder(configs []*mcfgv1.MachineConfig) []*mcfgv1.MachineConfig {
	rank := func(config *mcfgv1.MachineConfig) int {
		if !r.Legacy && config.Labels[RoleLabel] == "worker" {
			return 0
		}
		return 1
	}
	return slices.SortedFunc(slices.Values(configs), func(a, b *mcfgv1.MachineConfig) int {
		return cmp.Or(rank(a)-rank(b), cmp.Compare(a.Name, b.Name))
	})
}

func (r *Rules) mergeSettings(configs []*mcfgv1.MachineConfig, osImage string) mcfgv1.MachineConfigSpec {
	spec := mcfgv1.MachineConfigSpec{
		OSImageURL: osImage, KernelType: kernelDefault, KernelArguments: []string{}, Extensions: []string{},
	}
	for _, config := range configs {
		in := &config.Spec
		// The merge bug: nothing after the first realtime config can turn FIPS on.
		if !r.Legacy || spec.KernelType != kernelRealtime {
			spec.FIPS = spec.FIPS || in.FIPS
		}
		if in.KernelType == kernelRealtime || in.KernelType == kernel64kPages {
			spec.KernelType = in.KernelType
		}
		spec.KernelArguments = append(spec.KernelArguments, in.KernelArguments...)
		spec.Extensions = append(spec.Extensions, in.Extensions...)
		if !r.Legacy {
			spec.OSImageURL = cmp.Or(in.OSImageURL, spec.OSImageURL)
			spec.BaseOSExtensionsContainerImage = cmp.Or(in.BaseOSExtensionsContainerImage, spec.BaseOSExtensionsContainerImage)
		}
	}
	return spec
}

func (r *Rules) mergeIgnition(configs []*mcfgv1.MachineConfig) (types.Config, error) {
	var merged types.Config
	for _, config := range configs {
		if config.Spec.Config.Raw == nil {
			continue
		}
		next, err := r.Parse(config)
		if err != nil {
			return merged, err
		}
		if r.Legacy {
			merged = v3_5.Merge(merged, next)
		} else {
			merged = mergeModern(merged, next)
		}
	}
	merged.Ignition.Version = types.MaxVersion.String()
	if r.Legacy {
		merged.Ignition.Version = legacyVersion
	}
	return merged, nil
}

// mergeModern differs from Ignition's merge in that a file does not inherit the compression of the
// file that it replaces, and overwrites unless it says otherwise.
func mergeModern(parent, child types.Config) types.Config {
	child.Storage.Files = slices.Clone(child.Storage.Files)
	for i := range child.Storage.Files {
		contents := &child.Storage.Files[i].Contents
		contents.Compression = cmp.Or(contents.Compression, new(""))
	}
	merged := v3_5.Merge(parent, child)
	for i := range merged.Storage.Files {
		file := &merged.Storage.Files[i]
		file.Overwrite = cmp.Or(file.Overwrite, new(true))
		if c := file.Contents.Compression; c != nil && *c == "" {
			file.Contents.Compression = nil
		}
	}
	return merged
}

// nameSalt is the value that the MCO hashes ahead of a spec. With it, names match the real ones.
const nameSalt = "\x10\x7c\xce\xe4\x8b\x38\xaf\xaf\x4f\xe5\x86\x76\x9d\x9a\xd3\x6e\x19\x5d\x2f\xfd" +
	"\xac\x6a\x25\x07\xae\x0d\xa0\xb9\x6e\x11\x57\x34\xdb\x83\x0c\xce\xda\x8d\x74\x87" +
	"\xbc\xb5\xc0\x97\xe9\x3e\x7e\xa5\x40\x53\xb3\x77\x0f\xa8\xd0\xc5\x92\x6b\x3a\xe3" +
	"\x85\xbc\xee\x1a\x21\x1a\xeb\xca\x20\xad\x1f\xea\x29\x90\x94\x4f\x06\xce\x17\x16"

func (r *Rules) name(pool string, spec *mcfgv1.MachineConfigSpec) (string, error) {
	// The hash covers the fields that the release's own API type has, empty ones included.
	fields := map[string]any{
		"config":          json.RawMessage(spec.Config.Raw),
		"extensions":      spec.Extensions,
		"fips":            spec.FIPS,
		"kernelArguments": spec.KernelArguments,
		"kernelType":      spec.KernelType,
		"osImageURL":      spec.OSImageURL,
	}
	if !r.Legacy {
		fields["baseOSExtensionsContainerImage"] = spec.BaseOSExtensionsContainerImage
	}
	text, err := yaml.Marshal(fields)
	return fmt.Sprintf("rendered-%s-%x", pool, md5.Sum(append([]byte(nameSalt), text...))), err
}
