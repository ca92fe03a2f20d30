package host_test

import (
	"bytes"
	"compress/gzip"
	"context"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"syscall"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/vincent-petithory/dataurl"
	"golang.org/x/sys/unix"

	"mcremediation.io/operator/internal/agent"
)

func gzipped(t *testing.T, text string) string {
	t.Helper()
	var buffer bytes.Buffer
	writer := gzip.NewWriter(&buffer)
	if _, err := writer.Write([]byte(text)); err != nil || writer.Close() != nil {
		t.Fatal("cannot compress")
	}
	return buffer.String()
}

func TestRestoreChangesExactlyWhatTheDaemonWouldReject(t *testing.T) {
	const dropin = units + "a.service.d/10-a.conf"
	plain := file("/etc/a", secret)
	packed := gzipped(t, "text")
	packedFile := fmt.Sprintf(`{"path":"/etc/a","contents":{"compression":"gzip","source":%q}}`, dataurl.EncodeBytes([]byte(packed)))
	emptyDropin := `{"name":"a.service","dropins":[{"name":"10-a.conf"}]}`
	masked := `{"name":"a.service","mask":true,"contents":"[Unit]"}`

	for name, tc := range map[string]struct {
		only         string // a version's first digit
		files, units string
		disk         tree
		changes      tree // "" is a removal
	}{
		"sound file":       {files: plain, disk: tree{"/etc/a": "644 " + secret}},
		"edited file":      {files: plain, disk: tree{"/etc/a": "644 hunter3"}, changes: tree{"/etc/a": "644 " + secret}},
		"missing parents":  {files: file("/etc/x/y/a", "a"), changes: tree{"/etc/x/y/a": "644 a"}},
		"mode":             {files: file("/etc/a", "a", `"mode":511`), disk: tree{"/etc/a": "644 a"}, changes: tree{"/etc/a": "777 a"}},
		"setuid on disk":   {files: file("/etc/a", "a", `"mode":493`), disk: tree{"/etc/a": "4755 a"}, changes: tree{"/etc/a": "755 a"}},
		"owner alone":      {files: file("/etc/a", "a", `"user":{"id":4242}`), disk: tree{"/etc/a": "644 a"}},
		"no source":        {only: "3", files: `{"path":"/etc/a"}`, disk: tree{"/etc/a": "644 x"}, changes: tree{"/etc/a": "644 "}},
		"gzip":             {files: packedFile, disk: tree{"/etc/a": "644 x"}, changes: tree{"/etc/a": "644 text"}},
		"gzip before 4.10": {files: packedFile, disk: tree{"/etc/a": "644 " + packed}},
		"last entry wins":  {only: "2", files: file("/etc/a", "1") + "," + file("/etc/a", "2"), changes: tree{"/etc/a": "644 2"}},
		"rotated files": {
			files: file("/etc/kubernetes/kubelet-ca.crt", "old") + "," + file("/etc/mco/internal-registry-pull-secret.json", "old") + "," +
				file("/etc/kubernetes/static-pod-resources/configmaps/cloud-config/ca-bundle.pem", "old") + "," + file("/etc/kubernetes/kubeconfig", "old"),
			disk: tree{"/etc/kubernetes/kubelet-ca.crt": "644 new"},
		},
		"the forcefile": {files: file("/run/machine-config-daemon-force", "")},
		"linked directories": {
			files:   file("/home/core/a", "a") + "," + file("/opt/b", "b") + "," + file("/usr/local/bin/c", "c"),
			changes: tree{"/var/home/core/a": "644 a", "/var/opt/b": "644 b", "/var/usrlocal/bin/c": "644 c"},
		},
		"link that climbs past the root": {files: file("/srv/a", "a"), disk: tree{"/srv": "-> ../../../var/opt"}, changes: tree{"/var/opt/a": "644 a"}},
		"file replaced by a link":        {files: file("/etc/a", "a"), disk: tree{"/etc/a": "-> b", "/etc/b": "644 a"}, changes: tree{"/etc/a": "644 a"}},
		"file replaced by a directory": {
			files: file("/etc/a", "a"), disk: tree{"/etc/a/x/y": "644 y", "/etc/a/z": "-> /etc/b", "/etc/b": "644 b"},
			changes: tree{"/etc/a": "644 a", "/etc/a/x/y": "", "/etc/a/z": ""},
		},
		"unit and drop-in": {
			units:   `{"name":"a.service","contents":"[Unit]","dropins":[{"name":"10-a.conf","contents":"[Service]"}]}`,
			disk:    tree{units + "a.service": "-> /dev/null", dropin: "600 [Service]", units + "a.service.d/99-own.conf": "644 x"},
			changes: tree{units + "a.service": "644 [Unit]", dropin: "644 [Service]"},
		},
		"empty drop-in, absent":        {only: "3", units: emptyDropin},
		"empty drop-in, empty":         {units: emptyDropin, disk: tree{dropin: "644 "}},
		"empty drop-in, broken link":   {only: "3", units: emptyDropin, disk: tree{dropin: "-> /nowhere"}},
		"empty drop-in, filled":        {only: "3", units: emptyDropin, disk: tree{dropin: "644 x"}, changes: tree{dropin: ""}},
		"empty drop-in, absent in 2.2": {only: "2", units: emptyDropin, changes: tree{dropin: "644 "}},
		"mask in place":                {units: masked, disk: tree{units + "a.service": "-> ../../../dev/null"}},
		"mask replaced":                {units: masked, disk: tree{units + "a.service": "644 x"}, changes: tree{units + "a.service": "-> /dev/null"}},
		"mask that loops":              {units: masked, disk: tree{units + "a.service": "-> a.service"}, changes: tree{units + "a.service": "-> /dev/null"}},
		"mask without contents":        {units: `{"name":"a.service","mask":true}`, disk: tree{units + "a.service": "644 x"}},
		"enablement in 2.2": {
			only: "2", units: `{"name":"a.service","enabled":true,"contents":"[Install]\nWantedBy=a.target"}`,
			disk: tree{units + "a.service": "644 [Install]\nWantedBy=a.target"},
		},
		"file and drop-in that agree": {
			files: file(dropin, "x"), units: `{"name":"a.service","dropins":[{"name":"10-a.conf","contents":"x"}]}`, changes: tree{dropin: "644 x"},
		},
	} {
		for _, version := range []string{"2.2.0", "3.1.0", "3.5.0"} {
			if tc.only != "" && tc.only != version[:1] {
				continue
			}
			t.Run(name+"/"+version, func(t *testing.T) {
				t.Parallel()
				n := newNode(t)
				n.setConfig(ignition(version, tc.files, tc.units))
				n.plant(tc.disk)
				want := n.tree("/")
				maps.Copy(want, tc.changes)
				maps.DeleteFunc(want, func(_, description string) bool { return description == "" })

				if len(tc.changes) > 0 {
					expectOutcome(t, n.restore("first"), agent.Done, "restored")
				}
				expectOutcome(t, n.restore("second"), agent.NothingToDo, "")
				n.expectTree("/", want)
				if n.exists(backups + "/second") {
					t.Error("a run with nothing to do made a backup")
				}
			})
		}
	}
}

