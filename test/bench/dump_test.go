package bench_test

import (
	"bytes"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"

	. "github.com/onsi/gomega"
	"sigs.k8s.io/yaml"

	"mcremediation.io/operator/test/load"
	"mcremediation.io/operator/test/sim"
	"mcremediation.io/operator/test/testenv"
)

// writeMustGather saves the standard load, with one drifted node, and returns its size in MB.
func writeMustGather(g *WithT, root string, size load.Size) (megabytes float64) {
	objects := size.Objects()
	for _, object := range objects {
		if object.GetName() == load.NodeName(load.Masters) {
			object.GetAnnotations()[sim.State], object.GetAnnotations()[sim.Reason] = sim.Degraded, drift
		}
		kind := object.GetObjectKind().GroupVersionKind()
		group := kind.Group
		if group == "" {
			group = "core"
		}
		dir := filepath.Join(root, "image", "cluster-scoped-resources", group, strings.ToLower(kind.Kind)+"s")
		data, err := yaml.Marshal(object)
		g.Expect(err).NotTo(HaveOccurred())
		g.Expect(os.MkdirAll(dir, 0o755)).To(Succeed())
		g.Expect(os.WriteFile(filepath.Join(dir, object.GetName()+".yaml"), data, 0o600)).To(Succeed())
		megabytes += float64(len(data)) / 1e6
	}
	return megabytes
}

// addLogs writes a gigabyte. No Pod says which node a daemon is on, so each daemon's log has to be read.
func addLogs(g *WithT, root, container string) {
	log := bytes.Repeat([]byte("I0101 00:00:00.000000 1 daemon.go:1] Nothing has happened, again\n"), 1<<14)
	log = append(log, "E0101 00:00:00.000000 1 writer.go:1] Marking Degraded due to: an error\n"...)
	for i := range 1024 {
		dir := filepath.Join(root, "image", "namespaces", "openshift-machine-config-operator", "pods", fmt.Sprint(container, "-", i), container, container, "logs")
		g.Expect(os.MkdirAll(dir, 0o755)).To(Succeed())
		g.Expect(os.WriteFile(filepath.Join(dir, "current.log"), log, 0o600)).To(Succeed())
	}
	syscall.Sync() // writing them back would compete with what is measured
}

// peakUntilExit reads the peak from /proc while a command runs: a child's rusage starts from its parent's size.
func peakUntilExit(g *WithT, pid int) (peak float64) {
	for range time.Tick(10 * time.Millisecond) {
		status, _ := os.ReadFile(fmt.Sprintf("/proc/%d/status", pid)) // it has no such line once it has exited
		if !bytes.Contains(status, []byte("VmHWM")) {
			break
		}
		peak = sum(g, string(status), `VmHWM:\s+(\d+) kB`) / 1024
	}
	return peak
}

func measureDiagnose(b *testing.B, from, label string) {
	g := NewWithT(b)
	binary, err := testenv.Binary("kubectl-mcr")
	g.Expect(err).NotTo(HaveOccurred())
	var output bytes.Buffer
	cmd := exec.Command(binary, "diagnose", "--from", from)
	cmd.Stdout, cmd.Stderr = &output, &output
	began := time.Now()
	g.Expect(cmd.Start()).To(Succeed())
	peak := peakUntilExit(g, cmd.Process.Pid)
	g.Expect(cmd.Wait()).To(MatchError("exit status 1"))
	b.ReportMetric(time.Since(began).Seconds(), label+"-s")
	b.ReportMetric(peak, label+"-MiB")
	g.Expect(output.String()).To(MatchRegexp("(?m)^FileDrift"))
}

func BenchmarkDiagnoseMustGather(b *testing.B) {
	for _, nodes := range sizes {
		b.Run(fmt.Sprint("nodes=", nodes), func(b *testing.B) {
			g, root, archive := NewWithT(b), b.TempDir(), filepath.Join(b.TempDir(), "must-gather.tar.gz")
			b.ReportMetric(writeMustGather(g, root, load.Standard(nodes)), "MB")
			measureDiagnose(b, root, "directory")
			g.Expect(exec.Command("tar", "-C", root, "-czf", archive, ".").Run()).To(Succeed())
			measureDiagnose(b, archive, "tar.gz")
			addLogs(g, root, "unrelated")
			measureDiagnose(b, root, "with-1GB-logs")
			g.Expect(os.RemoveAll(filepath.Join(root, "image", "namespaces", "openshift-machine-config-operator", "pods"))).To(Succeed())
			addLogs(g, root, "machine-config-daemon")
			measureDiagnose(b, root, "with-1GB-daemon-logs")
			g.Expect(exec.Command("tar", "-C", root, "-czf", archive, ".").Run()).To(Succeed())
			measureDiagnose(b, archive, "tar.gz-with-1GB-daemon-logs")
			b.ReportMetric(0, "ns/op")
		})
	}
}
