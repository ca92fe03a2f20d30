package bench_test

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	. "github.com/onsi/gomega"

	"mcremediation.io/operator/test/load"
	"mcremediation.io/operator/test/testenv"
)

// changedConfig has a file of 2 KB and a unit. It takes its number.
var changedConfig = `apiVersion: machineconfiguration.openshift.io/v1
kind: MachineConfig
metadata:
  name: 99-change-%[1]d
  labels: {machineconfiguration.openshift.io/role: worker}
spec:
  config:
    ignition: {version: 3.2.0}
    storage:
      files:
      - path: /etc/change/%[1]d.conf
        mode: 420
        contents: {source: "data:;base64,` + strings.Repeat("YWJj", 512) + `"}
    systemd:
      units:
      - name: change-%[1]d.service
        contents: |
          [Service]
          ExecStart=/usr/bin/true
`

// writeChange saves some configs, and a kustomization of them unless its own fields are "".
func writeChange(b *testing.B, files int, kustomization string) (dir string) {
	g, dir, resources := NewWithT(b), b.TempDir(), "resources:\n"
	for i := range files {
		name := fmt.Sprint(i, ".yaml")
		resources += "- " + name + "\n"
		g.Expect(os.WriteFile(filepath.Join(dir, name), fmt.Appendf(nil, changedConfig, i), 0o600)).To(Succeed())
	}
	if kustomization != "" {
		g.Expect(os.WriteFile(filepath.Join(dir, "kustomization.yaml"), []byte(kustomization+resources), 0o600)).To(Succeed())
	}
	return dir
}

func measureCheck(b *testing.B, label string, files int, args ...string) {
	g := NewWithT(b)
	binary, err := testenv.Binary("kubectl-mcr")
	g.Expect(err).NotTo(HaveOccurred())
	cmd, began := exec.Command(binary, append([]string{"check"}, args...)...), time.Now()
	output, err := cmd.CombinedOutput()
	b.ReportMetric(time.Since(began).Seconds(), label+"-s")
	b.ReportMetric((cmd.ProcessState.UserTime() + cmd.ProcessState.SystemTime()).Seconds(), label+"-cpu-s")
	g.Expect(err).NotTo(HaveOccurred(), string(output))
	g.Expect(string(output)).To(ContainSubstring(fmt.Sprint("Nothing is wrong with ", files, " MachineConfigs")))
}

func BenchmarkCheckFiles(b *testing.B) {
	dump := b.TempDir()
	writeMustGather(NewWithT(b), dump, load.Standard(sizes[len(sizes)-1]))
	for _, files := range []int{500, 2000} {
		b.Run(fmt.Sprint("files=", files), func(b *testing.B) {
			loose := writeChange(b, files, "")
			measureCheck(b, "release", files, "-f", loose, "--release", "4.20")
			measureCheck(b, "must-gather", files, "-f", loose, "--from", dump)
			measureCheck(b, "kustomization", files, "-f", writeChange(b, files, "kind: Kustomization\n"), "--release", "4.20")
			measureCheck(b, "overlay", files, "-f", writeChange(b, files, "nameSuffix: -prod\n"), "--release", "4.20")
			b.ReportMetric(0, "ns/op")
		})
	}
}