func TestRestoreChangesNothingWhenItCannotRestoreEverything(t *testing.T) {
	const dropin = units + "crio.service.d/10-default-env.conf"
	with := func(files, units string) string { return ignition("3.2.0", file("/etc/drifted", "a")+files, units) }
	crio := func(contents string) string {
		return `{"name":"crio.service","dropins":[{"name":"10-default-env.conf","contents":` + quote(contents) + `}]}`
	}
	for name, tc := range map[string]struct {
		config  string
		disk    tree
		message string
	}{
		"file and drop-in":        {config: with(","+file(dropin, secret), crio("b")), message: "contradicts itself"},
		"file and drop-in in 2.2": {config: ignition("2.2.0", file(dropin, "a"), crio(secret)), message: "contradicts itself"},
		"file and empty drop-in":  {config: with(","+file(dropin, "a"), crio("")), message: "contradicts itself"},
		"file and bare mask":      {config: with(","+file(units+"a.service", "a"), `{"name":"a.service","mask":false}`), message: "contradicts itself"},
		"paths that meet":         {config: with(","+file("/opt/a", "1")+","+file("/var/opt/a", "2"), ""), message: "contradicts itself"},
		"file under a file":       {config: with(","+file("/etc/a", "1")+","+file("/etc/a/b", "2"), ""), message: "contradicts itself"},
		"setuid in the config":    {config: with(","+file("/etc/a", "a", `"mode":2541`), ""), message: "mode 04755"},
		"append":                  {config: with(","+file("/etc/a", "a", `"append":[{}]`), ""), message: "append"},
		"relative path":           {config: with(","+file("../a", "a"), ""), message: "absolute"},
		"unit name with a slash":  {config: with("", `{"name":"../a.service","contents":"x"}`), message: "not a file name"},
		"not a data URL":          {config: with(`,{"path":"/etc/a","contents":{"source":"data:text/plain;`+secret+`,x"}}`, ""), message: "data URL"},
		"not gzip":                {config: with(`,{"path":"/etc/a","contents":{"compression":"gzip","source":"data:,`+secret+`-and-more"}}`, ""), message: "gzip"},
		"wrong type":              {config: with(`,{"path":"/etc/a","mode":"`+secret+`"}`, ""), message: "wrong type"},
		"not JSON":                {config: secret, message: "not valid JSON"},
		"unknown version":         {config: ignition("4.0.0", file("/etc/drifted", "a"), ""), message: "version"},
		"unknown user":            {config: with(","+file("/etc/a", "a", `"user":{"name":"ghost"}`), ""), message: `"ghost"`},
		"parent is a file":        {config: with(","+file("/etc/a/b", "b"), ""), disk: tree{"/etc/a": "644 a"}, message: "not a directory"},
		"parent loops":            {config: with(","+file("/etc/a/b", "b"), ""), disk: tree{"/etc/a": "-> a"}, message: "symbolic links"},
		"no room for a backup":    {config: with("", ""), disk: tree{stateDir: "644 x"}, message: "keeping a copy"},
		"alias taken": {
			config: with("", `{"name":"a.service","enabled":true,"contents":"[Install]\nAlias=b.service"}`),
			disk:   tree{units + "b.service": "644 b"}, message: "in the way",
		},
		"specifier": {config: with("", `{"name":"a.service","enabled":true,"contents":"[Install]\nWantedBy=%p.target"}`), message: "systemctl enable"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			n := newNode(t)
			n.setConfig(tc.config)
			n.plant(tc.disk)
			n.write("/etc/drifted", "edited", 0o644)
			before := n.tree("/")
			expectOutcome(t, n.restore("step"), agent.Failed, tc.message)
			n.expectTree("/", before)
		})
	}
}

