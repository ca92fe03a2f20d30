package ostree_test

import (
	"encoding/json"
	"os/exec"
	"strings"
	"testing"

	. "github.com/onsi/gomega"

	"mcremediation.io/operator/test/sim/disk"
	"mcremediation.io/operator/test/sim/ostree"
	"mcremediation.io/operator/test/sim/release"
)

type host struct {
	*WithT
	*ostree.OS
	dir string
}

func install(t *testing.T, r release.Release) host {
	g := NewWithT(t)
	d, err := disk.Create(t.TempDir(), r)
	g.Expect(err).NotTo(HaveOccurred())
	t.Cleanup(func() { g.Expect(d.Close()).To(Succeed()) })
	os, err := ostree.Install(d, r.Legacy(), ostree.Deployment{Image: "registry.example/os:1", KernelArguments: []string{"a=1", `b="2 \3"`}})
	g.Expect(err).NotTo(HaveOccurred())
	return host{g, os, d.Dir()}
}

// program runs a command as the agent does, but with no environment at all.
func (h host) program(command string) (string, error) {
	words := strings.Fields(command)
	cmd := exec.Command("usr/bin/"+words[0], words[1:]...)
	cmd.Dir, cmd.Env = h.dir, []string{}
	printed, err := cmd.CombinedOutput()
	return string(printed), err
}

type status struct {
	Deployments []deployment
	Transaction []string
}

type deployment struct {
	Booted, Staged bool
	Reference      string   `json:"container-image-reference"`
	CustomOrigin   []string `json:"custom-origin"`
	Packages       []string `json:"requested-packages"`
}

func (h host) status() (s status) {
	printed, err := h.program("rpm-ostree status --json")
	h.Expect(err).NotTo(HaveOccurred(), printed)
	h.Expect(json.Unmarshal([]byte(printed), &s)).To(Succeed())
	return s
}

func TestProgramShowsAndDropsAStagedDeployment(t *testing.T) {
	h := install(t, release.V420)
	first := deployment{Booted: true, Reference: "ostree-unverified-registry:registry.example/os:1", Packages: []string{}}
	h.Expect(h.Run("kargs", "--delete=a=1")).To(Succeed())
	h.Expect(h.Run("update", "--install", "usbguard")).To(Succeed())
	h.Expect(h.status().Deployments).To(HaveExactElements(deployment{Staged: true, Reference: first.Reference, Packages: []string{"usbguard"}}, first))
	h.Expect(h.program("rpm-ostree kargs")).To(HaveSuffix(` rw b="2 \3"` + "\n"))

	h.Expect(h.program("rpm-ostree cleanup -p")).To(BeEmpty())
	h.Expect(h.status().Deployments).To(HaveExactElements(first))
	h.Expect(h.NextArguments()).To(ContainElement("a=1"))
	h.Expect(h.Changes()).To(HaveExactElements("rpm-ostree cleanup -p"))
}

func TestOldHostNamesItsImageInACustomOrigin(t *testing.T) {
	h := install(t, release.V411)
	h.Expect(h.status().Deployments).To(HaveExactElements(And(
		HaveField("Reference", ""), HaveField("CustomOrigin", ContainElement("pivot://registry.example/os:1")))))
}

func TestProgramCancelsATransactionUnlessItHangs(t *testing.T) {
	for hung, after := range map[bool]string{false: "", true: "upgrade"} {
		h := install(t, release.V420)
		h.Expect(h.StartTransaction("upgrade", hung)).To(Succeed())
		h.Expect(h.status().Transaction).To(HaveLen(3))
		h.Expect(h.program("rpm-ostree status")).To(HavePrefix("State: busy\nTransaction: upgrade\n"))
		printed, err := h.program("rpm-ostree cleanup -p")
		h.Expect(err).To(HaveOccurred())
		h.Expect(h.Run("cleanup", "-p")).To(MatchError(strings.TrimSpace(printed)))

		h.Expect(h.program("rpm-ostree cancel")).To(HavePrefix("Cancelling"))
		h.Expect(h.Transaction()).To(Equal(after))
		h.Expect(h.program("systemctl restart rpm-ostreed")).To(BeEmpty())
		h.Expect(h.status().Transaction).To(BeNil())
	}
}

func TestJournalTellsOnlyOfTheLastShutdown(t *testing.T) {
	const journal = "journalctl --boot=-1 --unit=ostree-finalize-staged.service"
	h := install(t, release.V420)
	h.Expect(h.Run("kargs", "--append=c")).To(Succeed())
	h.Expect(h.Lose("no space")).To(Succeed())
	h.Expect(h.program(journal)).To(ContainSubstring("\nerror: no space\n"))
	h.Expect(h.CommandLine()).NotTo(ContainElement("c"))

	h.Expect(h.Run("kargs", "--append=c")).To(Succeed())
	h.Expect(h.Finalize()).To(Succeed())
	h.Expect(h.program(journal)).To(And(ContainSubstring("bootconfig swap"), Not(ContainSubstring("error"))))
	h.Expect(h.CommandLine()).To(ContainElement("c"))
	h.Expect(h.status().Deployments).To(HaveExactElements(HaveField("Booted", true), And(HaveField("Booted", false), HaveField("Staged", false))))
}
