package preflight_test

import (
	"slices"
	"testing"
	"time"

	. "github.com/onsi/gomega"
	configv1 "github.com/openshift/api/config/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/util/intstr"

	"mcremediation.io/operator/api/v1alpha1"
	"mcremediation.io/operator/internal/cluster"
	"mcremediation.io/operator/internal/inspection"
	"mcremediation.io/operator/internal/mco"
	"mcremediation.io/operator/internal/preflight"
)

type changes = []func(*world)

func (w *world) after(all changes) *world {
	for _, change := range all {
		change(w)
	}
	return w
}

func pause(pool string) func(*world)  { return func(w *world) { w.Pools[pool].Paused = true } }
func cordon(node string) func(*world) { return func(w *world) { w.Nodes[node].Cordoned = true } }
func to(release string) func(*world)  { return func(w *world) { w.to = release } }

func on(version string) func(*world) { return func(w *world) { w.Version = version } }

func roomFor(pool string, nodes intstr.IntOrString) func(*world) {
	return func(w *world) { w.Pools[pool].MaxUnavailable = &nodes }
}

func lonePod(node string) func(*world) { return func(w *world) { w.workload("shop/db", 1, node) } }

func asDump(w *world) { w.Live = false }

func objection(w *world) {
	w.Operator.NotUpgradeable = cluster.Condition{True: true, Reason: "ClusterOnCgroupV1", Message: "cgroup v1 is going away"}
}

func wasm(w *world) {
	w.addConfig("worker", &cluster.Config{Name: "50-wasm", Extensions: []string{"wasm"}})
}

func runc(w *world) {
	file := cluster.Entry{Kind: cluster.KindFile, Key: "/etc/crio/crio.conf.d/01-runtime"}
	w.addConfig("worker", &cluster.Config{Name: "50-runc", Entries: []cluster.Entry{file}, Readings: map[cluster.EntryID]cluster.Reading{file.ID(): {Runtime: mco.RuntimeRunc}}})
}

func ownImage(w *world) {
	w.addConfig("worker", &cluster.Config{Name: "99-layer", OSImageURL: "example.test/own"})
}

// hostsWith has read every host, and found these problems on worker-1.
func hostsWith(problems ...inspection.Kind) func(*world) {
	return func(w *world) {
		w.hosts = &preflight.Hosts{ByNode: map[string]preflight.Host{}}
		for name := range w.Nodes {
			w.hosts.ByNode[name] = preflight.Host{}
		}
		var verdict inspection.Verdict
		for _, kind := range problems {
			verdict.Problems = append(verdict.Problems, inspection.Problem{Kind: kind, Summary: "It is wrong.", Advice: "Mend it."})
		}
		w.hosts.ByNode["worker-1"] = preflight.Host{Verdict: verdict}
	}
}

