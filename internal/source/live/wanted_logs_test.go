package live

import (
	"fmt"
	"testing"
	"time"

	. "github.com/onsi/gomega"
	"k8s.io/apimachinery/pkg/labels"

	"mcremediation.io/operator/internal/cluster"
	"mcremediation.io/operator/internal/mco"
)

func TestTheControllersLogIsWantedOnlyForASlowRender(t *testing.T) {
	now, role := time.Now(), labels.Set{mco.RoleLabel: "worker"}
	add := func(age time.Duration) func(*cluster.Snapshot) {
		return func(s *cluster.Snapshot) {
			s.Configs["99"] = &cluster.Config{Name: "99", Labels: role, Created: now.Add(-age)}
		}
	}
	generate := func(g cluster.Generator) func(*cluster.Snapshot) {
		return func(s *cluster.Snapshot) { s.Generators = append(s.Generators, &g) }
	}
	for name, tc := range map[string]struct {
		change func(*cluster.Snapshot)
		want   bool
	}{
		"a generator that is done":        {generate(cluster.Generator{}), false},
		"a generator that has just begun": {generate(cluster.Generator{Behind: true, Changed: now}), false},
		"a generator that has failed":     {generate(cluster.Generator{Failure: "no", Changed: now.Add(-time.Hour)}), true},
		"a new config":                    {add(time.Second), false},
		"a config that is not merged":     {add(time.Hour), true},
		"a source that has gone":          {func(s *cluster.Snapshot) { clear(s.Configs) }, true},
		"configs that may not be read":    {func(s *cluster.Snapshot) { clear(s.Configs); s.Live = false }, false},
	} {
		s := &cluster.Snapshot{
			Now: now, Live: true, Configs: map[string]*cluster.Config{"00": {Name: "00", Labels: role}},
			Pools: map[string]*cluster.Pool{"worker": {ConfigSelector: role.AsSelector(), Target: cluster.Render{Sources: []string{"00"}}}},
		}
		tc.change(s)
		NewWithT(t).Expect(len(wantedLogs(s)) > 0).To(Equal(tc.want), name)
	}
}

func TestManyNodesWithOneFaultDoNotHideAnother(t *testing.T) {
	g, s := NewWithT(t), &cluster.Snapshot{Now: time.Now(), Nodes: map[string]*cluster.Node{}}
	for i := range 500 {
		name := fmt.Sprintf("node-%03d", i)
		s.Nodes[name] = &cluster.Node{Name: name, State: cluster.StateDegraded, Reason: "the same"}
	}
	s.Nodes["node-000"].Unreachable, s.Nodes["node-499"].Reason = true, "another"
	asked := (&Reader{}).logs().(lookup[logOf, []cluster.LogLine]).open(s)
	g.Expect(asked).To(HaveLen(maxLogs))
	g.Expect([]string{asked[0].node, asked[1].node, asked[2].node}).To(Equal([]string{"node-001", "node-499", "node-002"}))
	g.Expect(s.Unread).To(HaveKeyWithValue(cluster.PartLogs, cluster.GapTooMany))
}
