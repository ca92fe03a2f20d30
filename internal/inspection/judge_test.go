package inspection

import (
	"fmt"
	"strings"
	"testing"

	. "github.com/onsi/gomega"

	"mcremediation.io/operator/internal/cluster"
	"mcremediation.io/operator/internal/pick"
)

var yes, no = new(true), new(false)

// host is a reading and its Node.
type host struct {
	Reading
	node cluster.Node
}

func soundHost() *host {
	h := &host{node: cluster.Node{Name: "worker-0", State: cluster.StateDone, CurrentConfig: "rendered-1", DesiredConfig: "rendered-1"}, Reading: Reading{
		Config: &Config{Name: "rendered-1", Image: "os:1", Kernel: "default", Extensions: []string{"kerberos"}},
		Deployments: []Deployment{
			{Role: Booted, Image: "os:1", Kernel: "default", Packages: []string{"libkadm5", "krb5-workstation"}}, {Role: Rollback, Image: "os:0", Kernel: "default", Pinned: true},
		},
		Arguments: []Argument{{"nosmt", yes, yes, yes}, {"BOOT_IMAGE=/vmlinuz", yes, no, no}},
		Boot:      &Space{200 * mebibyte, 350 * mebibyte}, Sysroot: &Space{6 * gibibyte, 120 * gibibyte}, KernelBytes: 150 * mebibyte,
		Units: []Unit{
			{Kubelet, Enabled, Enabled}, {Runtime, Disabled, ""}, {"a", Static, Enabled}, {"b", NotFound, Enabled}, {"c", Masked, Disabled}, {"d", Masked, Masked},
		},
	}}
	for _, p := range parts {
		h.Examined = append(h.Examined, p.Part)
	}
	return h
}

func (h *host) stage(change func(*Deployment)) {
	staged := h.Deployments[0]
	staged.Role = Staged
	change(&staged)
	h.Deployments = append([]Deployment{staged}, h.Deployments...)
}

