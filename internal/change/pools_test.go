package change_test

import (
	"testing"

	. "github.com/onsi/gomega"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/util/intstr"

	"mcremediation.io/operator/api/v1alpha1"
	"mcremediation.io/operator/internal/change"
	"mcremediation.io/operator/internal/cluster"
	"mcremediation.io/operator/internal/disruption"
)

const none, reboot = disruption.None, disruption.Reboot

// withInfra moves worker-2 into a custom pool.
func (w world) withInfra() world {
	w.Nodes["worker-2"].Labels[nodeRole+"infra"] = ""
	w.addPool(pool("infra", "worker", "infra").Pool)
	w.render("infra")
	w.rollOut("infra")
	return w
}

func TestAPoolNeedsItsRolesConfigs(t *testing.T) {
	w := newWorld(t, "4.18", config("50-infra", "infra", motd))
	w.Expect(w.edit(pool("worker", "wroker"))).To(find(invalid, certain, "would select no MachineConfig"))
	w.Expect(w.edit(pool("worker", "infra"))).To(find(invalid, certain, "would lack 00-worker"))
	w.Expect(w.edit(pool("worker", "worker", "master"))).To(find(invalid, certain, "another role"))
	w.Expect(w.edit(pool("infra", "infra"))).To(find(invalid, uncertain, "would lack 00-worker"))
	w.Expect(w.edit(change.PoolEdit{Pool: &cluster.Pool{Name: "infra"}})).To(find(invalid, uncertain, "would select no MachineConfig"))
	w.Expect(w.remove(change.KindConfig, "00-worker")).To(find(invalid, uncertain, "the release's own"))
	w.Expect(w.edit(pool("infra", "master", "infra"))).To(find(invalid, uncertain, "another role"))
	w.Nodes["worker-2"].Labels[nodeRole+"infra"] = ""
	w.Expect(w.edit(pool("infra", "infra"))).To(find(invalid, certain, "would lack 00-worker"))
}

func TestMendingASelectorPasses(t *testing.T) {
	w := newWorld(t, "4.18")
	w.Pools["worker"].ConfigSelector = pool("worker", "worker", "master").ConfigSelector
	w.Expect(w.edit(pool("worker", "worker"))).To(pass())
	w.Configs["50-bare"] = config("50-bare", "bare", motd)
	w.addPool(pool("bare", "bare").Pool)
	w.Expect(w.remove(change.KindConfig, "50-bare")).To(pass())
}

func TestAMoveIntoAnExistingPoolIsJudged(t *testing.T) {
	for says, c := range map[string]struct {
		spec  string
		roles []string
		cause v1alpha1.Cause
	}{
		"/dev/sdb":       {disk, []string{"worker", "infra"}, unsupported},
		"only for arm64": {"kernelType: 64k-pages", []string{"worker", "infra"}, invalid},
		"would lack":     {motd, []string{"infra"}, invalid},
		"another role":   {motd, []string{"master", "infra"}, invalid},
		"FIPS":           {"fips: true", []string{"worker", "infra"}, v1alpha1.CauseFIPSAdded},
	} {
		w := newWorld(t, "4.18", config("50-infra", "infra", c.spec))
		infra := pool("infra", c.roles...)
		w.addPool(new(*infra.Pool))
		w.render("infra")
		w.rollOut("infra")
		w.Nodes["worker-2"].Labels["moves"], infra.NodeSelector = "", labels.SelectorFromSet(labels.Set{"moves": ""})
		w.Expect(w.edit(infra)).To(find(c.cause, certain, says), says)
	}
}

func TestANewPoolForNewMachinesMayHaveDisks(t *testing.T) {
	w := newWorld(t, "4.18")
	proposal := change.Proposal{Pools: []change.PoolEdit{pool("infra", "worker", "infra")}, Configs: []*cluster.Config{config("50-infra", "infra", disk)}}
	w.Expect(w.check(proposal)).To(And(pass(), HaveField("Notes", ConsistOf(HaveField("Text", ContainSubstring("only new machines"))))))
	w.Nodes["worker-2"].Labels[nodeRole+"infra"] = ""
	w.Expect(w.check(proposal)).To(find(unsupported, certain, "/dev/sdb"))
}

func TestAPatchLeavesTheRestOfAPool(t *testing.T) {
	w := newWorld(t, "4.18")
	w.Expect(w.edit(change.PoolEdit{Pool: &cluster.Pool{Name: "worker", Labels: labels.Set{"a": "b"}}})).To(changeNothing())
	w.Expect(w.edit(pool("worker", "worker"))).To(changeNothing())
	w.Expect(w.edit(change.PoolEdit{Pool: &cluster.Pool{Name: "worker", MaxUnavailable: new(intstr.FromString("2"))}})).To(find(invalid, uncertain, "maxUnavailable"))
}

