package load

import (
	"encoding/json"
	"fmt"
	"strings"

	ignition "github.com/coreos/ignition/v2/config/v3_2/types"
	mcfgv1 "github.com/openshift/api/machineconfiguration/v1"
	"github.com/vincent-petithory/dataurl"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	utilruntime "k8s.io/apimachinery/pkg/util/runtime"
)

// Lines of filler, chosen so that a render comes to about 165 kB.
const (
	fileLines = 16
	unitLines = 9
)

// source describes a config that goes into renders.
type source struct {
	name         string
	files, units int
}

// ownSources returns the configs that carry a pool's own role.
func ownSources(pool string) []source {
	if pool != master && pool != worker {
		return []source{{name: "50-" + pool, files: 2}}
	}
	return []source{
		{name: "00-" + pool, files: 88, units: 36},
		{name: "01-" + pool + "-container-runtime", files: 6, units: 2},
		{name: "01-" + pool + "-kubelet", files: 5, units: 2},
	}
}

// allSources returns the configs that a pool merges, in order.
func allSources(pool string) []source {
	var sources []source
	for _, role := range roles(pool) {
		sources = append(sources, ownSources(role)...)
	}
	return sources
}

func (s source) machineConfig(role string) *mcfgv1.MachineConfig {
	return machineConfig(metav1.ObjectMeta{Name: s.name, Labels: map[string]string{mcoPrefix + "role": role}}, 0, s)
}

func renderName(pool string, age int) string {
	return fmt.Sprintf("rendered-%s-%.32s", pool, hash(pool, age))
}

// Render returns a pool's rendered config. The one of age 0 is the merge of the pool's sources; in an
// older one, every fifth file and unit has other contents.
func Render(pool string, age int) *mcfgv1.MachineConfig {
	config := machineConfig(metav1.ObjectMeta{
		Name: renderName(pool, age),
		Annotations: map[string]string{
			mcoPrefix + "generated-by-controller-version": hash("controller")[:40],
			mcoPrefix + "release-image-version":           "4.20.0",
		},
	}, age, allSources(pool)...)
	config.Spec.KernelType = "default"
	config.Spec.OSImageURL = "example.com/ocp/release@sha256:" + hash("os")
	return config
}

func machineConfig(meta metav1.ObjectMeta, age int, sources ...source) *mcfgv1.MachineConfig {
	content := ignition.Config{Ignition: ignition.Ignition{Version: ignition.MaxVersion.String()}}
	for _, s := range sources {
		for i := range s.files {
			path := fmt.Sprintf("/etc/load/%s/settings-%d.conf", s.name, i)
			content.Storage.Files = append(content.Storage.Files, ignition.File{
				Node: ignition.Node{Path: path, Overwrite: new(true)},
				FileEmbedded1: ignition.FileEmbedded1{
					Mode:     new(0o644),
					Contents: ignition.Resource{Source: new("data:," + dataurl.EscapeString(filler(path, fileLines, i, age)))},
				},
			})
		}
		for i := range s.units {
			name := fmt.Sprintf("load-%s-%d.service", s.name, i)
			unit := filler(name, unitLines, i, age) + "[Service]\nExecStart=/bin/true\n[Install]\nWantedBy=multi-user.target\n"
			content.Systemd.Units = append(content.Systemd.Units, ignition.Unit{Name: name, Enabled: new(true), Contents: &unit})
		}
	}
	raw, err := json.Marshal(content)
	utilruntime.Must(err)
	return &mcfgv1.MachineConfig{ObjectMeta: meta, Spec: mcfgv1.MachineConfigSpec{Config: runtime.RawExtension{Raw: raw}}}
}

// filler returns comment lines for the index-th file or unit of a source.
func filler(name string, lines, index, age int) string {
	if index%5 != 0 {
		age = 0
	}
	var text strings.Builder
	for line := range lines {
		text.WriteString("# " + hash(name, line, age) + "\n")
	}
	return text.String()
}
