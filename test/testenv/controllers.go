package testenv

import (
	"bytes"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
)

// RunControllers runs the named controllers of the real kube-controller-manager until the test ends.
// It skips the test if KUBEBUILDER_ASSETS lacks that program, as the assets of setup-envtest do.
func (e *Env) RunControllers(t testing.TB, names ...string) {
	t.Helper()
	assets, err := assetsDir(false)
	if err != nil {
		t.Fatal(err)
	}
	program, kubeconfig := filepath.Join(assets, "kube-controller-manager"), filepath.Join(t.TempDir(), "kubeconfig")
	if _, err := os.Stat(program); err != nil {
		t.Skip("this needs kube-controller-manager in KUBEBUILDER_ASSETS, which hack/tool.sh installs where there is micromamba:", err)
	}
	if err := WriteKubeconfig(e.Config, kubeconfig); err != nil {
		t.Fatal(err)
	}
	var log bytes.Buffer
	cmd := exec.CommandContext(t.Context(), program, "--kubeconfig="+kubeconfig, "--controllers="+strings.Join(names, ","), "--leader-elect=false", "--secure-port=0")
	cmd.Stderr = &log
	if err := cmd.Start(); err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() {
		if ended := cmd.Wait(); t.Failed() { // the end of the test has killed it
			t.Logf("kube-controller-manager: %v\n%s", ended, &log)
		}
	})
}
