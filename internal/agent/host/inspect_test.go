package host_test

import (
	"context"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"golang.org/x/sys/unix"

	"mcremediation.io/operator/internal/agent"
	"mcremediation.io/operator/internal/agent/host"
	"mcremediation.io/operator/internal/inspection"
)

const (
	installable = "[Service]\nExecStart=/usr/bin/true\n[Install]\nWantedBy=multi-user.target\n"
	wantedBy    = "multi-user.target.wants/"
)

// newInspected is a node on which every part can be read. Its rpm-ostree prints /status and /kargs.
func newInspected(t *testing.T) *node {
	n := newNode(t)
	n.WithoutChroot()
	n.plant(tree{
		"/usr/bin/rpm-ostree":                "755 #!/bin/sh\ncat \"$1\"",
		"/usr/bin/journalctl":                "755 #!/bin/sh\n",
		"/status":                            `644 {"deployments":[{"booted":true}]}`,
		"/kargs":                             "644 rw\n",
		"/proc/cmdline":                      "644 rw\n",
		"/boot/ostree/rhcos-1/vmlinuz":       "644 kernel",
		"/sysroot/ostree/repo/config":        "644 ",
		units + "kubelet.service":            "644 " + installable,
		units + wantedBy + "kubelet.service": "-> " + units + "kubelet.service",
	})
	n.setConfig(ignition("3.2.0", "", ""))
	return n
}

// reading is what would arrive at the other end.
func (n *node) reading(timeout time.Duration) inspection.Reading {
	n.t.Helper()
	read, err := n.Inspect(n.t.Context(), agent.Request{BootID: "boot-1", Timeout: timeout})
	n.must(err)
	encoded := read.Encode()
	if strings.Contains(string(encoded), secret) {
		n.t.Errorf("the reading has a secret: %s", encoded)
	}
	read, err = inspection.Decode(encoded)
	n.must(err)
	return read
}

func expectSame[T any](t *testing.T, what string, want, got T) {
	t.Helper()
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("%s (-want +got):\n%s", what, diff)
	}
}

func unreadParts(r inspection.Reading) (parts []inspection.Part) {
	for _, u := range r.Unread {
		parts = append(parts, u.Part)
	}
	return parts
}

func TestInspectReadsTheOSAndChangesNothing(t *testing.T) {
	n := newInspected(t)
	n.plant(tree{
		configFile: `644 {"metadata":{"name":"rendered-1"},"spec":{"config":` + ignition("3.2.0", "", "") + `,"osImageURL":"r.example/os:1",
			"kernelType":"realtime","extensions":["usbguard"],"kernelArguments":["nosmt key=` + secret + `","motd=\"a ` + secret + ` b\""]}}`,
		"/etc/machine-config-daemon/currentimage": "644 me:" + secret + "@r.example/built:2\n",
		"/proc/cmdline":                       `644 rw key=old "motd=a ` + secret + ` b"` + "\n",
		"/kargs":                              "644 rw nosmt key=" + secret + "\n",
		"/proc/sys/kernel/osrelease":          "644 5.14.0\n",
		"/boot/ostree/finalize-failure.stamp": "644 No space left",
		"/run/machine-config-daemon-force":    "644 " + secret,
		"/status": `644 {"transaction":["Upgrade",":1.7","/os"],"deployments":[
			{"staged":true,"container-image-reference":"ostree-unverified-registry:r.example/os:3","requested-packages":["kernel-rt-core"],"requested-base-removals":["kernel"]},
			{}, {"booted":true,"version":"9.6","custom-origin":["pivot://r.example/os:1"]}, {"pinned":true}]}`,
	})
	before, longAgo := n.tree("/"), time.Unix(1, 0)
	n.must(os.Chtimes(n.path(configFile), longAgo, longAgo))

	got := n.reading(0)

	var stat unix.Stat_t
	n.must(unix.Stat(n.path(configFile), &stat))
	expectSame(t, "when the config was last read", longAgo.Unix(), stat.Atim.Sec)
	n.expectTree("/", before)
	if got.Boot == nil || got.Sysroot == nil || got.Boot.TotalBytes == 0 || len(got.Examined) != 11 {
		t.Errorf("got %+v, want every part", got)
	}
	yes, no := new(true), new(false)
	expectSame(t, "the reading", inspection.Reading{
		Examined: got.Examined, Boot: got.Boot, Sysroot: got.Sysroot, KernelBytes: uint64(len("kernel")),
		Config: &inspection.Config{Name: "rendered-1", Image: "[withheld]@r.example/built:2", ImageMode: true, Kernel: "realtime", Extensions: []string{"usbguard"}},
		Deployments: []inspection.Deployment{
			{Role: inspection.Staged, Image: "r.example/os:3", Kernel: "realtime", Packages: []string{"kernel-rt-core"}, Removed: []string{"kernel"}},
			{Role: inspection.Pending, Kernel: "default"},
			{Role: inspection.Booted, Image: "r.example/os:1", Version: "9.6", Kernel: "default"},
			{Role: inspection.Rollback, Pinned: true, Kernel: "default"},
		},
		Transaction: &inspection.Transaction{Method: "Upgrade", Caller: ":1.7"}, KernelRelease: "5.14.0",
		Arguments: []inspection.Argument{
			{Text: "nosmt", Running: no, Next: yes, Config: yes},
			{Text: "key=[withheld]", Running: no, Next: yes, Config: yes},
			{Text: "motd=[withheld]", Running: yes, Next: no, Config: yes},
			{Text: "rw", Running: yes, Next: yes, Config: no},
			{Text: "key=[withheld]", Running: yes, Next: no, Config: no},
		},
		FinalizeFailure: "No space left", Forcefile: &inspection.Forcefile{},
		Units: []inspection.Unit{{Name: "kubelet.service", State: inspection.Enabled}, {Name: "crio.service", State: inspection.NotFound}},
	}, got)
}