func TestRestoreRefusesAnotherBootOrConfig(t *testing.T) {
	n := newNode(t)
	expectOutcome(t, n.restore("step"), agent.NoConfig, "does not exist")
	n.setConfig(ignition("3.2.0", file("/etc/a", "a"), ""))
	before := n.tree("/")

	request := agent.Request{BootID: "boot-0", StepID: "step", Config: "rendered-1"}
	expectOutcome(t, n.RestoreFiles(t.Context(), request), agent.WrongBoot, "boot-1")

	request.BootID, request.Config = "boot-1", "rendered-0"
	result := n.RestoreFiles(t.Context(), request)
	expectOutcome(t, result, agent.WrongConfig, "rendered-0")
	if result.Config != "rendered-1" {
		t.Errorf("got config %q, want the one on the disk", result.Config)
	}

	request.Config = "rendered-1"
	stopped, stop := context.WithCancel(t.Context())
	stop()
	expectOutcome(t, n.RestoreFiles(stopped, request), agent.Interrupted, "no file was replaced")

	n.expectTree("/", before)
	if n.exists(stateDir) {
		t.Error("a refusal left state on the host")
	}
}

func TestRestoreDoesNotFollowALinkOutOfTheRoot(t *testing.T) {
	n := newNode(t)
	outside := filepath.Join(filepath.Dir(n.dir), "outside")
	n.must(os.Mkdir(outside, 0o755))
	n.setConfig(ignition("3.2.0", file("/etc/d/a", "a"), ""))
	for _, target := range []string{outside, "../../outside"} {
		n.link("/etc/d", target)
		expectOutcome(t, n.restore("step"), agent.Failed, "broken symbolic link")
		n.expectTree("../outside", tree{})
	}
}