func TestRisks(t *testing.T) {
	drifted := func(w *world) {
		w.Nodes["worker-1"].State, w.Nodes["worker-1"].Reason = cluster.StateDegraded, `content mismatch for file "/etc/chrony.conf"`
	}
	beingUpdated := func(w *world) {
		n := w.Nodes["worker-1"]
		n.State, n.Cordoned, n.Reported = cluster.StateWorking, true, now
	}
	pendingForWeeks := func(w *world) {
		p := w.Pools["worker"]
		p.Target.Name, p.Conditions = "rendered-worker-2", map[string]cluster.Condition{mco.ConditionUpdated: {Since: now.Add(-1000 * time.Hour)}}
		w.Configs[p.Target.Name] = &cluster.Config{Name: p.Target.Name, Rendered: true}
	}
	unwellGuard := func(w *world) {
		w.pods[2].Ready, w.pods[2].NotReady = false, true
		w.budgets[0].CurrentHealthy, w.budgets[0].DisruptionsAllowed = 2, 0
	}
	windows := func(w *world) {
		w.Nodes["win"] = &cluster.Node{Name: "win", Cordoned: true, Ready: true, Labels: labels.Set{"kubernetes.io/os": "windows", "node-role.kubernetes.io/worker": ""}}
	}
	singleNode := func(w *world) { w.Topology = configv1.SingleReplicaTopologyMode }
	arbiter := func(w *world) { w.addPool("arbiter", 1) }
	rebooting := func(w *world) { w.takeDown("worker-1", time.Minute) }
	var named []preflight.Kind
	for name, c := range map[string]struct {
		changes
		want string
	}{
		"a healthy cluster":        {nil, ""},
		"the same, asked in full":  {changes{to("5.0"), hostsWith()}, ""},
		"the same, from a dump":    {changes{asDump}, ""},
		"a node that is updating":  {changes{beingUpdated}, ""},
		"a degraded node":          {changes{drifted}, "Blocks Stuck worker-1"},
		"paused masters":           {changes{pause("master")}, "Blocks PoolPaused master"},
		"a paused arbiter":         {changes{arbiter, pause("arbiter")}, "Blocks PoolPaused arbiter"},
		"paused workers":           {changes{pause("worker")}, "Warns PoolPaused worker"},
		"workers paused for weeks": {changes{pause("worker"), pendingForWeeks}, "Warns Stuck worker, Warns PoolPaused worker"},

		"a cordoned worker":          {changes{cordon("worker-1")}, "Blocks PoolBudgetSpent worker"},
		"a NotReady one":             {changes{rebooting}, "Blocks PoolBudgetSpent worker"},
		"one under disk pressure":    {changes{func(w *world) { w.Nodes["worker-1"].Impaired = true }}, "Blocks PoolBudgetSpent worker"},
		"one, with room for two":     {changes{cordon("worker-1"), roomFor("worker", intstr.FromInt(2))}, ""},
		"one, with room for 50%":     {changes{cordon("worker-1"), roomFor("worker", intstr.FromString("50%"))}, "Blocks PoolBudgetSpent worker"},
		"a master, with such room":   {changes{cordon("master-1"), roomFor("master", intstr.FromInt(2))}, "Blocks PoolBudgetSpent master"},
		"a worker in a paused pool":  {changes{cordon("worker-1"), pause("worker")}, "Warns PoolPaused worker, Warns PoolBudgetSpent worker"},
		"a lone pod":                 {changes{lonePod("worker-0")}, "Blocks DrainWillBlock shop/db-0"},
		"one in a paused pool":       {changes{lonePod("worker-0"), pause("worker")}, "Warns PoolPaused worker, Warns DrainWillBlock shop/db-0"},
		"one on a single node":       {changes{lonePod("worker-0"), singleNode}, ""},
		"one on Windows":             {changes{windows, lonePod("win")}, ""},
		"the same, from a dump too":  {changes{windows, lonePod("win"), asDump}, ""},
		"one whose node has gone":    {changes{lonePod("gone")}, ""},
		"one whose node is left out": {changes{lonePod("gone"), asDump}, "Blocks DrainWillBlock shop/db-0"},
		"an unwell etcd member":      {changes{unwellGuard}, "Blocks DrainWillBlock openshift-etcd/guard-0"},

		"the MCO objects":          {changes{objection}, "Blocks NotUpgradeable machine-config"},
		"to the next minor":        {changes{objection, to("4.22")}, "Blocks NotUpgradeable machine-config"},
		"within the minor":         {changes{objection, to("4.21")}, "Warns NotUpgradeable machine-config"},
		"an extension that goes":   {changes{wasm, to("4.22")}, "Blocks FeatureRemoved worker"},
		"one that stays for now":   {changes{wasm, on("4.20.1"), to("4.21")}, ""},
		"with no release to go to": {changes{wasm}, ""},
		"a runtime that may go":    {changes{runc, on("4.22.0"), to("5.0")}, "Warns FeatureRemoved worker"},
		"an image of one's own":    {changes{ownImage}, "Warns ImageOverridden worker"},
		"before that could be":     {changes{ownImage, on("4.10.9")}, ""},
		"once it can be":           {changes{ownImage, on("4.11.9"), to("4.12")}, "Warns ImageOverridden worker"},
		"drift on a host":          {changes{hostsWith(inspection.UnitMismatch, inspection.FileDrift)}, "Blocks LatentDrift worker-1, Warns LatentDrift worker-1"},
	} {
		g, a := NewWithT(t), newWorld(t).after(c.changes).assess()
		g.Expect(brief(a)).To(Equal(c.want), name)
		g.Expect(a.Unjudged).To(BeEmpty(), name)
		for _, r := range a.Risks {
			g.Expect([]string{r.Summary, r.Advice}).To(HaveEach(Not(BeEmpty())), name)
			named = append(named, r.Kind)
		}
	}
	NewWithT(t).Expect(named).To(ContainElements(preflight.Kinds()))
}

func TestPodsThatAreHeldAlikeAreOneRisk(t *testing.T) {
	g, w := NewWithT(t), newWorld(t)
	w.workload("shop/web", 500, slices.Repeat([]string{"worker-0", "worker-1"}, 250)...)
	w.workload("shop/db", 1, "worker-2")
	g.Expect(w.assess().Risks).To(HaveExactElements(
		And(HaveField("Pods", 500), HaveField("Blockers", HaveLen(v1alpha1.MaxBlockers)), HaveField("Nodes", Equal([]string{"worker-0", "worker-1"}))),
		HaveField("Blockers", ConsistOf(v1alpha1.Blocker{Kind: v1alpha1.BlockerBudgetNeverAllows, Pod: "shop/db-0", Budget: "shop/db", Owner: "StatefulSet/db"})),
	))
}

func TestTheConfigsToBlameAreNamed(t *testing.T) {
	NewWithT(t).Expect(newWorld(t).after(changes{wasm, ownImage, to("4.22")}).assess().Risks).To(HaveExactElements(
		HaveField("Culprits", ConsistOf("50-wasm")), HaveField("Culprits", ConsistOf("99-layer"))))
}

