package host_test

import (
	"bytes"
	"encoding/json"
	"fmt"
	"os"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"mcremediation.io/operator/internal/agent"
	"mcremediation.io/operator/internal/agent/host"
)

func TestBackupFormat(t *testing.T) {
	n := newNode(t)
	n.setConfig(ignition("3.2.0", file("/opt/file", "a")+","+file("/etc/link", "a")+","+file("/etc/dir", "a")+","+file("/etc/gone", "a"), ""))
	n.plant(tree{"/var/opt/file": "4755 " + secret, "/etc/link": "-> elsewhere", "/etc/dir/inner": "640 inner"})
	n.must(os.Chmod(n.path("/etc/dir"), 0o750))
	expectOutcome(t, n.restore("step"), agent.Done, "")

	const dir = backups + "/step"
	n.expectTree(dir+"/files", tree{dir + "/files/opt/file": "600 " + secret, dir + "/files/etc/dir/inner": "600 inner"})
	for _, private := range []string{stateDir, backups, dir, dir + "/files", dir + "/manifest.json"} {
		if mode := n.stat(private).Mode; mode&0o077 != 0 {
			t.Errorf("%s has mode %o", private, mode)
		}
	}

	data, err := os.ReadFile(n.path(dir + "/manifest.json"))
	n.must(err)
	var got bytes.Buffer
	n.must(json.Compact(&got, data))
	want := strings.ReplaceAll(`{"version":1,"stepID":"step","config":"rendered-1","bootID":"boot-1","createdAt":"2026-01-02T03:04:05Z","entries":[`+
		`{"path":"/opt/file","type":"file","mode":"4755","owner":"ME"},`+
		`{"path":"/etc/link","type":"symlink","mode":"0777","owner":"ME","target":"elsewhere"},`+
		`{"path":"/etc/dir","type":"directory","mode":"0750","owner":"ME","children":[{"path":"/etc/dir/inner","type":"file","mode":"0640","owner":"ME"}]},`+
		`{"path":"/etc/gone","type":"absent"}]}`, "ME", fmt.Sprintf("%d:%d", os.Geteuid(), os.Getegid()))
	// Files have labels only where the test runs under SELinux.
	if diff := cmp.Diff(want, regexp.MustCompile(`,"label":"[^"]*"`).ReplaceAllString(got.String(), "")); diff != "" {
		t.Errorf("manifest (-want +got):\n%s", diff)
	}
}

func TestRunningAStepAgainKeepsEveryBackup(t *testing.T) {
	n := newNode(t)
	n.setConfig(ignition("3.2.0", file("/etc/a", "a"), ""))
	dirs := []string{backups + "/step", backups + "/step/run-2", backups + "/step/run-3"}
	for _, dir := range dirs {
		n.write("/etc/a", "kept in "+dir, 0o644)
		if result := n.restore("step"); result.BackupDir != dir {
			t.Fatalf("got %+v, want a backup in %s", result, dir)
		}
	}
	for _, dir := range dirs {
		n.expectTree(dir+"/files", tree{dir + "/files/etc/a": "600 kept in " + dir})
	}
	if result := n.restore("step"); result.Outcome != agent.Done || !result.Repeated || result.BackupDir != dirs[0] || result.Restored != 1 {
		t.Errorf("got %+v, want the first run's result", result)
	}
}

func TestOnlyBackupsThatAreOldAndSurplusArePruned(t *testing.T) {
	n := newNode(t)
	n.setConfig(ignition("3.2.0", file("/etc/a", "a"), ""))
	n.write(backups+"/newer-format/manifest.json", `{"version":2,"stepID":"newer-format"}`, 0o600)
	drift := func(step int, after time.Duration) {
		n.now = n.now.Add(after)
		n.write("/etc/a", "edited", 0o644)
		expectOutcome(t, n.restore(fmt.Sprint(step)), agent.Done, "")
	}
	for step := range 12 {
		drift(step, time.Hour)
	}
	if !n.exists(backups + "/0") {
		t.Error("a recent backup was pruned")
	}
	drift(12, 91*24*time.Hour)
	for name, want := range map[string]bool{"0": false, "2": false, "3": true, "12": true, "newer-format": true} {
		if got := n.exists(backups + "/" + name); got != want {
			t.Errorf("backup %s exists: %t, want %t", name, got, want)
		}
	}
}

func TestAFileTooLargeToKeepIsNotReplaced(t *testing.T) {
	n := newNode(t)
	n.setConfig(ignition("3.2.0", file("/etc/a", "a"), ""))
	n.write("/etc/a", "", 0o644)
	n.must(os.Truncate(n.path("/etc/a"), 1<<30))
	expectOutcome(t, n.restore("step"), agent.Failed, "would exceed")
	if size := n.stat("/etc/a").Size; size != 1<<30 {
		t.Errorf("the file has %d bytes", size)
	}
	n.expectTree(backups, tree{})
}

func TestAChangeDuringTheBackupStopsTheRestore(t *testing.T) {
	for name, tc := range map[string]struct {
		change  tree
		outcome agent.Outcome
	}{
		"an edit":   {tree{"/etc/a": "644 edited again"}, agent.Failed},
		"an update": {tree{configFile: `644 {"metadata":{"name":"rendered-2"}}`}, agent.WrongConfig},
	} {
		t.Run(name, func(t *testing.T) {
			n := newNode(t)
			n.setConfig(ignition("3.2.0", file("/etc/a", "a"), ""))
			n.write("/etc/a", "edited", 0o644)
			want := n.tree("/")
			for path, description := range tc.change {
				want[path] = description
			}
			// The clock is read as the backup begins.
			h, err := host.Open(n.dir, func() time.Time { n.plant(tc.change); return n.now })
			n.must(err)
			defer h.Close()
			result := h.RestoreFiles(t.Context(), agent.Request{BootID: "boot-1", StepID: "step", Config: "rendered-1"})
			expectOutcome(t, result, tc.outcome, "no file was replaced")
			n.expectTree("/", want)
		})
	}
}
