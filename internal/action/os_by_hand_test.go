package action_test

import (
	"encoding/json"
	"path/filepath"
	"testing"

	. "github.com/onsi/gomega"
	mcfgv1 "github.com/openshift/api/machineconfiguration/v1"

	"mcremediation.io/operator/api/v1alpha1"
	"mcremediation.io/operator/internal/action"
	"mcremediation.io/operator/internal/agent"
	"mcremediation.io/operator/internal/cluster"
	"mcremediation.io/operator/internal/mco"
)

// ocWithFailedNode finds the node Degraded, until it is asked for its reason too, and knows the arguments of one config.
const ocWithFailedNode = `#!/bin/bash
case $* in
"get machineconfig/"*) printf %s '["old=$(secret) keep=1"]' ;;
get*state*reason*) echo Done: ;;
get*state*) echo Degraded ;;
*) exec plain-oc "$@" ;;
esac
`

const standInRPMOSTree = `#!/bin/bash
case $* in
"status --json") echo '{"deployments":['"$(<"$ROOT/pending")"'{"booted":true,"container-image-reference":"'"$(<"$ROOT/reference")"'","requested-packages":["libkadm5","krb5-workstation","htop"]}]}' ;;
status) cat "$ROOT/transaction" ;;
kargs) echo 'rw old=$(secret) own=1 keep=1' ;;
*) echo "$*" >>"$ROOT/asked" ;;
esac
`

func newOSHost(t *testing.T, version string, spec mcfgv1.MachineConfigSpec) *host {
	h := newHost(t, `"storage":{}`)
	h.Version = version
	h.write("/../bin/plain-oc", standInOC, 0o700)
	h.write("/../bin/oc", ocWithFailedNode, 0o700)
	h.write("/../bin/rpm-ostree", standInRPMOSTree, 0o700)
	h.write("/../bin/sleep", "#!/bin/bash\n[ ! -e \"$ROOT/meanwhile\" ] || . \"$ROOT/meanwhile\"", 0o700)
	h.write("/asked", "", 0o600)
	h.write("/pending", `{"booted":false,"staged":true},`, 0o600)
	h.write("/reference", "ostree-unverified-registry:registry.example/os:1", 0o600)
	h.write("/run/other", "", 0o600)
	h.Configs[good].KernelArguments, h.Configs[good].Extensions = []string{"old=$(secret) keep=1"}, []string{"kerberos"}
	lost := mcfgv1.MachineConfig{Spec: spec}
	lost.Name = bad
	data, err := json.Marshal(lost)
	h.Expect(err).NotTo(HaveOccurred())
	h.write(mco.CurrentConfigFile, string(data), 0o644)
	return h
}

var redo = v1alpha1.Step{Action: v1alpha1.ActionRedoOSUpdate, Node: "n", Config: bad}

func TestATrueCopyByHand(t *testing.T) {
	for version, forcefile := range map[string]string{"4.20.0": "absent", "4.12.0": "-rw-r--r-- "} {
		h := newOSHost(t, version, mcfgv1.MachineConfigSpec{
			OSImageURL: "registry.example/os:2", KernelArguments: []string{"keep=1 new=1"}, Extensions: []string{"usbguard"}, KernelType: "realtime", FIPS: true,
		})
		original := h.read(mco.CurrentConfigFile)
		h.Expect(action.Commands(h.Snapshot, []v1alpha1.Step{redo})).To(HaveEach(Not(ContainSubstring("secret"))))
		h.mustPaste(redo)

		var copied mcfgv1.MachineConfig
		h.Expect(json.Unmarshal([]byte(h.read(mco.CurrentConfigFile)), &copied)).To(Succeed())
		h.Expect(copied.Name).To(Equal(agent.TrueCopyName(bad)))
		h.Expect(copied.Spec).To(Equal(mcfgv1.MachineConfigSpec{
			OSImageURL: "registry.example/os:1", KernelArguments: []string{"old=$(secret)", "keep=1"}, Extensions: []string{"kerberos"}, KernelType: "default", FIPS: true,
		}))
		h.Expect(h.at(mco.ForceFile)).To(HavePrefix(forcefile[:3]), version)
		kept, _ := filepath.Glob(h.path("/var/lib/mcremediation/by-hand-*" + mco.CurrentConfigFile))
		h.Expect(kept).To(HaveLen(1))
		h.Expect(h.read(kept[0][len(h.root):])).To(Equal(original))

		output, err := h.paste(redo)
		h.Expect(err).To(HaveOccurred())
		h.Expect(output).To(ContainSubstring("Nothing was changed"))
		h.Expect(h.read("/asked")).To(Equal("cleanup -p\n"))
	}
}

