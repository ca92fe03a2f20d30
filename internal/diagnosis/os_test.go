package diagnosis_test

import (
	"strings"
	"testing"

	. "github.com/onsi/gomega"
	mcfgv1 "github.com/openshift/api/machineconfiguration/v1"

	"mcremediation.io/operator/api/v1alpha1"
	"mcremediation.io/operator/internal/cluster"
	"mcremediation.io/operator/internal/mco"
	"mcremediation.io/operator/test/sim"
)

const (
	ownImage     = "registry.example/own:1"
	rebaseFailed = "failed to update OS to " + ownImage + " : error running rpm-ostree rebase: error: "
	rebaseGaveUp = "Failed to update OS to " + ownImage + " after retries: timed out waiting for the condition"
	bootFull     = "; possible root cause: error: Installing kernel: regfile copy: No space left on device"
)

func osConfig(name string, spec mcfgv1.MachineConfigSpec) *mcfgv1.MachineConfig {
	config := sim.Config(name, worker, "")
	spec.Config = config.Spec.Config
	config.Spec = spec
	return config
}

func withOwnImage(t *testing.T) *world {
	return newWorld(t, v420).apply(osConfig("50-image", mcfgv1.MachineConfigSpec{OSImageURL: ownImage})).drain()
}

// daemonLogs gives the first node's daemon a log.
func (w *world) daemonLogs(messages ...string) *world {
	const header = "\nE0101 00:00:00.000000 1 update.go:1] "
	lines, _, err := mco.ScanLog(strings.NewReader(header+strings.Join(messages, header)), "mcd-0")
	w.Expect(err).NotTo(HaveOccurred())
	w.Logs.Daemon = map[string][]cluster.LogLine{w.node.Name: lines}
	return w
}

func TestEachOSFailureHasItsAdviceAndItsCulprit(t *testing.T) {
	for cause, want := range map[string]struct{ culprit, advice string }{
		"no such host":                          {"", "DNS"},
		"503 Service Unavailable":               {"", "often passes"},
		"x509: certificate signed by a unknown": {"50-image", "trusted CA bundle"},
		"unauthorized":                          {"50-image", "pull-secret"},
		"manifest unknown, connection refused":  {"50-image", "ImageDigestMirrorSet"},
		"Source image rejected":                 {"50-image", "ClusterImagePolicy"},
		"Transaction in progress":               {"", "rpm-ostree cancel"},
		"No space left":                         {"", "cleanup -bm"},
		"Installing kernel: No space left":      {"", "df -h /boot"},
		"Bus owner changed":                     {"", "restart rpm-ostreed"},
		"Packages not found: htop":              {"", "rpm-ostree uninstall"},
		"something new":                         {"50-image", "rpm-ostree status"},
	} {
		t.Run(cause, func(t *testing.T) {
			inLog := withOwnImage(t).fail(rebaseGaveUp).daemonLogs("Failed to update OS to " + ownImage + " (will retry): " + cause)
			for source, w := range map[string]*world{"reason of Node/worker-0": withOwnImage(t).fail(rebaseFailed + cause), "log of Pod/mcd-0": inLog} {
				f := w.expect("worker-0 OSUpdateFailed [" + want.culprit + "] " + actionsFor(cause))
				w.Expect(f.Summary).To(ContainSubstring(cause))
				w.Expect(f.Advice).To(ContainSubstring(want.advice))
				w.Expect(f.Evidence).To(ContainElement(And(HaveField("Source", source), HaveField("Text", ContainSubstring(cause)))))
			}
		})
	}
}

func TestAnImageThatOtherNodesRunIsNotBlamed(t *testing.T) {
	w := withOwnImage(t).fail(rebaseFailed + "unauthorized")
	w.Nodes["worker-1"].CurrentConfig, w.Nodes["worker-1"].DesiredConfig = w.pool.Target.Name, w.pool.Target.Name
	w.expect("worker-0 OSUpdateFailed [] []")
}

func TestAMendedMirrorNeedsARetarget(t *testing.T) {
	mirror := sim.File("60-mirror", worker, "/etc/containers/registries.conf.d/a.conf", "#")
	withOwnImage(t).fail(rebaseFailed + "manifest unknown").apply(mirror).expect("worker-0 StaleTarget [] [RetargetNode]")
	withOwnImage(t).fail(rebaseFailed + "No space left").apply(mirror).expect("worker-0 OSUpdateFailed [] []")
}

func TestAnUnreadLogIsNamedWithItsCommand(t *testing.T) {
	w := withOwnImage(t).fail(rebaseGaveUp)
	w.Unread = map[cluster.Part]cluster.Gap{cluster.PartLogs: cluster.GapForbidden}
	w.Expect(w.expect("worker-0 OSUpdateFailed [50-image] []").Advice).To(And(
		ContainSubstring("log was not read"), ContainSubstring("optional Role"), ContainSubstring("oc logs"), ContainSubstring("spec.nodeName=worker-0")))
}

