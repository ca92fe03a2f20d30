package change_test

import (
	"testing"

	. "github.com/onsi/gomega"

	"mcremediation.io/operator/api/v1alpha1"
	"mcremediation.io/operator/internal/change"
	"mcremediation.io/operator/internal/cluster"
	"mcremediation.io/operator/internal/mco"
)

func alone(release string, configs ...*cluster.Config) change.Preview {
	return change.CheckAlone(release, change.Proposal{Configs: configs})
}

func TestWithoutAClusterWhatHoldsForAnyIsFound(t *testing.T) {
	g := NewWithT(t)
	g.Expect(alone("4.18", worker(motd))).To(And(roll(rollout("worker", 0, reboot)), HaveField("NotExamined", Not(BeEmpty()))))
	g.Expect(alone("4.18", config("99-new", "master", sshKey))).To(roll(rollout("master", 0, none)))
	g.Expect(alone("4.16", worker("extensions: [sysstat]"))).To(find(invalid, certain, "sysstat"))
	g.Expect(alone("4.18", worker(ignition(file(mco.UnitDirectory+"kubelet.service", "x"))))).To(find(v1alpha1.CausePathConflict, certain, "kubelet.service"))
	g.Expect(alone("4.18", worker(ignition(`storage: {files: [{path: /etc/a, append: [{source: "data:,a"}]}]}`)))).To(find(unsupported, certain, "appends"))
	g.Expect(alone("4.9", config("50-rt", "worker", "kernelType: realtime"), worker("fips: true"))).To(find(v1alpha1.CauseFIPSDropped, uncertain, "50-rt"))
	g.Expect(alone("4.18", config("99-new", "infra", ignition(file("/usr/a", "a"))))).To(find(applyFailed, certain, "/usr/a"))
	g.Expect(change.CheckAlone("4.18", change.Proposal{Pools: []change.PoolEdit{pool("infra", "infra")}})).To(find(invalid, uncertain, "no MachineConfig"))
	g.Expect(change.CheckAlone("4.18", kubelet(forWorkers+"kubeletConfig: {maxPods: 500}"))).To(roll(rollout("worker", 0, reboot)))

	withPool := change.Proposal{Pools: []change.PoolEdit{pool("infra", "worker", "infra")}, Configs: []*cluster.Config{config("99-new", "infra", motd)}}
	g.Expect(change.CheckAlone("4.18", withPool)).To(roll(rollout("infra", 0, reboot)))
}

func TestWithoutAClusterWhatDependsOnOneIsNeitherPassedNorFailed(t *testing.T) {
	g := NewWithT(t)
	g.Expect(alone("4.18", worker("fips: true"))).To(doubt("installed with FIPS"))
	g.Expect(alone("4.9", worker("kernelType: realtime"))).To(doubt("lose it"))
	g.Expect(alone("4.18", worker("kernelType: 64k-pages"))).To(doubt("arm64"))
	g.Expect(alone("4.18", worker(ignition("storage: {disks: [{device: /dev/sdb}]}")))).To(doubt("99-new sets up disk /dev/sdb"))
	g.Expect(alone("4.18", config("99-new", "infra", motd))).To(doubt("the role infra"))
	g.Expect(change.CheckAlone("4.18", kubelet(forLarge))).To(doubt("no pool at hand"))
	g.Expect(change.CheckAlone("4.18", change.Proposal{Pools: []change.PoolEdit{{Pool: &cluster.Pool{Name: "infra"}}}})).To(doubt("patches"))
	g.Expect(change.CheckAlone("4.18", change.Proposal{Deletions: []change.Deletion{{Ref: change.Ref{Kind: change.KindConfig, Name: "a"}}}})).To(doubt("Deleting"))
}
