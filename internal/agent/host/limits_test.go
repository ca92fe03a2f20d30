package host_test

import (
	"bytes"
	"compress/gzip"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"strings"
	"syscall"
	"testing"

	"github.com/vincent-petithory/dataurl"
	"golang.org/x/sys/unix"

	"mcremediation.io/operator/internal/agent"
)

// zeros returns files that each expand to so many MiB.
func zeros(files, mebibytes int) string {
	var packed bytes.Buffer
	packer := gzip.NewWriter(&packed)
	_, _ = packer.Write(make([]byte, 1<<20))
	_ = packer.Close()
	source := dataurl.EncodeBytes(bytes.Repeat(packed.Bytes(), mebibytes))
	entries := make([]string, files)
	for i := range entries {
		entries[i] = fmt.Sprintf(`{"path":"/etc/big-%d","contents":{"compression":"gzip","source":%q}}`, i, source)
	}
	return strings.Join(entries, ",")
}

func TestCompressedFilesShareOneLimit(t *testing.T) {
	t.Parallel()
	n := newNode(t)
	n.setConfig(ignition("3.2.0", zeros(20, 60), ""))
	expectOutcome(t, n.restore("step-1"), agent.Failed, "/etc/big-4: with it, the config's compressed files expand to more than 256 MiB")
	if n.exists("/etc/big-0") {
		t.Error("a file was written")
	}
}

// BenchmarkCheckOfCompressedFiles shows that memory does not grow with what files expand to.
func BenchmarkCheckOfCompressedFiles(b *testing.B) {
	n := newNode(b)
	n.setConfig(ignition("3.2.0", zeros(4, 60), ""))
	b.ReportAllocs()
	for b.Loop() {
		if result := n.CheckFiles(b.Context(), agent.Request{BootID: "boot-1", Config: "rendered-1"}); result.Outcome != agent.Drifted {
			b.Fatal(result)
		}
	}
}

// inOwnMounts runs the test again in namespaces of its own, so that its mounts end with it. It is true in that run.
func inOwnMounts(t *testing.T) bool {
	const variable = "MCR_TEST_OWN_MOUNTS"
	if os.Getenv(variable) != "" {
		return true
	}
	again := exec.CommandContext(t.Context(), os.Args[0], "-test.run=^"+t.Name()+"$")
	again.Env = append(os.Environ(), variable+"=1")
	again.SysProcAttr = &syscall.SysProcAttr{
		Cloneflags: unix.CLONE_NEWUSER, Unshareflags: unix.CLONE_NEWNS,
		UidMappings: []syscall.SysProcIDMap{{HostID: os.Getuid(), Size: 1}}, GidMappings: []syscall.SysProcIDMap{{HostID: os.Getgid(), Size: 1}},
	}
	output, err := again.CombinedOutput()
	if _, failed := errors.AsType[*exec.ExitError](err); failed {
		t.Errorf("%s", output)
	} else if err != nil {
		t.Skip("this machine allows no user namespace:", err)
	}
	return false
}

func TestNothingIsRemovedThroughAMount(t *testing.T) {
	if !inOwnMounts(t) {
		return
	}
	for at, message := range map[string]string{
		"/etc/a":                  "/etc/a is a mount point",
		"/etc/a/deep/data":        "/etc/a/deep/data is a mount point",
		backups + "/.partial/sub": "busy",
	} {
		n := newNode(t)
		n.setConfig(ignition("3.2.0", file("/etc/a", "a"), ""))
		n.write("/var/data/precious", "kept", 0o644)
		n.must(os.MkdirAll(n.path(at), 0o755))
		n.must(unix.Mount(n.path("/var/data"), n.path(at), "", unix.MS_BIND, ""))
		t.Cleanup(func() { _ = unix.Unmount(n.path(at), unix.MNT_DETACH) })
		expectOutcome(t, n.restore("step-1"), agent.Failed, message)
		n.expectTree("/var/data", tree{"/var/data/precious": "644 kept"})
	}
}