func TestInspectNamesEachKindOfDrift(t *testing.T) {
	n := newInspected(t)
	var files []string
	for _, name := range []string{"same", "edited", "mode", "both", "gone", "link", "file/below", "loop/below", "kubernetes/kubeconfig"} {
		files = append(files, file("/etc/"+name, secret))
	}
	n.setConfig(ignition("3.2.0", strings.Join(files, ","),
		`{"name":"off.service","mask":true,"contents":"x","dropins":[{"name":"none.conf"},{"name":"filled.conf"}]}`))
	n.plant(tree{
		"/etc/same": "644 " + secret, "/etc/edited": "644 " + secret + "!", "/etc/mode": "600 " + secret, "/etc/both": "600 ", "/etc/link": "-> same",
		"/etc/file": "644 ", "/etc/loop": "-> loop", units + "off.service": "644 x", units + "off.service.d/filled.conf": "644 " + secret,
	})
	differs := func(path string, how ...inspection.Difference) inspection.Drift {
		return inspection.Drift{Path: path, Differences: how}
	}

	got := n.reading(0)

	expectSame(t, "drift", []inspection.Drift{
		differs("/etc/edited", inspection.WrongContents), differs("/etc/mode", inspection.WrongMode),
		differs("/etc/both", inspection.WrongContents, inspection.WrongMode), differs("/etc/gone", inspection.Missing),
		differs("/etc/link", inspection.WrongType), differs("/etc/file/below", inspection.Missing),
		differs(units+"off.service.d/filled.conf", inspection.WrongContents), differs(units+"off.service", inspection.WrongType),
	}, got.Drift)
	expectSame(t, "paths compared", 10, got.Compared)
	if len(got.Unread) == 0 || got.Unread[0].Part != inspection.PartDrift || !strings.HasPrefix(got.Unread[0].Why, "/etc/loop/below: ") {
		t.Errorf("got %v, want the path behind the loop", got.Unread)
	}
}

func TestInspectTellsTheStatesOfUnits(t *testing.T) {
	n := newInspected(t)
	const vendor = "/usr/lib/systemd/system/"
	var wishes []string
	for _, name := range []string{"on", "off", "runtime", "static", "absent", "empty", "getty@tty1", "getty@"} {
		wishes = append(wishes, fmt.Sprintf(`{"name":"%s.service","enabled":true}`, name))
	}
	n.setConfig(ignition("3.2.0", "", strings.Join(wishes, ",")+`,{"name":"unwished.service"},{"name":"kubelet.service","enabled":true}`))
	n.plant(tree{
		units + "kubelet.service": "-> /dev/null", vendor + "crio.service": "644 " + installable, "/run/systemd/system/crio.service": "-> /dev/null",
		vendor + "on.service": "644 " + installable, units + wantedBy + "on.service": "-> " + vendor + "on.service",
		vendor + "off.service":     "644 " + installable,
		vendor + "runtime.service": "644 " + installable, "/run/systemd/system/" + wantedBy + "runtime.service": "-> " + vendor + "runtime.service",
		vendor + "static.service": "644 [Service]\n", units + "empty.service": "644 ",
		vendor + "getty@.service": "644 " + installable, units + wantedBy + "getty@tty1.service": "-> " + vendor + "getty@.service",
	})
	var got []string
	for _, u := range n.reading(0).Units {
		got = append(got, fmt.Sprintf("%s %s/%s", strings.TrimSuffix(u.Name, ".service"), u.State, u.Wanted))
	}
	expectSame(t, "units", []string{
		"kubelet Masked/Enabled", "crio Masked/", "on Enabled/Enabled", "off Disabled/Enabled", "runtime EnabledUntilReboot/Enabled", "static Static/Enabled",
		"absent NotFound/Enabled", "empty Masked/Enabled", "getty@tty1 Enabled/Enabled", "getty@ Static/Enabled",
	}, got)
}