func TestAHostThatHasItsOSGetsNoTrueCopyByHand(t *testing.T) {
	for _, transport := range []string{
		"ostree-unverified-registry:", "ostree-unverified-image:containers-storage:", "ostree-image-signed:docker://",
		"ostree-remote-registry:remote:", "ostree-remote-image:remote:registry:", "pivot://",
	} {
		h := newOSHost(t, "4.12.0", mcfgv1.MachineConfigSpec{
			OSImageURL: "registry.example:5000/os:1", KernelArguments: []string{"keep=1", "old=$(secret)"}, Extensions: []string{"kerberos"},
		})
		h.write("/reference", transport+"registry.example:5000/os:1", 0o600)
		original := h.read(mco.CurrentConfigFile)
		h.Expect(h.mustPaste(redo)).To(ContainSubstring("no reboot is needed"), transport)
		h.Expect(h.read(mco.CurrentConfigFile)).To(Equal(original))
		h.Expect(h.at(mco.ForceFile)).To(Equal("absent"))
		h.Expect(h.read("/asked")).To(Equal("cleanup -p\n"))
	}
}

func TestAnEntryThatWasPassedOverIsNotRedoneByHand(t *testing.T) {
	h := newOSHost(t, "4.20.0", mcfgv1.MachineConfigSpec{OSImageURL: "registry.example/os:2"})
	h.write("/pending", `{"booted":false,"staged":false},`, 0o600)
	output, err := h.paste(redo)
	h.Expect(err).To(HaveOccurred())
	h.Expect(output).To(ContainSubstring("an older entry"))
	h.Expect(h.read("/asked")).To(BeEmpty())
}

func TestATransactionIsNotCancelledByHandIntoAnUnstatedReboot(t *testing.T) {
	for says, spoil := range map[string]func(*host){
		"Succeeded":      func(*host) {},
		"a forcefile":    func(h *host) { h.write(mco.ForceFile, "", 0o600) },
		"another config": func(h *host) { h.write(mco.CurrentConfigFile, `{"metadata":{"name":"other"}}`, 0o600) },
		"no process":     func(h *host) { h.write("/proc/1/cgroup", "0::/init.scope\n", 0o600) },
	} {
		h := newOSHost(t, "4.20.0", mcfgv1.MachineConfigSpec{})
		h.Nodes["n"] = &cluster.Node{Name: "n", CurrentConfig: bad, DesiredConfig: bad, Reason: "failed to remove rollback: error running rpm-ostree cleanup -r: error: Transaction in progress: upgrade"}
		h.write("/transaction", "Transaction: upgrade\n", 0o600)
		spoil(h)
		output, _ := h.paste(v1alpha1.Step{Action: v1alpha1.ActionClearOSTransaction, Node: "n", Config: bad})
		h.Expect(output).To(ContainSubstring(says))
		h.Expect(h.read("/asked") != "").To(Equal(says == "Succeeded"), says)
	}
}

func TestATransactionIsCancelledByHandOnlyIfItHangs(t *testing.T) {
	const stat = "7 (rpm-ostree) S 1 7 7 0 -1 0 0 0 0 0 "
	for meanwhile, asked := range map[string]string{
		`echo wchar: 9000 >proc/7/io`:                   "cancel\n",
		`echo wchar: 900000 >proc/7/io`:                 "",
		`echo "` + stat + `900 1 0 0 20" >proc/7/stat`:  "",
		`echo "Transaction: rebase" >$ROOT/transaction`: "",
	} {
		h := newOSHost(t, "4.20.0", mcfgv1.MachineConfigSpec{})
		h.write("/transaction", "State: busy\nTransaction: upgrade\n", 0o600)
		h.write("/proc/7/cgroup", "0::/system.slice/rpm-ostreed.service\n", 0o600)
		h.write("/proc/7/io", "wchar: 1000\n", 0o600)
		h.write("/proc/7/stat", stat+"1 1 0 0 20\n", 0o600)
		h.write("/meanwhile", meanwhile, 0o600)
		output, err := h.paste(v1alpha1.Step{Action: v1alpha1.ActionClearOSTransaction, Node: "n"})
		h.Expect(h.read("/asked")).To(Equal(asked), meanwhile+output)
		h.Expect(err == nil).To(Equal(asked != ""), meanwhile)
	}
}

func TestTheAgentIsToldOfEarlierArgumentsWithoutTheirValues(t *testing.T) {
	g, s := NewWithT(t), &cluster.Snapshot{
		Version: "4.20.0",
		Nodes:   map[string]*cluster.Node{"n": {CurrentConfig: good, Mended: true}},
		Configs: map[string]*cluster.Config{good: {KernelArguments: []string{"a a", "b"}, Extensions: []string{"ipsec"}}, bad: {KernelArguments: []string{"a b b"}}},
	}
	a, b := agent.Fingerprint([]byte("a")), agent.Fingerprint([]byte("b"))
	told := action.RedoFor(s, v1alpha1.Step{Node: "n", Config: agent.TrueCopyName(bad)})
	g.Expect(told).To(Equal(agent.Redo{Arguments: []uint32{a, a, b, b}, Extensions: []string{"ipsec"}, Packages: mco.OnePackageOfEach(), Mended: true}))
	s.Nodes["n"].DesiredConfig, s.Configs[good].Name, s.Configs[good].OSImageURL = good, good, "a"
	g.Expect(action.RedoFor(s, redo)).To(And(HaveField("NextImage", a), HaveField("NextKernel", "default")), "it has been retargeted")
	s.Version = ""
	g.Expect(action.RedoFor(s, redo).Forcefile).To(BeTrue(), "an unknown release may need it")
}
