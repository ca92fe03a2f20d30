package mco_test

import (
	"strings"
	"testing"
	"unicode"
	"unicode/utf8"

	. "github.com/onsi/gomega"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"mcremediation.io/operator/internal/mco"
)

const (
	old, next = "rendered-worker-0a1b", "rendered-worker-2c3d"
	validated = "unexpected on-disk state validating against " + next
	refused   = "can't reconcile config " + old + " with " + next + ": "
	image     = "quay.example/ocp/release@sha256:4a5b6c7d8e9f4a5b6c7d8e9f4a5b6c7d8e9f4a5b6c7d8e9f4a5b6c7d8e9f4a5b"
	unit      = mco.UnitDirectory + "autofs.service"
)

// reasons are in the formats of the MCO's source, from 4.2 to 4.22.
var reasons = map[string]mco.Reason{
	refused + "detected change to FIPS flag; refusing to modify FIPS on a running cluster: unreconcilable": {Kind: mco.ReasonFIPS, Config: next},
	refused + "configs " + old + ", " + next + ` are not reconcilable: new machineconfig "` + old + `" is not reconcilable against "` + next +
		`": ignition disks section contains changes`: {Kind: mco.ReasonUnsupported, Config: next},
	refused + "ignition file /etc/hosts includes append":                                                                                                          {Kind: mco.ReasonUnsupported, Config: next, Path: "/etc/hosts"},
	refused + "invalid passwd change(s): SSH keys and password hash are not reconcilable":                                                                         {Kind: mco.ReasonUnsupported, Config: next},
	refused + "ignition passwd user section contains unsupported changes: non-core user":                                                                          {Kind: mco.ReasonUnsupported, Config: next},
	refused + "a cause that no release has yet":                                                                                                                   {Kind: mco.ReasonUnsupported, Config: next},
	refused + "invalid ignition V3 config found: error at $.storage.files.0: duplicate entry":                                                                     {Kind: mco.ReasonInvalid, Config: next},
	"parsing new Ignition config failed: config is not valid\nReport: error at $.storage.files.0.path, line 1 col 78: path conflicts with systemd unit or dropin": {Kind: mco.ReasonPathConflict},
	"parsing Ignition config failed: unknown version. Supported spec versions: 2.2, 3.0, 3.1, 3.2":                                                                {Kind: mco.ReasonInvalid, NewestIgnition: "3.2"},
	"invalid extensions found: [foo bar]":                                                                                                                         {Kind: mco.ReasonInvalid, Names: []string{"foo", "bar"}},
	"64k-pages is only supported for aarch64 architecture":                                                                                                        {Kind: mco.ReasonInvalid},

	validated: {Kind: mco.ReasonFileMismatch, Config: next},
	validated + `: content mismatch for file "/etc/a b.conf"`:                                        {Kind: mco.ReasonFileMismatch, Config: next, Path: "/etc/a b.conf"},
	"content mismatch for file /etc/plain.conf":                                                      {Kind: mco.ReasonFileMismatch, Path: "/etc/plain.conf"},
	`content mismatch for file \"/etc/nested\"`:                                                      {Kind: mco.ReasonFileMismatch, Path: "/etc/nested"},
	"\x1b[31mcontent mismatch for file \"/etc/red\"\x1b[0m":                                          {Kind: mco.ReasonFileMismatch, Path: "/etc/red"},
	`mode mismatch for file: "/etc/x"; expected: -rw-r--r--/420/0644; received: -rwx/448/0700`:       {Kind: mco.ReasonFileMismatch, Path: "/etc/x"},
	`could not stat file "/etc/x": lstat /etc/x: no such file or directory`:                          {Kind: mco.ReasonFileMismatch, Path: "/etc/x"},
	`content mismatch for file "/etc/rpm-ostreed.conf"`:                                              {Kind: mco.ReasonFileMismatch, Path: "/etc/rpm-ostreed.conf"},
	`unit "autofs.service" expected enabled=true, but systemd reports "disabled"`:                    {Kind: mco.ReasonFileMismatch, Path: unit},
	`state validation: invalid unit masked setting. path: "` + unit + `"; expected: /dev/null`:       {Kind: mco.ReasonFileMismatch, Path: unit},
	validated + `: content mismatch for file "/etc/x"; possible root cause: no space left on device`: {Kind: mco.ReasonFileMismatch, Config: next, Path: "/etc/x"},
	validated + `: could not read file "/etc/x": read /etc/x: input/output error`:                    {Config: next},
	validated + `: expected target osImageURL "` + image + `", have "quay.example/old:1" ("abc")`:    {Kind: mco.ReasonImageMismatch, Config: next, Image: image, Booted: "quay.example/old:1"},
	validated + ": missing expected kernel arguments: [nosmt a=b]":                                   {Kind: mco.ReasonKernelArguments, Config: next, Names: []string{"nosmt", "a=b"}},

	`machineconfig.machineconfiguration.openshift.io "` + old + `" not found`:                                     {Kind: mco.ReasonConfigMissing, Config: old},
	`prepping update: machineconfig.machineconfiguration.openshift.io "` + old + `" not found`:                    {Kind: mco.ReasonConfigMissing, Config: old},
	"missing MachineConfig " + old + "\nmachineconfig.machineconfiguration.openshift.io \"" + old + `" not found`: {Kind: mco.ReasonConfigMissing, Config: old},
	"bootstrap generated MC " + old + " does not match in-cluster MC generated by the controller":                 {Kind: mco.ReasonBootstrap},

	"error enabling units: Failed to enable unit: Unit file autofs.service does not exist.\n":                                                                                                 {Kind: mco.ReasonApply, Path: unit},
	"error enabling units: Created symlink /etc/systemd/system/multi-user.target.wants/a.service → /etc/systemd/system/a.service.\nFailed to enable unit: Unit autofs.service does not exist": {Kind: mco.ReasonApply, Path: unit},
	`failed to retrieve file ownership for file "/etc/x": failed to retrieve UserID for username: app`:                                                                                        {Kind: mco.ReasonApply, Path: "/etc/x"},
	`could not decode file "/etc/x": could not decode file content string: missing data prefix`:                                                                                               {Kind: mco.ReasonApply, Path: "/etc/x"},
	`failed to create directory "/usr/share/x": mkdir /usr/share/x: read-only file system`:                                                                                                    {Kind: mco.ReasonApply, Path: "/usr/share/x"},
	"Could not apply update: reloading crio configuration failed. Error: error running systemctl reload crio.service: exit 1":                                                                 {Kind: mco.ReasonApply},
	`daemon could not write systemd unit: write /etc/systemd/system/.a123: no space left on device`:                                                                                           {},
	"error rolling back files writes: [error enabling units: x, y]":                                                                                                                           {},

	"failed to drain node (5 tries): timed out waiting for the condition: error when evicting pod \"db-0\"":       {Kind: mco.ReasonDrain},
	"failed to drain node : worker-0 after 1 hour":                                                                {Kind: mco.ReasonDrain},
	"failed to drain node: worker-0 after 1 hour. Please see machine-config-controller logs for more information": {Kind: mco.ReasonDrain},
	"failed to uncordon node: worker-0 after 10 minutes.":                                                         {Kind: mco.ReasonUncordon},

	"failed to run pivot: failed to start machine-config-daemon-host.service: exit status 1":                 {Kind: mco.ReasonOSUpdate},
	"failed to update OS to " + image + " : error running rpm-ostree rebase: no space left on device":        {Kind: mco.ReasonOSUpdate, Image: image},
	"Failed to update OS to " + image + " after retries: timed out waiting for the condition":                {Kind: mco.ReasonOSUpdate, Image: image},
	"error running rpm-ostree update --install usbguard: error: Packages not found: usbguard: exit status 1": {Kind: mco.ReasonOSUpdate},
	"failed to remove rollback: error running rpm-ostree cleanup -r: exit status 1":                          {Kind: mco.ReasonOSUnwell},

	"Failed to render configuration for pool worker: Ignoring MC 99-worker-generated-kubelet generated by older version abc (my version: def)":               {Kind: mco.ReasonPassing, Config: "99-worker-generated-kubelet"},
	"Failed to render configuration for pool worker: could not generate rendered MachineConfig: Ignoring controller config generated from a (my version: b)": {Kind: mco.ReasonPassing},

	"could not calculate config diff: parsing new Ignition config failed with error: config is not valid Report: path conflicts with systemd unit or dropin": {Kind: mco.ReasonPathConflict},
	"could not calculate config diff: parsing new Ignition config failed with error: config is not valid":                                                    {Kind: mco.ReasonInvalid},
	"Failed to render configuration for pool worker: MachineConfigPool worker targets a RHEL 10 OS image where runc is not available.":                       {Kind: mco.ReasonInvalid},
	`Failed to render configuration for pool worker: controllerconfig.machineconfiguration.openshift.io "machine-config-controller" not found`:               {Kind: mco.ReasonPassing},

	"failed to drain node (5 tries): dial tcp 172.30.0.1:443: connect: connection timed out":                            {Kind: mco.ReasonDrain},
	`unexpected on-disk state validating against registry.example:5000/os@sha256:1: content mismatch for file "/etc/x"`: {Kind: mco.ReasonFileMismatch, DiskImage: "registry.example:5000/os@sha256:1", Path: "/etc/x"},

	`restoring "/etc/x" from orig file "/etc/machine-config-daemon/orig/etc/x.mcdorig": cp: cannot stat: exit status 1`: {Kind: mco.ReasonApply, Path: "/etc/x"},
	"unable to delete /etc/x: remove /etc/x: directory not empty":                                                       {Kind: mco.ReasonApply, Path: "/etc/x"},
	"rename /etc/.x123 /etc/x: device or resource busy":                                                                 {Kind: mco.ReasonApply, Path: "/etc/x"},

	"error running chcon -R -t var_run_t /run/mco-machine-os-content/os-content-1: chcon: cannot access: exit status 1":                 {Kind: mco.ReasonOSUpdate},
	"Error checking type of update image: failed to run command skopeo (6 tries): running skopeo inspect docker://" + image + " failed": {Kind: mco.ReasonOSUpdate, Image: image},
	"failed to run command nice (6 tries): running nice -- ionice -c 3 podman pull -q " + image + " failed: exit status 125":            {Kind: mco.ReasonOSUpdate, Image: image},
	"No kernel-rt package available in the OSContainer with URL " + image:                                                               {Kind: mco.ReasonOSUpdate, Image: image},
	"Updating kernel on non-RHCOS nodes is not supported":                                                                               {Kind: mco.ReasonOSUpdate},
	"missing data prefix":                 {Kind: mco.ReasonApply},
	"illegal base64 data at input byte 8": {Kind: mco.ReasonApply},
	"No refs found in repo":               {Kind: mco.ReasonOSUpdate},
	`parsing booted osImageURL: parsing reference: "<not pivoted>": invalid reference format`: {Kind: mco.ReasonOSUnwell},

	"exit status 1": {},
	"reboot command failed, something is seriously wrong": {},
	"": {},
}

