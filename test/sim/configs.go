package sim

import (
	"fmt"
	"net/url"

	mcfgv1 "github.com/openshift/api/machineconfiguration/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"mcremediation.io/operator/test/sim/render"
)

// Files of the base config.
const (
	// CrioDropin is the file that Bugzilla 1764116 declares again, as a drop-in.
	CrioDropin = "/etc/systemd/system/crio.service.d/10-default-env.conf"
	// Chrony is an ordinary file.
	Chrony = "/etc/chrony.conf"
	// ChronyContents is what it holds.
	ChronyContents = "pool time.example iburst\n"
)

// Config returns a MachineConfig for a role, with the given members in its Ignition section.
func Config(name, role, members string) *mcfgv1.MachineConfig {
	config := &mcfgv1.MachineConfig{
		TypeMeta:   metav1.TypeMeta{APIVersion: mcfgv1.GroupVersion.String(), Kind: "MachineConfig"},
		ObjectMeta: metav1.ObjectMeta{Name: name, Labels: map[string]string{render.RoleLabel: role}},
	}
	if members != "" {
		members = "," + members
	}
	config.Spec.Config.Raw = []byte(`{"ignition":{"version":"3.2.0"}` + members + `}`)
	return config
}

func fileEntry(path, contents string) string {
	return fmt.Sprintf(`{"path":%q,"mode":420,"overwrite":true,"contents":{"source":"data:,%s"}}`, path, url.PathEscape(contents))
}

// Base stands in for the release's config of a pool.
func Base(role string) *mcfgv1.MachineConfig {
	return Config("00-"+role, role, fmt.Sprintf(
		`"storage":{"files":[%s,%s]},"systemd":{"units":[{"name":"kubelet.service","enabled":true,"contents":%q}]}`,
		fileEntry(CrioDropin, ""), fileEntry(Chrony, ChronyContents), "[Service]\nExecStart=/usr/bin/kubelet\n[Install]\nWantedBy=multi-user.target\n"))
}

// File returns a sound config with one file.
func File(name, role, path, contents string) *mcfgv1.MachineConfig {
	return Config(name, role, `"storage":{"files":[`+fileEntry(path, contents)+`]}`)
}

// FIPS returns a config that turns FIPS on.
func FIPS(name, role string) *mcfgv1.MachineConfig {
	config := Config(name, role, "")
	config.Spec.FIPS = true
	return config
}

// Realtime returns a config that selects the realtime kernel.
func Realtime(name, role string) *mcfgv1.MachineConfig {
	config := Config(name, role, "")
	config.Spec.KernelType = "realtime"
	return config
}

const missingUnit = `"systemd":{"units":[{"name":"autofs.service","enabled":true}]}`

// MissingUnit returns a config that fails after the drain, since it enables a unit that the OS lacks.
func MissingUnit(name, role string) *mcfgv1.MachineConfig { return Config(name, role, missingUnit) }

// HalfWritten returns a config that changes Chrony, and then fails as MissingUnit does.
func HalfWritten(name, role string) *mcfgv1.MachineConfig {
	return Config(name, role, `"storage":{"files":[`+fileEntry(Chrony, "pool other.example\n")+`]},`+missingUnit)
}

// Directory returns a config that makes an unsupported change.
func Directory(name, role string) *mcfgv1.MachineConfig {
	return Config(name, role, `"storage":{"directories":[{"path":"/etc/example"}]}`)
}

// Dropin returns the config of Bugzilla 1764116, whose drop-in is at the path of CrioDropin. From 4.13
// Ignition refuses that unless the drop-in has no contents.
func Dropin(name, role, contents string) *mcfgv1.MachineConfig {
	config := Config(name, role, "")
	config.Spec.Config.Raw = fmt.Appendf(nil,
		`{"ignition":{"version":"2.2.0"},"systemd":{"units":[{"name":"crio.service","dropins":[{"name":"10-default-env.conf","contents":%q}]}]}}`, contents)
	return config
}