func TestJudge(t *testing.T) {
	for name, c := range map[string]struct {
		change func(*host)
		// want has each problem's kind, "gap" for each thing not examined, and "note" for each note.
		want, says string
	}{
		"sound":                {func(*host) {}, "", ""},
		"kubelet disabled":     {func(h *host) { h.Units[0].State = Disabled }, "KubeletWouldNotStart", "systemctl enable kubelet"},
		"kubelet until reboot": {func(h *host) { h.Units[0].State = EnabledUntilReboot }, "KubeletWouldNotStart", "only until"},
		"kubelet masked":       {func(h *host) { h.Units[0].State = Masked }, "KubeletWouldNotStart", "is masked"},
		"off by its config":    {func(h *host) { h.Units[0] = Unit{Kubelet, Disabled, Disabled} }, "KubeletWouldNotStart", "correct the MachineConfig"},
		"runtime masked":       {func(h *host) { h.Units[1].State = Masked }, "KubeletWouldNotStart", "crio.service"},
		"unit disabled":        {func(h *host) { h.Units[2].State = Disabled }, "UnitMismatch", "a (disabled, not enabled)"},
		"unit enabled":         {func(h *host) { h.Units[4].State = Enabled }, "UnitMismatch", "c (enabled, not disabled)"},
		"unit unmasked":        {func(h *host) { h.Units[5].State = Disabled }, "UnitMismatch", "d (disabled, not masked)"},
		"forcefile":            {func(h *host) { h.Forcefile = &Forcefile{} }, "Forcefile", "reboots"},
		"our forcefile":        {func(h *host) { h.Forcefile = &Forcefile{"step-1"} }, "Forcefile", "step-1"},
		"not finalized":        {func(h *host) { h.FinalizeFailure = "No space left" }, "NotFinalized", "No space left"},
		"a true copy":          {func(h *host) { h.Config.Name, h.node.State = "rendered-2.as-booted", cluster.StateDegraded }, "TrueCopy", "a reboot"},
		"half an extension":    {func(h *host) { h.Deployments[0].Packages = []string{"libkadm5"} }, "BootedMismatch", "lacks the extension kerberos"},
		"another config":       {func(h *host) { h.Config.Name = "rendered-0" }, "ConfigMismatch", "rendered-0"},
		"in an update": {func(h *host) {
			h.Config.Name, h.node.DesiredConfig, h.node.State = "rendered-2", "rendered-2", cluster.StateWorking
		}, "note note", "may pass"},
		"no annotations":      {func(h *host) { h.node = cluster.Node{} }, "gap", "names none"},
		"another image":       {func(h *host) { h.Config.Image = "os:2" }, "BootedMismatch", "has os:1 in place of os:2"},
		"another kernel":      {func(h *host) { h.Config.Kernel = "realtime" }, "BootedMismatch", "default kernel in place of the realtime"},
		"no extension":        {func(h *host) { h.Config.Extensions = []string{"usbguard"} }, "BootedMismatch", "lacks the extension usbguard"},
		"unknown extension":   {func(h *host) { h.Config.Extensions = []string{"future"} }, "gap", "future"},
		"nothing is layered":  {func(h *host) { h.Config.Extensions, h.Deployments[0].Packages = []string{"future"}, nil }, "BootedMismatch", "future"},
		"all is in the image": {func(h *host) { h.Config.ImageMode, h.Config.Kernel, h.Deployments[0].Packages = true, "realtime", nil }, "", ""},
		"argument lost":       {func(h *host) { h.Arguments[0] = Argument{"nosmt", no, no, yes} }, "KernelArgumentsMissing", "nosmt"},
		"argument only staged": {func(h *host) {
			h.stage(func(*Deployment) {})
			h.Arguments[0].Running = no
		}, "KernelArgumentsMissing note", "waits"},
		"staged without it": {func(h *host) {
			h.stage(func(*Deployment) {})
			h.Arguments[0].Next = no
		}, "NextBootMismatch", "cleanup -p"},
		"edited in place":    {func(h *host) { h.Arguments[0].Next = no }, "NextBootMismatch", "lacks the kernel argument nosmt"},
		"staged other image": {func(h *host) { h.stage(func(d *Deployment) { d.Image = "os:9" }) }, "NextBootMismatch", "os:9"},
		"transaction":        {func(h *host) { h.Transaction = &Transaction{Method: "Upgrade"} }, "Transaction", "Upgrade"},
		"/boot full":         {func(h *host) { h.Boot.AvailableBytes = 149 * mebibyte }, "LowSpace", "needs about 150 MiB"},
		"no kernel to go by": {func(h *host) { h.Boot.AvailableBytes, h.KernelBytes = 0, 0 }, "LowSpace", "128 MiB"},
		"/sysroot full":      {func(h *host) { h.Sysroot.AvailableBytes = 5 * gibibyte }, "LowSpace", "needs about 5.6 GiB"},
		"drift":              {func(h *host) { h.Drift = []Drift{{Path: "/etc/a"}} }, "FileDrift", "differ at /etc/a."},
		"drift, cut":         {func(h *host) { h.Drift, h.Cut = []Drift{{Path: "/etc/a"}}, []Cut{{"drift", 9}} }, "FileDrift gap", "10 paths"},
		"immutable":          {func(h *host) { h.Immutable = []string{"/etc/a"} }, "Immutable", "/etc/a"},
		"a path unread":      {func(h *host) { h.Unread = []Unread{{PartDrift, "/etc/a: I/O error"}} }, "gap", "Drift: /etc/a"},
		"a newer agent":      {func(h *host) { h.Unread = []Unread{{"Clock", "no answer"}} }, "gap", "Clock: no answer"},
		"an empty reading":   {func(h *host) { h.Reading = Reading{} }, strings.TrimSpace(strings.Repeat("gap ", len(parts))), "did not report"},
	} {
		t.Run(name, func(t *testing.T) {
			h := soundHost()
			c.change(h)
			v := Judge(h.Reading, &h.node)
			got := strings.Join(pick.Names(v.Problems, func(p Problem) string { return string(p.Kind) }), " ") +
				strings.Repeat(" gap", len(v.NotExamined)) + strings.Repeat(" note", len(v.Notes))
			g := NewWithT(t)
			g.Expect(strings.TrimSpace(got)).To(Equal(c.want), "%+v", v)
			g.Expect(fmt.Sprint(v)).To(ContainSubstring(c.says))
		})
	}
}
