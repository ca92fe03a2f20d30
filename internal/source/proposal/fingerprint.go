package proposal

import (
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"sync"

	mcfgv1 "github.com/openshift/api/machineconfiguration/v1"
	"sigs.k8s.io/yaml"

	"mcremediation.io/operator/internal/change"
	"mcremediation.io/operator/internal/ignition"
	"mcremediation.io/operator/internal/source/manifest"
)

// fingerprint is the same for two copies of an object.
type fingerprint struct {
	labels   string
	spec     [sha256.Size]byte
	replaces bool
}

// fingerprintOf waits to be asked, since few objects are ever compared.
func fingerprintOf(o manifest.Object, how manner) func() fingerprint {
	return sync.OnceValue(func() fingerprint {
		var essence struct {
			Metadata struct{ Labels map[string]string }
			Spec     json.RawMessage
		}
		// None of this can fail: the object has been decoded before.
		_ = json.Unmarshal(o.JSON, &essence)
		if config, err := manifest.Into[mcfgv1.MachineConfig](o); err == nil && o.Kind == string(change.KindConfig) {
			config.Spec.Config.Raw = withContentsHashed(config.Spec.Config.Raw)
			essence.Spec, _ = json.Marshal(config.Spec)
			how = applied
		}
		sorted, _ := yaml.Marshal(essence.Spec)
		return fingerprint{fmt.Sprintf("%q", essence.Metadata.Labels), sha256.Sum256(sorted), how >= replacedSpec}
	})
}

// withContentsHashed makes a Butane file equal to the MachineConfig that another build of Butane made of it, with other compression.
func withContentsHashed(raw []byte) []byte {
	section, err := ignition.Convert(raw)
	if err != nil {
		return raw
	}
	for i, file := range section.Storage.Files {
		hash := sha256.New()
		source, err := ignition.Source(file)
		if err == nil && ignition.Compressed(file) {
			_, err = ignition.Expand(hash, file, source, ignition.MaxExpandedSize)
		} else {
			hash.Write(source)
		}
		if contents := &section.Storage.Files[i].Contents; err == nil {
			contents.Source, contents.Compression = new(fmt.Sprintf("%x", hash.Sum(nil))), nil
		}
	}
	hashed, _ := json.Marshal(section) // it has just been decoded
	return hashed
}
