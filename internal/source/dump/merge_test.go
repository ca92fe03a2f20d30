package dump_test

import (
	"maps"
	"slices"
	"strings"
	"testing"

	. "github.com/onsi/gomega"

	"mcremediation.io/operator/internal/source/dump"
)

func TestTwoClustersAreRefused(t *testing.T) {
	id := func(id string) string {
		return object("config.openshift.io/v1", "ClusterVersion", "version", "", "spec: {clusterID: "+id+"}")
	}
	infrastructure := func(name string) string {
		return object("config.openshift.io/v1", "Infrastructure", "cluster", "", "status: {infrastructureName: "+name+"}")
	}
	withPool := func(meta string) []byte { return list(node("w0", 1, render1), pool(meta, render1, "00-worker")) }
	stranger := list(node("x0", 9, render2), pool(version(9), render2, "00-worker"), config("00-worker"), config(render2))
	for name, dumps := range map[string][2][]byte{
		"the cluster ID":      {healthy(id("a")), healthy(id("b"))},
		"the infrastructure":  {healthy(infrastructure("a-x1")), healthy(infrastructure("b-x2"))},
		"a pool's UID":        {withPool("uid: a"), withPool("uid: b")},
		"a pool's age":        {withPool("creationTimestamp: '2026-01-01T00:00:00Z'"), withPool("creationTimestamp: '2026-01-01T00:01:00Z'")},
		"nothing in common":   {healthy(), stranger},
		"the other's nodes":   {healthy(), list(node("x0", 9, render2), degraded("x1", 9, render2))},
		"only nodes and pool": {list(pool("", render1, "00-worker")), list(node("x0", 9, render2))},
	} {
		t.Run(name, func(t *testing.T) {
			refused := func(t *testing.T, o outcome) {
				NewWithT(t).Expect(o.err).To(And(MatchError(dump.ErrTwoClusters), MatchError(ContainSubstring("east")), MatchError(ContainSubstring("west"))))
			}
			files{"east.yaml": dumps[0], "west.yaml": dumps[1]}.inEachForm(t, refused)
			tree("east", dumps[0]).with(tree("west", dumps[1])).inEachForm(t, refused)
		})
	}
	_, _, err := fromStdin(t, slices.Concat(healthy(), []byte("---\n"), stranger), dump.DefaultLimits)
	NewWithT(t).Expect(err).To(MatchError(dump.ErrTwoClusters))
}

// beforeAndAfter are dumps between which a bad config, a failing KubeletConfig and a dead node have been deleted.
func beforeAndAfter(old, recent int) (before, after []string) {
	return []string{
			degraded("gone", old, render2), degraded("w0", old, render2), node("w1", old, render1), pool(version(old), render2, "00-worker", "99-bad"),
			config("00-worker"), config("99-bad"), config(render1), config(render2), object(mcoAPI, "KubeletConfig", "bad", "", ""),
		}, []string{
			node("added", recent, render1), node("w0", recent, render1), node("w1", recent, render1), pool(version(recent), render1, "00-worker"),
			config("00-worker"), config(render1),
		}
}

func byKind(dir, suffix string, objects []string) files {
	f := files{}
	for _, o := range objects {
		name := dir + strings.Fields(o)[3] + suffix + ".yaml"
		f[name] = append(f[name], "---\n"+o...)
	}
	return f
}

func layouts(before, after []string) map[string]files {
	return map[string]files{
		"files":              {"a.yaml": list(before...), "b.yaml": list(after...)},
		"files, newer first": {"b.yaml": list(before...), "a.yaml": list(after...)},
		"directories":        byKind("old/", "", before).with(byKind("new/", "", after)),
		"trees":              tree("old", list(before...)).with(tree("new", list(after...))),
		"must-gathers":       tree("must-gather.local.2/image", list(before...)).with(tree("must-gather.local.1/image", list(after...))),
		"a tree and a file":  tree("old", list(before...)).with(files{"new.yaml": list(after...)}),
		"joined":             {"both.yaml": list(slices.Concat(before, after)...)},
		"joined backwards":   {"both.yaml": list(slices.Concat(after, before)...)},
	}
}

func TestTheNewerDumpGivesTheAnswer(t *testing.T) {
	beating := func(objects []string, at string) (changed []string) {
		for _, o := range objects {
			changed = append(changed, strings.Replace(o, "type: Ready,", "type: Ready, lastHeartbeatTime: '"+at+"',", 1))
		}
		return changed
	}
	before, after := beforeAndAfter(5, 9)
	bareBefore, bareAfter := beforeAndAfter(0, 0)
	for name, dumps := range map[string][2][]string{
		"by version":                 {before, after},
		"by heartbeat":               {beating(bareBefore, "2026-01-01T00:00:00Z"), beating(bareAfter, "2026-01-01T00:05:00Z")},
		"only the older has version": {beating(before, "2026-01-01T00:00:00Z"), beating(bareAfter, "2026-01-01T00:05:00Z")},
	} {
		for layout, f := range layouts(dumps[0], dumps[1]) {
			t.Run(name+", "+layout, func(t *testing.T) {
				want := must2(fromStdin(t, list(dumps[1]...), dump.DefaultLimits))
				f.inEachForm(t, func(t *testing.T, o outcome) {
					NewWithT(t).Expect(o.Snapshot, o.warnings, o.err).To(Equal(want))
					NewWithT(t).Expect(o.notes).To(ConsistOf(ContainSubstring("is left out")))
				})
			})
		}
	}
}

