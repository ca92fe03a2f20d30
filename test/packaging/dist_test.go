package packaging_test

import (
	"crypto/sha256"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"testing"

	. "github.com/onsi/gomega"
)

func command(g Gomega, dir, name string, args ...string) {
	cmd := exec.Command(name, args...)
	cmd.Dir = dir
	output, err := cmd.CombinedOutput()
	g.Expect(err).NotTo(HaveOccurred(), "%s", output)
}

func expectDiagnosis(g Gomega, binary string) {
	output, err := exec.Command(binary, "diagnose", "--from", repoPath(g, "test/recordings/4.20/dropin-conflict/1-render-refused.json")).Output()
	g.Expect(err).To(MatchError("exit status 1"))
	g.Expect(string(output)).To(ContainSubstring("10-crio-default-env"))
}

// The next two tests compile every dependency again, so make test leaves them to CI.
func skipUnlessRelease(t *testing.T) {
	if os.Getenv("MCR_TEST_RELEASE") == "" {
		t.Skip("run by make test-release")
	}
}

func TestReleaseArchive(t *testing.T) {
	skipUnlessRelease(t)
	g, dist, unpacked := NewWithT(t), t.TempDir(), t.TempDir()
	command(g, repoPath(g), "hack/dist.sh", dist, "v9.9.9", runtime.GOOS+"/"+runtime.GOARCH)
	name := fmt.Sprintf("kubectl-mcr_v9.9.9_%s_%s.tar.gz", runtime.GOOS, runtime.GOARCH)
	archive, err := os.ReadFile(filepath.Join(dist, name))
	g.Expect(err).NotTo(HaveOccurred())
	g.Expect(os.ReadFile(filepath.Join(dist, "checksums.txt"))).To(BeEquivalentTo(fmt.Sprintf("%x  %s\n", sha256.Sum256(archive), name)))

	command(g, unpacked, "tar", "-xzf", filepath.Join(dist, name))
	expectDiagnosis(g, filepath.Join(unpacked, "kubectl-mcr"))
	g.Expect(exec.Command(filepath.Join(unpacked, "kubectl-mcr"), "--version").Output()).To(ContainSubstring("v9.9.9"))
	g.Expect(exec.Command(filepath.Join(unpacked, "kubectl_complete-mcr"), "diag").Output()).To(HavePrefix("diagnose"))
}

func TestReleaseByGoInstall(t *testing.T) {
	skipUnlessRelease(t)
	g, clone, bin := NewWithT(t), t.TempDir(), t.TempDir()
	t.Setenv("GOBIN", bin)
	command(g, clone, "git", "clone", "--quiet", repoPath(g), ".")
	command(g, clone, "go", "install", "./cmd/kubectl-mcr")
	expectDiagnosis(g, filepath.Join(bin, "kubectl-mcr"))
}
