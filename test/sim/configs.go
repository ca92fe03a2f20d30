package sim

import (
	"fmt"
	"net/url"
	"path"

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
	// KubeletUnit is enabled.
	KubeletUnit = "kubelet.service"
)

// KubeletDropin is the drop-in of MaskedUnit.
const KubeletDropin = "/etc/systemd/system/" + KubeletUnit + ".d/50-nice.conf"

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

// KernelArguments returns a config with kernel arguments.
func KernelArguments(name, role string, arguments ...string) *mcfgv1.MachineConfig {
	config := Config(name, role, "")
	config.Spec.KernelArguments = arguments
	return config
}

// Extensions returns a config with extensions, such as usbguard.
func Extensions(name, role string, extensions ...string) *mcfgv1.MachineConfig {
	config := Config(name, role, "")
	config.Spec.Extensions = extensions
	return config
}

// MissingUnit returns a config that enables a unit that the OS lacks. It fails after the drain, but 4.20 skips the unit.
func MissingUnit(name, role string) *mcfgv1.MachineConfig {
	return Config(name, role, `"systemd":{"units":[{"name":"autofs.service","enabled":true}]}`)
}

const autofsMap = `{"path":"/etc/auto.master","user":{"name":"autofs"},"contents":{"source":"data:,"}}`

// UnknownOwner returns a config with a file of the user autofs, whom the OS lacks. It fails after
// the drain on every release, before any unit is touched, and leaves nothing behind.
func UnknownOwner(name, role string) *mcfgv1.MachineConfig {
	return Config(name, role, `"storage":{"files":[`+autofsMap+`]}`)
}

// HalfWritten returns a config that changes Chrony, and then fails as UnknownOwner does.
func HalfWritten(name, role string) *mcfgv1.MachineConfig {
	return Config(name, role, `"storage":{"files":[`+fileEntry(Chrony, "pool other.example\n")+`,`+autofsMap+`]}`)
}

// MaskedUnit returns a config that adds KubeletDropin, and both masks and enables chronyd.service. From 4.19 it
// fails after the drain, and leaves the drop-in, the mask and a disabled kubelet. Older daemons apply it.
func MaskedUnit(name, role string) *mcfgv1.MachineConfig {
	return Config(name, role, fmt.Sprintf(
		`"systemd":{"units":[{"name":%q,"dropins":[{"name":%q,"contents":"[Service]\nNice=9\n"}]},{"name":"chronyd.service","enabled":true,"mask":true}]}`,
		KubeletUnit, path.Base(KubeletDropin)))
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
