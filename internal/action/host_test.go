package action_test

import (
	"encoding/json"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	. "github.com/onsi/gomega"
	mcfgv1 "github.com/openshift/api/machineconfiguration/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"mcremediation.io/operator/api/v1alpha1"
	"mcremediation.io/operator/internal/action"
	"mcremediation.io/operator/internal/cluster"
	"mcremediation.io/operator/internal/mco"
)

// standInOC runs what oc debug is given in the scratch root, after the kubelet's expansion. Like many a real one, it then exits with 0
// whatever happened. It records all else, finds every node Done, and fails if its arguments match the pattern in the file "refused".
const standInOC = `#!/bin/bash
if [[ -f $ROOT/../refused && $* == $(<"$ROOT/../refused") ]]; then echo refused >&2; exit 1; fi
case $1 in
debug) while [ "$1" != /host ]; do shift; done; shift; cd "$ROOT" && "${@//\$\$/\$}" 2>&1; exit 0 ;;
get) echo Done: ;;
create) jq -e . >"$ROOT/../created" ;;
*) echo "$*" >>"$ROOT/../oc.log" ;;
esac
`

// standInSystemctl knows one target, and presets that disable everything.
const standInSystemctl = `#!/bin/bash
units=$ROOT/etc/systemd/system link=$ROOT/etc/systemd/system/multi-user.target.wants/$3
case $1 in
is-enabled) if [ -L "$link" ]; then echo enabled; else echo disabled; fi ;;
enable) mkdir -p "${link%/*}"; ln -s "$units/$3" "$link" ;;
disable | preset) rm -f "$link" ;;
esac
`

const (
	good, bad = "rendered-worker-good", "rendered-worker-bad"
	units     = "/etc/systemd/system/"
	wants     = units + "multi-user.target.wants/"
)

// host is a scratch root, and a snapshot with its node.
type host struct {
	*WithT
	*cluster.Snapshot
	dir, root string
}

func newHost(t *testing.T, ignition string) *host {
	if _, err := exec.LookPath("jq"); err != nil {
		t.Skip("needs jq")
	}
	h := &host{WithT: NewWithT(t), dir: t.TempDir(), Snapshot: &cluster.Snapshot{
		Configs: map[string]*cluster.Config{}, Nodes: map[string]*cluster.Node{"n": {Name: "n", CurrentConfig: good, DesiredConfig: good, State: cluster.StateDegraded}},
	}}
	h.root = filepath.Join(h.dir, "root")
	h.write("/../bin/oc", standInOC, 0o700)
	h.write("/../bin/systemctl", standInSystemctl, 0o700)
	h.write("/../oc.log", "", 0o600)
	h.write(mco.CurrentConfigFile, h.addConfig(good, ignition), 0o644)
	return h
}

// addConfig renders a config an hour ago, and returns it as the daemon stores it.
func (h *host) addConfig(name, ignition string) string {
	config := &mcfgv1.MachineConfig{ObjectMeta: metav1.ObjectMeta{
		Name: name, ResourceVersion: "7", Labels: map[string]string{"a": "b"}, CreationTimestamp: metav1.NewTime(time.Now().Add(-time.Hour)),
	}}
	config.Spec.Config.Raw = []byte(`{"ignition":{"version":"3.2.0"},` + ignition + `}`)
	h.Configs[name] = mco.ReadConfig(config)
	data, err := json.Marshal(config)
	h.Expect(err).NotTo(HaveOccurred())
	return string(data)
}

func (h *host) path(name string) string { return filepath.Join(h.root, name) }

func (h *host) write(name, contents string, mode os.FileMode) {
	h.Expect(os.MkdirAll(filepath.Dir(h.path(name)), 0o755)).To(Succeed())
	h.Expect(os.WriteFile(h.path(name), []byte(contents), mode)).To(Succeed())
	h.Expect(os.Chmod(h.path(name), mode)).To(Succeed())
}

func (h *host) link(name, target string) {
	h.Expect(os.MkdirAll(filepath.Dir(h.path(name)), 0o755)).To(Succeed())
	h.Expect(os.Symlink(target, h.path(name))).To(Succeed())
}

func (h *host) backdate(name string, by time.Duration) {
	h.Expect(os.Chtimes(h.path(name), time.Time{}, time.Now().Add(-by))).To(Succeed())
}

// at describes what is at a path: "absent", "link", or a file's mode and contents.
func (h *host) at(name string) string {
	info, err := os.Lstat(h.path(name))
	switch {
	case err != nil:
		return "absent"
	case !info.Mode().IsRegular():
		return "link"
	}
	return info.Mode().String() + " " + h.read(name)
}

func (h *host) read(name string) string {
	data, err := os.ReadFile(h.path(name))
	h.Expect(err).NotTo(HaveOccurred())
	return string(data)
}

// paste runs the steps' commands as a person does: all at once, in a shell that goes on after an error.
func (h *host) paste(steps ...v1alpha1.Step) (output string, err error) {
	commands := action.Commands(h.Snapshot, steps)
	h.Expect(commands).To(HaveEach(Not(Or(ContainSubstring("\n"), ContainSubstring("oc mcr")))))
	shell := exec.Command("/bin/sh", "-c", strings.Join(commands, "\n"))
	shell.Dir, shell.Env = h.dir, []string{"ROOT=" + h.root, "PATH=" + filepath.Join(h.dir, "bin") + ":" + os.Getenv("PATH")}
	data, err := shell.CombinedOutput()
	return string(data), err
}

func (h *host) mustPaste(steps ...v1alpha1.Step) string {
	output, err := h.paste(steps...)
	h.Expect(err).NotTo(HaveOccurred(), output)
	return output
}
