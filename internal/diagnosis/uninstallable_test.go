package diagnosis_test

import (
	"testing"

	. "github.com/onsi/gomega"
	mcfgv1 "github.com/openshift/api/machineconfiguration/v1"

	"mcremediation.io/operator/api/v1alpha1"
	"mcremediation.io/operator/internal/cluster"
	"mcremediation.io/operator/internal/mco"
	"mcremediation.io/operator/test/sim"
)

const (
	installFailed  = "error running rpm-ostree update --install usbguard: error: "
	noUSBGuard     = installFailed + "Packages not found: usbguard"
	noImage        = rebaseFailed + "manifest unknown"
	extensionGoes  = "worker OSUpdateFailed [50-extension] [QuarantineConfig]"
	imageGoes      = "worker OSUpdateFailed [50-image] [QuarantineConfig]"
	retargetsFirst = "worker-0 StaleTarget [] [RetargetNode]"
)

func usbguard(name string) *mcfgv1.MachineConfig {
	return osConfig(name, mcfgv1.MachineConfigSpec{Extensions: []string{"usbguard"}})
}

func withExtension(t *testing.T) *world {
	return newWorld(t, v420).apply(usbguard("50-extension")).drain()
}

func expectOnlyTheNodesFinding(w *world) {
	w.Expect(w.findings()).WithOffset(1).To(ConsistOf(And(HaveField("Subject.Name", "worker-0"), HaveField("Actions", Not(ContainElement(v1alpha1.ActionQuarantineConfig))))), w.node.Reason)
}

func TestWhatCannotBeInstalledIsQuarantined(t *testing.T) {
	realtime := newWorld(t, v420).apply(osConfig("50-kernel", mcfgv1.MachineConfigSpec{KernelType: mco.KernelRealtime})).drain()
	for w, want := range map[*world]string{
		withExtension(t).fail(noUSBGuard).apply(motd()): extensionGoes,
		withExtension(t).fail(installFailed + "Could not depsolve transaction: nothing provides libqb needed by usbguard-1.0.0-15.el9.x86_64"): extensionGoes,
		realtime.fail("error running rpm-ostree override remove kernel --install kernel-rt-core: error: Packages not found: kernel-rt-core"):   "worker OSUpdateFailed [50-kernel] [QuarantineConfig]",
		withOwnImage(t).fail(noImage): imageGoes,
		withOwnImage(t).fail(rebaseFailed + "(Mirrors also failed: [m/os: manifest unknown]): registry.example: no such host"):  imageGoes,
		withOwnImage(t).fail(rebaseGaveUp).daemonLogs("Failed to update OS to " + ownImage + " (will retry): manifest unknown"): imageGoes,
	} {
		f := w.expect(want)
		w.Expect(f.Nodes).To(ConsistOf("worker-0"))
		w.Expect(f.Steps[0].Cautions).To(ConsistOf(v1alpha1.CautionOSChange))
	}
}

func TestWhatMayPassOrIsUnknownIsNotQuarantined(t *testing.T) {
	for _, cause := range []string{
		"Curl error (6): Could not resolve host; Packages not found: usbguard", "Transaction in progress", "No space left on device", "signal: killed",
		"No enabled repositories", "Package/capability 'usbguard' is already requested", "Packages not found: htop",
		"Could not depsolve transaction: package agent-1 from @commandline conflicts with usbguard - conflicting requests",
		"Could not depsolve transaction: nothing provides usbguard < 1 needed by agent-1 from @commandline",
	} {
		expectOnlyTheNodesFinding(withExtension(t).fail(installFailed + cause))
	}
	for _, cause := range []string{
		"no such host", "503 Service Unavailable", "unauthorized", "x509: expired", "Source image rejected", "toomanyrequests", "something new",
		"(Mirrors also failed: [a/os: manifest unknown] [b/os: connection refused]): manifest unknown",
		"(Mirrors also failed: [a/os: i/o timeout]): manifest unknown",
	} {
		expectOnlyTheNodesFinding(withOwnImage(t).fail(rebaseFailed + cause))
	}
	expectOnlyTheNodesFinding(withOwnImage(t).fail(rebaseGaveUp))
}

func TestWhatANodeHasInstalledIsNotQuarantined(t *testing.T) {
	w := withExtension(t).fail(noUSBGuard)
	other := w.Nodes["worker-1"]
	other.DesiredConfig, other.State, other.Rebooting = w.pool.Target.Name, cluster.StateWorking, true
	expectOnlyTheNodesFinding(w)
	other.CurrentConfig, other.State, other.Rebooting = w.pool.Target.Name, cluster.StateDone, false
	expectOnlyTheNodesFinding(w)
	expectOnlyTheNodesFinding(w.apply(motd()))
}

func TestWhatAnUpgradeHasBrokenIsNotQuarantined(t *testing.T) {
	w := newWorld(t, v420, usbguard("10-old"))
	w.image = sim.Image(1)
	w.Expect(w.apply().drain().fail(noUSBGuard).expect("worker-0 OSUpdateFailed [10-old] []").Withheld.Message).To(ContainSubstring("last complete rollout"))
	expectOnlyTheNodesFinding(w.remove("10-old").apply(usbguard("20-renamed")).drain())

	edited := newWorld(t, v420, osConfig("10-old", mcfgv1.MachineConfigSpec{})).apply(usbguard("10-old"))
	expectOnlyTheNodesFinding(edited.drain().fail(noUSBGuard))
}

func TestQuarantineForTheOSKeepsItsOtherLimits(t *testing.T) {
	newWorld(t, v420).apply(usbguard("50-a"), usbguard("50-b")).drain().fail(noUSBGuard).expect("worker OSUpdateFailed [50-a 50-b] []")

	w := withExtension(t).fail(noUSBGuard)
	w.Configs["50-extension"].Owner = "Argo CD"
	w.Expect(w.expect("worker OSUpdateFailed [50-extension] []").Advice).To(ContainSubstring("managed by Argo CD"))
}

func TestAnErrorFromBeforeAMendedMirrorQuarantinesNothing(t *testing.T) {
	w := withOwnImage(t).fail(noImage).apply(sim.File("60-mirror", worker, "/etc/containers/registries.conf.d/a.conf", "#"))
	w.expect(retargetsFirst)
	expectOnlyTheNodesFinding(w.pick())
	w.Expect(w.drain().expect("worker OSUpdateFailed [50-image] []").Withheld.Code).To(Equal(v1alpha1.WithheldUncertain))
	w.fail(rebaseGaveUp).daemonLogs("Failed to update OS to " + ownImage + " (will retry): manifest unknown").expect(imageGoes)
}

func TestTheNodeIsRetargetedOnceTheConfigHasGone(t *testing.T) {
	for name, w := range map[string]*world{"50-extension": withExtension(t).fail(noUSBGuard), "50-image": withOwnImage(t).fail(noImage)} {
		delete(w.Configs, name)
		w.expect("worker Recovering [] []")
		w.remove(name).expect(retargetsFirst)
		w.pick().expect("worker-0 Recovering [] []")
	}
}