// setFlag does what chattr does, until the test ends.
func (n *node) setFlag(hostPath string, flag int) {
	file, err := os.Open(n.path(hostPath))
	n.must(err)
	n.t.Cleanup(func() { _ = file.Close() })
	flags, err := unix.IoctlGetUint32(int(file.Fd()), unix.FS_IOC_GETFLAGS)
	if err == nil {
		err = unix.IoctlSetPointerInt(int(file.Fd()), unix.FS_IOC_SETFLAGS, int(flags)|flag)
	}
	if err != nil {
		n.t.Skipf("this user or file system cannot make a file immutable: %v", err)
	}
	n.t.Cleanup(func() { n.must(unix.IoctlSetPointerInt(int(file.Fd()), unix.FS_IOC_SETFLAGS, int(flags))) })
}

func TestInspectFindsImmutableFilesAndDirectories(t *testing.T) {
	const immutable, appendOnly = 0x10, 0x20
	n := newInspected(t)
	var files []string
	for _, path := range []string{"/etc/a", "/etc/b", "/etc/free", "/etc/kubernetes/kubelet-ca.crt", "/etc/locked/new/file", "/opt/tool", "/top/file"} {
		files = append(files, file(path, ""))
	}
	n.setConfig(ignition("3.2.0", strings.Join(files, ","), ""))
	n.plant(tree{"/etc/a": "644 ", "/etc/b": "644 ", "/etc/free": "-> unmanaged", "/etc/unmanaged": "644 ", "/etc/kubernetes/kubelet-ca.crt": "644 ", "/etc/locked/x": "644 "})
	for _, path := range []string{"/", "/etc/a", "/etc/unmanaged", "/etc/kubernetes/kubelet-ca.crt", "/etc/locked", "/var/opt"} {
		n.setFlag(path, immutable)
	}
	n.setFlag("/etc/b", appendOnly)
	expectSame(t, "immutable paths", []string{"/etc/a", "/etc/b", "/etc/kubernetes/kubelet-ca.crt", "/etc/locked", "/opt"}, n.reading(0).Immutable)
}

func TestAPartThatCannotBeReadSpoilsNoOther(t *testing.T) {
	withConfig := []inspection.Part{inspection.PartConfig, inspection.PartDrift, inspection.PartImmutable, inspection.PartUnits}
	for name, c := range map[string]struct {
		remove string
		plant  tree
		unread []inspection.Part
	}{
		"no rpm-ostree":      {remove: "/usr/bin/rpm-ostree", unread: []inspection.Part{inspection.PartDeployments, inspection.PartNextArguments}},
		"no journal":         {remove: "/usr/bin/journalctl", unread: []inspection.Part{inspection.PartFinalization}},
		"no /boot":           {remove: "/boot", unread: []inspection.Part{inspection.PartBootSpace}},
		"no command line":    {remove: "/proc/cmdline", unread: []inspection.Part{inspection.PartCommandLine}},
		"no config":          {remove: configFile, unread: withConfig},
		"a damaged config":   {plant: tree{configFile: "644 {" + secret}, unread: withConfig},
		"a damaged status":   {plant: tree{"/status": "644 " + secret}, unread: []inspection.Part{inspection.PartDeployments}},
		"prose for an image": {plant: tree{"/etc/machine-config-daemon/currentimage": "644 my " + secret}, unread: []inspection.Part{inspection.PartConfig}},
	} {
		t.Run(name, func(t *testing.T) {
			n := newInspected(t)
			if n.plant(c.plant); c.remove != "" {
				n.vacate(c.remove)
			}
			got := n.reading(0)
			expectSame(t, "what was not read", c.unread, unreadParts(got))
			if got.Has(c.unread[0]) || !got.Has(inspection.PartForcefile) || got.Units[0].State != inspection.Enabled {
				t.Errorf("got %+v, want the rest read", got)
			}
		})
	}
}

func TestInspectGivesUpOnAReadThatHangs(t *testing.T) {
	n := newInspected(t)
	n.must(syscall.Mkfifo(n.vacate("/proc/cmdline"), 0o600))
	t.Cleanup(func() { n.must(os.WriteFile(n.path("/proc/cmdline"), nil, 0o600)) }) // that ends the read
	got := n.reading(2 * time.Second)
	if !slices.Contains(got.Unread, inspection.Unread{Part: inspection.PartCommandLine, Why: "the host did not answer in time"}) || got.Config == nil {
		t.Errorf("got %+v, want all but the command line", got)
	}
}

func TestInspectRefusesAnotherBootAndStopsWhenAsked(t *testing.T) {
	n := newInspected(t)
	_, err := n.Inspect(t.Context(), agent.Request{BootID: "boot-0"})
	expectOutcome(t, host.Failure(err), agent.WrongBoot, "boot-1")

	stopped, stop := context.WithCancel(t.Context())
	stop()
	if _, err := n.Inspect(stopped, agent.Request{BootID: "boot-1"}); !errors.Is(err, context.Canceled) {
		t.Errorf("got %v, want no reading from an agent that was stopped", err)
	}
}