// asRead is a reason as it reaches the parser.
func asRead(reason string) string {
	return mco.ReadNode(&corev1.Node{ObjectMeta: metav1.ObjectMeta{Annotations: map[string]string{mco.ReasonAnnotation: reason}}}).Reason
}

func TestParseReason(t *testing.T) {
	for text, want := range reasons {
		t.Run(text, func(t *testing.T) { NewWithT(t).Expect(mco.ParseReason(asRead(text))).To(Equal(want)) })
	}
}

func TestExcerptWithholdsWhatMayBeContents(t *testing.T) {
	g := NewWithT(t)
	for _, text := range []string{
		"content mismatch for file \"/etc/x\" (-want +got):\n- hunter2\n+ other",
		"could not unmarshal kubeconfig into struct. Data: token: hunter2, Error: x",
		"parsing failed\nReport: invalid unit content: hunter2",
		`could not decode file "/etc/x": bad URL data:,hunter2`,
		`cannot parse {"auths":{"a":"hunter2"}}`,
		`error running systemctl: unknown key 'hunter2'`,
		`error running skopeo: https://user:hunter2@proxy.example failed`,
		"error running rpm-ostree kargs --append=rd.luks.key=hunter2: exit status 1",
	} {
		g.Expect(mco.Excerpt(text)).NotTo(ContainSubstring("hunter2"))
	}
	g.Expect(mco.Excerpt(`could not stat file "/etc/x": pulling ` + image)).To(And(ContainSubstring(`"/etc/x"`), ContainSubstring(image)))
}

func FuzzParseReason(f *testing.F) {
	for text := range reasons {
		f.Add(text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		read := asRead(text)
		r := mco.ParseReason(read)
		for _, shown := range []string{read, mco.Excerpt(read), r.Config, r.Path, r.Image} {
			if !utf8.ValidString(shown) || utf8.RuneCountInString(shown) > 2100 || strings.ContainsFunc(shown, unicode.IsControl) {
				t.Errorf("%q is not fit to show", shown)
			}
		}
		if strings.Trim(r.Config, "abcdefghijklmnopqrstuvwxyz0123456789.-") != "" {
			t.Errorf("%q is not the name of a config", r.Config)
		}
	})
}