func must2[T, U any](value T, _ U, err error) T { return must(value, err) }

func TestDumpsThatCannotBeReconciledAreRefused(t *testing.T) {
	cases := layouts(beforeAndAfter(0, 0))
	before, after := beforeAndAfter(5, 9)
	maps.Copy(cases, map[string]files{
		"lists side by side":     byKind("", "-old", before).with(byKind("", "-new", after)),
		"a replaced node":        {"old.yaml": list(before...), "nodes.yaml": list(after[:3]...)},
		"a pool without configs": {"old.yaml": list(before...), "pool.yaml": list(after[3])},
		"older configs":          {"new.yaml": list(after...), "configs.yaml": list(config("00-worker"), config("99-bad"), config(render1))},
		"one node twice":         {"a.yaml": list(degraded("w0", 0, render1)), "b.yaml": list(node("w0", 0, render1))},
	})
	for name, f := range cases {
		t.Run(name, func(t *testing.T) {
			f.inEachForm(t, func(t *testing.T, o outcome) { NewWithT(t).Expect(o.err).To(MatchError(dump.ErrTwoTimes)) })
		})
	}
}

func TestWhatBelongsTogetherIsMerged(t *testing.T) {
	const run = "must-gather.local.1/"
	stuck, daemon := degraded("w0", 7, render1), pod(mcoNamespace, "machine-config-daemon-a", "w0", "False")
	rest := []string{node("w1", 1, render1), pool(version(1), render1, "00-worker"), config("00-worker"), config(render1)}
	for name, f := range map[string]files{
		"a file of each kind":      byKind("", "", append(rest, stuck, daemon)),
		"an overriding file":       {"cluster.yaml": healthy(), "extra.yaml": list(stuck, daemon)},
		"an override beside lists": byKind("", "", append(rest, node("w0", 1, render1), daemon)).with(files{"extra.yaml": list(stuck)}),
		"an override in the file":  {"cluster.yaml": healthy(daemon, stuck)},
		"an override with no version": {
			"cluster.yaml": list(append(rest, node("w0", 0, render1), daemon)...), "extra.yaml": list(degraded("w0", 0, render1)),
		},
		"an older excerpt": {"cluster.yaml": list(append(rest, stuck, daemon)...), "extra.yaml": list(node("w0", 1, render1))},
		"the same twice":   {"a.yaml": list(append(rest, stuck, daemon)...), "b.yaml": list(append(rest, stuck)...)},
		"a list and files": tree("mg", healthy(daemon)).with(files{"mg/cluster-scoped-resources/core/nodes.yaml": list(stuck)}),
		"a partial root":   tree(run+"a", healthy(daemon)).with(tree(run+"b", list(stuck))),
		"two whole roots":  tree(run+"a", healthy(daemon)).with(tree(run+"b", list(append(rest, stuck)...))),
		"roots that were collected at once": tree(run+"a", healthy(daemon, node("w1", 3, render1))).
			with(tree(run+"b", list(append(rest, stuck)...))),
	} {
		t.Run(name, func(t *testing.T) {
			f.inEachForm(t, func(t *testing.T, o outcome) {
				g := NewWithT(t)
				g.Expect(o.Snapshot, o.warnings, o.notes, o.err).To(And(HaveField("Nodes", HaveLen(2)), HaveField("Configs", HaveLen(2)), HaveField("UnwellPods", HaveLen(1))))
				g.Expect(o.Nodes["w0"].Failed()).To(BeTrue())
			})
		})
	}
}

func TestAnAddedConfigIsKept(t *testing.T) {
	files{"cluster.yaml": healthy(), "extra.yaml": list(config("99-new"))}.inEachForm(t, func(t *testing.T, o outcome) {
		NewWithT(t).Expect(o.Snapshot, o.err).To(HaveField("Configs", HaveKey("99-new")))
	})
}

func TestDumpsOfDifferentPoolsAreMerged(t *testing.T) {
	masters := strings.NewReplacer("worker", "master", "w0", "m0", "w1", "m1").Replace(string(healthy(operator(2, "False"))))
	files{"workers.yaml": healthy(operator(1, "False")), "masters.yaml": []byte(masters)}.inEachForm(t, func(t *testing.T, o outcome) {
		NewWithT(t).Expect(o.Snapshot, o.notes, o.err).To(And(HaveField("Nodes", HaveLen(4)), HaveField("Pools", HaveLen(2))))
	})
}