func TestNodesThatChangeTheirPool(t *testing.T) {
	w := newWorld(t, "4.18")
	w.Nodes["worker-2"].Labels[nodeRole+"infra"] = ""
	infra := pool("infra", "worker", "infra")
	w.Expect(w.edit(infra)).To(roll(rollout("infra", 1, none)))
	w.Expect(w.check(change.Proposal{Pools: []change.PoolEdit{infra}, Configs: []*cluster.Config{config("50-infra", "infra", motd)}})).To(roll(rollout("infra", 1, reboot)))

	w = newWorld(t, "4.18", config("50-infra", "infra", motd)).withInfra()
	infra.NodeSelector = labels.Nothing()
	w.Expect(w.edit(infra)).To(roll(rollout("worker", 1, reboot)))
	w.Nodes["worker-2"].Labels[nodeRole+"gpu"] = ""
	w.Expect(w.edit(pool("gpu", "worker"))).To(find(v1alpha1.CausePoolOverlap, uncertain, "worker-2 would match the pools gpu and infra"))
	workers := pool("worker", "worker")
	workers.NodeSelector = labels.Nothing()
	w.Expect(w.edit(workers)).To(find(invalid, uncertain, "worker-0 and worker-1 would be in no pool"))
}

func TestCostStartsFromWhatEachNodeRuns(t *testing.T) {
	w := newWorld(t, "4.18").withInfra()
	w.Expect(w.apply(worker(sshKey))).To(roll(rollout("worker", 2, none), rollout("infra", 1, none)))
	w.Expect(w.apply(config("99-new", "infra", "baseOSExtensionsContainerImage: other"))).To(roll(rollout("infra", 1, none)))
	w.Expect(w.apply(config("99-new", "infra", motd))).To(roll(rollout("infra", 1, reboot)))

	w = newWorld(t, "4.18")
	w.Pools["worker"].Paused, w.Configs["50-motd"] = true, config("50-motd", "worker", motd)
	w.render("worker")
	w.Nodes["worker-0"].DesiredConfig = w.Pools["worker"].Target.Name
	w.Expect(w.apply(worker(sshKey))).To(roll(And(rollout("worker", 3, reboot), HaveField("Disturbed", 2), HaveField("Paused", true),
		HaveField("Cost.Because", ContainElement(ContainSubstring("earlier change"))))))
	w.Expect(w.remove(change.KindConfig, "50-motd")).To(roll(And(rollout("worker", 1, reboot), HaveField("Nodes", ConsistOf("worker-0")))))
	w.Expect(w.edit(change.PoolEdit{Pool: &cluster.Pool{Name: "worker"}, SetsPaused: true})).To(roll(And(rollout("worker", 2, reboot), HaveField("Paused", false))))
}

func TestWhatOnlyTheRealRenderHasCostsNothing(t *testing.T) {
	w := newWorld(t, "4.18")
	target := w.Configs[w.Pools["worker"].Target.Name]
	target.Entries, target.KernelArguments = append([]cluster.Entry{{Key: "/etc/added-by-the-mco"}}, target.Entries...), []string{"a"}
	w.Expect(w.apply(worker(sshKey))).To(And(roll(rollout("worker", 3, none)), HaveField("Notes", BeEmpty())))
	w.Live = false
	w.Expect(w.apply(worker(sshKey)).Notes).To(ConsistOf(HaveField("Text", ContainSubstring("NodeDisruptionPolicy was not read"))))
}

func TestDeletions(t *testing.T) {
	directory := config("50-dir", "worker", ignition("storage: {directories: [{path: /etc/a}]}"))
	w := newWorld(t, "4.18", config("50-motd", "worker", motd), config("99-fips", "master", "fips: true"), directory).withInfra()
	w.Expect(w.remove(change.KindConfig, "50-motd")).To(roll(rollout("worker", 2, reboot), rollout("infra", 1, reboot)))
	w.Expect(w.remove(change.KindConfig, "99-fips")).To(find(v1alpha1.CauseFIPSDropped, certain, ""))
	w.Expect(w.remove(change.KindConfig, "50-dir").Findings).To(And(HaveLen(2), HaveEach(HaveField("Culprits", ConsistOf("50-dir")))))
	w.Expect(w.remove(change.KindConfig, "50-typo")).To(doubt("none of that name"))
	w.Expect(w.check(change.Proposal{Deletions: []change.Deletion{{Ref: change.Ref{Kind: change.KindConfig, Name: "50-gone"}, IfPresent: true}}})).To(changeNothing())

	const missing = v1alpha1.CauseRenderedConfigMissing
	inUse := w.Pools["infra"].Target.Name
	w.Expect(w.remove(change.KindConfig, inUse)).To(find(missing, certain, "in use by worker-2"))
	w.Expect(w.remove(change.KindPool, "infra")).To(find(missing, certain, "in use by worker-2"))
	w.render("infra")
	w.Expect(w.remove(change.KindConfig, w.Pools["infra"].Target.Name)).To(find(missing, uncertain, "in use by pool infra"))
	w.rollOut("infra")
	w.Expect(w.remove(change.KindConfig, inUse)).To(changeNothing())
	delete(w.Nodes, "worker-2")
	w.Expect(w.remove(change.KindPool, "infra")).To(changeNothing())
}
