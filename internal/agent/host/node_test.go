package host_test

import (
	"encoding/json"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"github.com/vincent-petithory/dataurl"

	"mcremediation.io/operator/internal/agent"
	"mcremediation.io/operator/internal/agent/host"
)

const (
	bootIDFile = "/proc/sys/kernel/random/boot_id"
	configFile = "/etc/machine-config-daemon/currentconfig"
	stateDir   = "/var/lib/mcremediation"
	backups    = stateDir + "/backups"
	units      = "/etc/systemd/system/"
	secret     = "hunter2"
)

// node is a host in a temporary directory, laid out like CoreOS.
type node struct {
	*host.Host
	t   testing.TB
	dir string
	now time.Time
}

func newNode(t testing.TB) *node {
	t.Helper()
	n := &node{t: t, dir: filepath.Join(t.TempDir(), "host"), now: time.Date(2026, 1, 2, 3, 4, 5, 0, time.UTC)}
	n.write(bootIDFile, "boot-1\n", 0o644)
	for _, dir := range []string{"/run", "/var/home", "/var/opt", "/var/usrlocal"} {
		n.must(os.MkdirAll(n.path(dir), 0o755))
	}
	n.link("/home", "var/home")
	n.link("/opt", "/var/opt")
	n.link("/usr/local", "../var/usrlocal")
	var err error
	n.Host, err = host.Open(n.dir, func() time.Time { return n.now })
	n.must(err)
	t.Cleanup(func() { n.must(n.Close()) })
	return n
}

func (n *node) must(err error) {
	n.t.Helper()
	if err != nil {
		n.t.Fatal(err)
	}
}

func (n *node) path(hostPath string) string { return filepath.Join(n.dir, hostPath) }

// vacate makes room for a new entry, and returns its real path.
func (n *node) vacate(hostPath string) string {
	n.t.Helper()
	n.must(os.MkdirAll(filepath.Dir(n.path(hostPath)), 0o755))
	n.must(os.RemoveAll(n.path(hostPath)))
	return n.path(hostPath)
}

func (n *node) write(hostPath, contents string, mode fs.FileMode) {
	n.t.Helper()
	n.must(os.WriteFile(n.vacate(hostPath), []byte(contents), mode))
	n.must(os.Chmod(n.path(hostPath), mode))
}

func (n *node) link(hostPath, target string) {
	n.t.Helper()
	n.must(os.Symlink(target, n.vacate(hostPath)))
}

// tree describes files by path, each as "MODE CONTENTS" or "-> TARGET".
type tree map[string]string

func (n *node) plant(files tree) {
	n.t.Helper()
	for hostPath, description := range files {
		head, rest, _ := strings.Cut(description, " ")
		if head == "->" {
			n.link(hostPath, rest)
			continue
		}
		var mode fs.FileMode
		_, err := fmt.Sscanf(head, "%o", &mode)
		n.must(err)
		if mode&0o4000 != 0 {
			mode = mode.Perm() | fs.ModeSetuid
		}
		n.write(hostPath, rest, mode)
	}
}

// tree lists what is under dir, leaving out the agent's state unless dir is in it.
func (n *node) tree(dir string) tree {
	n.t.Helper()
	files := tree{}
	n.must(filepath.Walk(n.path(dir), func(name string, info fs.FileInfo, err error) error {
		hostPath := strings.TrimPrefix(name, n.dir)
		switch {
		case err != nil:
			return err
		case hostPath == stateDir:
			return fs.SkipDir
		case info.Mode().Type() == fs.ModeSymlink:
			target, err := os.Readlink(name)
			files[hostPath] = "-> " + target
			return err
		case info.Mode().IsRegular():
			mode := info.Mode().Perm()
			if info.Mode()&fs.ModeSetuid != 0 {
				mode |= 0o4000
			}
			contents, err := os.ReadFile(name)
			files[hostPath] = fmt.Sprintf("%o %s", uint32(mode), contents)
			return err
		}
		return nil
	}))
	return files
}

func (n *node) expectTree(dir string, want tree) {
	n.t.Helper()
	if diff := cmp.Diff(want, n.tree(dir)); diff != "" {
		n.t.Errorf("files under %s (-want +got):\n%s", dir, diff)
	}
}

func (n *node) exists(hostPath string) bool {
	_, err := os.Lstat(n.path(hostPath))
	return err == nil
}

func (n *node) setConfig(ignition string) {
	n.t.Helper()
	n.write(configFile, `{"metadata":{"name":"rendered-1"},"spec":{"config":`+ignition+`}}`, 0o644)
}

func (n *node) restore(stepID string) agent.Result {
	return n.RestoreFiles(n.t.Context(), agent.Request{BootID: "boot-1", StepID: stepID, Config: "rendered-1"})
}

func expectOutcome(t *testing.T, got agent.Result, outcome agent.Outcome, message string) {
	t.Helper()
	if got.Outcome != outcome || !strings.Contains(got.Message, message) {
		t.Fatalf("got %+v, want %s with %q", got, outcome, message)
	}
	if strings.Contains(string(got.Encode()), secret) {
		t.Fatalf("the result quotes a file: %+v", got)
	}
}

func ignition(version, files, units string) string {
	return fmt.Sprintf(`{"ignition":{"version":%q},"storage":{"files":[%s]},"systemd":{"units":[%s]}}`, version, files, units)
}

// file is an Ignition file entry, with any further fields.
func file(path, contents string, fields ...string) string {
	source := "data:," + dataurl.EscapeString(contents)
	return "{" + strings.Join(append(fields, fmt.Sprintf(`"path":%q,"contents":{"source":%q}`, path, source)), ",") + "}"
}

func quote(text string) string {
	quoted, _ := json.Marshal(text)
	return string(quoted)
}