func TestPackagesAndArgumentsBlameTheirOwnConfig(t *testing.T) {
	const install = "error running rpm-ostree update --install krb5-workstation --install usbguard: error: "
	w := newWorld(t, v420, osConfig("10-old", mcfgv1.MachineConfigSpec{Extensions: []string{"kerberos"}})).
		apply(osConfig("20-new", mcfgv1.MachineConfigSpec{Extensions: []string{"usbguard"}}), osConfig("30-args", mcfgv1.MachineConfigSpec{KernelArguments: []string{"a"}})).drain()
	for reason, culprit := range map[string]string{
		install + "Packages not found: krb5-workstation":                   "10-old",
		install + "Packages not found: htop":                               "",
		install + "No enabled repositories":                                "20-new",
		install + "Transaction in progress":                                "",
		"error running rpm-ostree kargs --append=a: error: Invalid":        "30-args",
		"error running rpm-ostree kargs --delete=b: error: No karg 'b'":    "",
		"failed to remove rollback: error running rpm-ostree cleanup -r: ": "",
	} {
		w.fail(reason).expect("worker-0 OSUpdateFailed [" + culprit + "] " + actionsFor(reason))
	}
}

// actionsFor is the plan for a failure that no config is certain to have caused.
func actionsFor(failure string) string {
	if strings.Contains(failure, "Transaction in progress") {
		return "[ClearOSTransaction]"
	}
	return "[]"
}

func TestNoForceIntoAFaultThatRemains(t *testing.T) {
	w := newWorld(t, v420).fail(wrongImage + bootFull)
	f := w.expect("worker-0 OSImageMismatch [] []")
	w.Expect(f.Summary).To(ContainSubstring("No space left"))
	w.Expect(f.Advice).To(ContainSubstring("/boot is full"))
	w.Expect(f.Withheld.Code).To(Equal(v1alpha1.WithheldUnsafe))

	w.fail(wrongImage).node.FinalizeFailure = "error: Finalizing SELinux policy: exited with code 1"
	w.Expect(w.expect("worker-0 OSImageMismatch [] []").Summary).To(ContainSubstring("SELinux"))

	w = withOwnImage(t).fail(againstNew + `expected target osImageURL "` + ownImage + `", have "a"` + bootFull).remove("50-image")
	w.Expect(w.expect("worker-0 StaleTarget [] []").Advice).To(ContainSubstring("/boot is full"))

	w = newWorld(t, v420).fail(drifted + bootFull)
	w.Expect(w.expect("worker-0 FileDrift [] [RestoreFiles]").Escalation).To(BeEmpty())

	w = newWorld(t, v420).apply(motd()).drain().fail("write /etc/motd: no space left on device")
	w.Expect(w.expect("worker-0 Unknown [] []").Advice).To(ContainSubstring("disk is full"))
	w.Expect(w.remove("50-motd").expect("worker-0 StaleTarget [] [RetargetNode]").FollowUps).NotTo(ContainElement(HaveField("Action", v1alpha1.ActionForceReapply)))
}

func TestAdviceOnKernelArguments(t *testing.T) {
	const missing = againstNew + "missing expected kernel arguments: "
	w := newWorld(t, v420).apply(osConfig("50-args", mcfgv1.MachineConfigSpec{KernelArguments: []string{`nosmt a.password="b c"`}})).drain()
	w.Expect(w.fail(missing + "[nosmt]").expect("worker-0 KernelArgumentsMissing [50-args] [RedoOSUpdate]").Advice).To(ContainSubstring("cleanup -p"))
	w.Expect(w.fail(missing + "[nosmt]" + bootFull).expect("worker-0 KernelArgumentsMissing [] []").Advice).To(ContainSubstring("/boot is full"))
	w.fail(missing + `[a.password="b c"]`)
	w.Expect(w.expect("worker-0 KernelArgumentsMissing [50-args] []").Advice).To(ContainSubstring("space within quotes"))
	w.apply(osConfig("50-args", mcfgv1.MachineConfigSpec{KernelArguments: []string{"nosmt a.password=bc"}})).
		expect("worker-0 StaleTarget [] [RetargetNode ForceReapply]")
}

func TestTheLogGivesTheFirstError(t *testing.T) {
	const marking, first = "Marking Degraded due to: ", "error enabling units: Unit file absent.service does not exist"
	w := newWorld(t, v420).apply(sim.HalfWritten("50-half", worker)).drain().fail(drifted).daemonLogs(
		marking+"an older error", "Starting update from a to b: x", marking+drainFailed, "drain complete", marking+first, marking+drifted)
	w.Expect(w.expect("worker ApplyFailed [50-half] [QuarantineConfig]").Summary).To(HaveSuffix(first))

	w = newWorld(t, v420).fail("exit status 1").daemonLogs(marking+first, marking+"exit status 1")
	w.Expect(w.expect("worker-0 Unknown [] []").Evidence).To(ContainElement(HaveField("Text", first)))
	w.daemonLogs("podman failed: no such host; retrying...").expect("worker-0 OSUpdateFailed [] []")
}