func TestWhatCouldBlockAndWasNotExamined(t *testing.T) {
	noConfigs := func(w *world) { clear(w.Configs) }
	for _, c := range []struct {
		changes
		kind preflight.Kind
		want string
	}{
		{changes{func(w *world) { w.podsGap = cluster.GapForbidden }}, preflight.DrainWillBlock, "the right to read the pods is missing"},
		{changes{func(w *world) { w.budgetsGap = cluster.GapFailed }}, preflight.DrainWillBlock, "the disruption budgets could not be read"},
		{changes{asDump, lonePod("worker-0"), func(w *world) { w.pods = w.pods[:3] }}, preflight.DrainWillBlock, "whose pods were not read: shop/db"},
		{changes{func(w *world) { w.workload("vms/virt-launcher", 1, "worker-0") }}, preflight.DrainWillBlock, "vms/virt-launcher-0 can migrate"},
		{changes{asDump, func(w *world) { w.NoteGap(cluster.PartOperator, cluster.GapNotCollected) }}, preflight.NotUpgradeable, "oc get clusteroperators"},
		{changes{asDump, func(w *world) { delete(w.Pools, "master") }}, preflight.PoolPaused, "The pool master"},
		{changes{asDump, func(w *world) { clear(w.Nodes) }}, preflight.PoolBudgetSpent, "the dump has no node"},
		{changes{asDump, noConfigs, to("4.22")}, preflight.FeatureRemoved, "What pool worker uses"},
		{changes{on(""), to("4.22")}, preflight.FeatureRemoved, "own release is not known"},
		{changes{to("7.3")}, preflight.FeatureRemoved, "What 7.3 drops"},
		{changes{func(w *world) { w.hosts = &preflight.Hosts{Failure: "no image"} }}, preflight.LatentDrift, "The hosts: no image."},
		{changes{hostsWith(), func(w *world) { delete(w.hosts.ByNode, "master-2") }}, preflight.LatentDrift, "The host of master-2"},
		{changes{hostsWith(), func(w *world) {
			w.hosts.ByNode["worker-0"] = preflight.JudgeHost(inspection.Reading{}, w.Nodes["worker-0"], w.Nodes["worker-0"])
		}}, preflight.LatentDrift, "A part of worker-0: Drift"},
		{changes{hostsWith(), func(w *world) {
			w.hosts.ByNode["worker-0"] = preflight.JudgeHost(inspection.Reading{}, &cluster.Node{State: cluster.StateWorking}, w.Nodes["worker-0"])
		}}, preflight.LatentDrift, "the MCO was updating it"},
	} {
		g, a := NewWithT(t), newWorld(t).after(c.changes).assess()
		g.Expect(a.Risks).To(BeEmpty(), c.want)
		g.Expect(a.Unjudged).To(ContainElement(ContainSubstring(c.want)))
		g.Expect(a.Exhaustive(c.kind)).To(BeFalse(), c.want)
	}
}

func TestWhatIsKnownIsSaidOfAReleaseBeyondTheProgram(t *testing.T) {
	NewWithT(t).Expect(brief(newWorld(t).after(changes{wasm, to("5.4")}).assess())).To(Equal("Blocks FeatureRemoved worker"))
}

func TestWhatWasNotAskedForIsSaid(t *testing.T) {
	g := NewWithT(t)
	g.Expect(newWorld(t).assess().NotExamined).To(ContainElements(ContainSubstring("--disks"), ContainSubstring("--to"), ContainSubstring("webhook")))
	g.Expect(newWorld(t).after(changes{to("4.22"), hostsWith()}).assess().NotExamined).To(ConsistOf(ContainSubstring("webhook"), ContainSubstring("other operators")))
}

func TestNotes(t *testing.T) {
	g := NewWithT(t)
	copied := func(w *world) { w.addConfig("worker", &cluster.Config{Name: "99-my-kubelet", Generated: true}) }
	g.Expect(newWorld(t).assess().Notes).To(BeEmpty())
	g.Expect(newWorld(t).after(changes{copied, cordon("worker-1"), roomFor("worker", intstr.FromInt(2))}).assess().Notes).
		To(ConsistOf(ContainSubstring("worker-1 is cordoned"), ContainSubstring("mark is on 99-my-kubelet,")))
}

func TestDestinations(t *testing.T) {
	g, s := NewWithT(t), &cluster.Snapshot{Version: "4.18.9-okd-scos.1"}
	for _, garbage := range []string{"", "4", "latest", "4.x", "3.11", "4.18.", "4.-1", "4.19 ", "4.18.1.1"} {
		g.Expect(preflight.ParseDestination(garbage)).Error().To(HaveOccurred(), garbage)
	}
	for version, allowed := range map[string]bool{"4.17": false, "4.9": false, "4.18.8": false, "4.18": true, "v4.18.9": true, "4.20.0-rc.1": true, "5.0": true, "4.19-okd": true} {
		destination, err := preflight.ParseDestination(version)
		g.Expect(err).NotTo(HaveOccurred())
		release, err := destination.For(s)
		g.Expect(err == nil).To(Equal(allowed), version)
		g.Expect(release.OKD).To(Equal(allowed), version)
	}
}