func TestRestoreReplacesOnlyDriftedFiles(t *testing.T) {
	n := newNode(t)
	n.setConfig(ignition("3.2.0", file("/etc/sound", "a")+","+file("/etc/edited", "b")+","+file("/etc/pipe", "c"), ""))
	n.plant(tree{"/etc/sound": "644 a", "/etc/edited": "644 x"})
	n.must(os.Link(n.path("/etc/sound"), n.path("/sound")))
	n.must(os.Link(n.path("/etc/edited"), n.path("/edited")))
	n.must(unix.Mkfifo(n.path("/etc/pipe"), 0o644))

	want := agent.Result{
		Outcome: agent.Done, Message: "restored 2 paths from rendered-1", Config: "rendered-1",
		Checked: 3, Restored: 2, Paths: []string{"/etc/edited", "/etc/pipe"}, BackupDir: backups + "/step",
	}
	if diff := cmp.Diff(want, n.restore("step")); diff != "" {
		t.Errorf("result (-want +got):\n%s", diff)
	}
	if links := n.stat("/etc/sound").Nlink; links != 2 {
		t.Error("the sound file was replaced")
	}
	// A reader that had the old file open still sees all of it.
	n.expectTree("/edited", tree{"/edited": "644 x"})
}

func (n *node) stat(hostPath string) (stat syscall.Stat_t) {
	n.t.Helper()
	n.must(syscall.Lstat(n.path(hostPath), &stat))
	return stat
}

func TestRestoreSetsTheOwner(t *testing.T) {
	if os.Geteuid() != 0 {
		t.Skip("only root can give a file away")
	}
	n := newNode(t)
	n.plant(tree{
		"/etc/passwd": "644 root:x:0:0\ncore:x:1000:1000\n", "/usr/lib/passwd": "644 core:x:1:1\nchrony:x:994:992\n",
		"/etc/group": "644 wheel:x:10:core\n", "/etc/default": "644 edited",
	})
	n.must(os.Chown(n.path("/etc/default"), 5, 5))
	n.setConfig(ignition("3.2.0", file("/etc/default", "a")+","+
		file("/etc/named", "a", `"user":{"name":"core"},"group":{"name":"wheel"}`)+","+
		file("/etc/system", "a", `"user":{"name":"chrony"}`)+","+
		file("/etc/numbered", "a", `"user":{"id":7,"name":"core"},"group":{"id":8}`), ""))
	expectOutcome(t, n.restore("step"), agent.Done, "")
	for path, want := range map[string][2]uint32{"/etc/default": {0, 0}, "/etc/named": {1000, 10}, "/etc/system": {994, 0}, "/etc/numbered": {7, 8}} {
		if stat := n.stat(path); [2]uint32{stat.Uid, stat.Gid} != want {
			t.Errorf("%s belongs to %d:%d, want %v", path, stat.Uid, stat.Gid, want)
		}
	}
}

func TestRestoreKeepsTheSELinuxLabelUnlessItIsStray(t *testing.T) {
	for label, kept := range map[string]bool{"system_u:object_r:bin_t:s0": true, "unconfined_u:object_r:admin_home_t:s0": false} {
		n := newNode(t)
		n.setConfig(ignition("3.2.0", file("/etc/a", "a"), ""))
		n.write("/etc/a", "edited", 0o644)
		if err := unix.Setxattr(n.path("/etc/a"), "security.selinux", []byte(label+"\x00"), 0); err != nil {
			t.Skipf("cannot label a file here: %v", err)
		}
		expectOutcome(t, n.restore("step"), agent.Done, "")
		got := make([]byte, 256)
		size, _ := unix.Getxattr(n.path("/etc/a"), "security.selinux", got)
		if got = got[:max(size, 0)]; (string(got) == label+"\x00") != kept {
			t.Errorf("label %s became %q", label, got)
		}
	}
}

func TestCheckFindsWhatARestoreWouldAndChangesNothing(t *testing.T) {
	n := newNode(t)
	n.setConfig(ignition("3.2.0", file("/etc/a", "a"), ""))
	n.write("/etc/a", "edited", 0o644)
	before := n.tree("/")
	request := agent.Request{BootID: "boot-1", Config: "rendered-1"}
	result := n.CheckFiles(t.Context(), request)
	if result.Outcome != agent.Drifted || !slices.Equal(result.Paths, []string{"/etc/a"}) {
		t.Errorf("got %+v, want /etc/a to have drifted", result)
	}
	n.expectTree("/", before)

	expectOutcome(t, n.restore("step"), agent.Done, "restored")
	expectOutcome(t, n.CheckFiles(t.Context(), request), agent.NothingToDo, "no file")
}
