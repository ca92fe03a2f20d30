package preflight_test

import (
	"fmt"
	"strings"
	"testing"
	"time"

	. "github.com/onsi/gomega"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/labels"

	"mcremediation.io/operator/internal/cluster"
	"mcremediation.io/operator/internal/diagnosis"
	"mcremediation.io/operator/internal/drain"
	"mcremediation.io/operator/internal/mco"
	"mcremediation.io/operator/internal/preflight"
)

var now = time.Date(2026, 1, 1, 12, 0, 0, 0, time.UTC)

// world is a cluster, which starts out healthy, with three masters, three workers and the platform's usual budgets.
type world struct {
	*cluster.Snapshot
	t       *testing.T
	budgets []*cluster.Budget
	pods    []*cluster.Pod
	to      string
	hosts   *preflight.Hosts
	// podsGap and budgetsGap are the survey's.
	podsGap, budgetsGap cluster.Gap
}

func newWorld(t *testing.T) *world {
	w := &world{t: t, Snapshot: &cluster.Snapshot{
		Now: now, Live: true, Version: "4.21.3", Operator: &cluster.Operator{Name: mco.OperatorName},
		Nodes: map[string]*cluster.Node{}, Pools: map[string]*cluster.Pool{}, Configs: map[string]*cluster.Config{},
	}}
	w.addPool("master", 3)
	w.addPool("worker", 3)
	w.workload("openshift-etcd/guard", 2, "master-0", "master-1", "master-2")
	w.workload("openshift-ingress/router", 1, "worker-0", "worker-1")
	w.workload("openshift-storage/rook-ceph-osd", 2, "worker-0", "worker-1", "worker-2")
	return w
}

func (w *world) addPool(name string, nodes int) {
	role, render := labels.Set{"node-role.kubernetes.io/" + name: ""}, cluster.Render{Name: "rendered-" + name + "-1"}
	w.Pools[name] = &cluster.Pool{
		Name: name, NodeSelector: role.AsSelector(), ConfigSelector: labels.Set{mco.RoleLabel: name}.AsSelector(), Target: render, Completed: render, MachineCount: nodes,
	}
	w.Configs[render.Name] = &cluster.Config{Name: render.Name, Rendered: true}
	w.addConfig(name, &cluster.Config{Name: "00-" + name, Generated: true, OSImageURL: "example.test/release"})
	for i := range nodes {
		n := &cluster.Node{
			Name: fmt.Sprint(name, "-", i), Labels: role, CurrentConfig: render.Name, DesiredConfig: render.Name, State: cluster.StateDone,
			Ready: true, ReadySince: now.Add(-24 * time.Hour),
		}
		w.Nodes[n.Name] = n
	}
}

// addConfig adds a source that has been rolled out.
func (w *world) addConfig(pool string, c *cluster.Config) {
	p := w.Pools[pool]
	c.Labels, w.Configs[c.Name] = labels.Set{mco.RoleLabel: pool}, c
	p.Target.Sources = append(p.Target.Sources, c.Name)
	p.Completed = p.Target
	var sources []*cluster.Config
	for _, name := range p.Target.Sources {
		sources = append(sources, w.Configs[name])
	}
	w.Configs[p.Target.Name] = mco.Merge(sources, mco.ParseRelease(w.Version))
	w.Configs[p.Target.Name].Name = p.Target.Name
}

// workload puts a Ready pod on each of the nodes, under a budget that needs so many.
func (w *world) workload(key string, needs int32, nodes ...string) {
	namespace, name, _ := strings.Cut(key, "/")
	app, count := labels.Set{"app": name}, int32(len(nodes))
	w.budgets = append(w.budgets, &cluster.Budget{
		Namespace: namespace, Name: name, Selector: app.AsSelector(), ExpectedPods: count, CurrentHealthy: count, DesiredHealthy: needs, DisruptionsAllowed: count - needs,
	})
	for i, node := range nodes {
		w.pods = append(w.pods, &cluster.Pod{
			Namespace: namespace, Name: fmt.Sprint(name, "-", i), Node: node, Labels: app, Owner: cluster.Owner{Kind: "StatefulSet", Name: name},
			Phase: corev1.PodRunning, Ready: true, Evictable: true,
		})
	}
}

func (w *world) takeDown(node string, since time.Duration) {
	n := w.Nodes[node]
	n.Ready, n.Unreachable, n.ReadySince = false, true, now.Add(-since)
}

func (w *world) assess() preflight.Assessment {
	in := preflight.Input{Snapshot: w.Snapshot, Diagnosis: diagnosis.Diagnose(w.Snapshot), Survey: drain.NewSurvey(w.budgets), Hosts: w.hosts}
	in.Survey.PodsGap, in.Survey.BudgetsGap = w.podsGap, w.budgetsGap
	for _, pod := range w.pods {
		in.Survey.Add(pod, now)
	}
	if w.to != "" {
		destination, err := preflight.ParseDestination(w.to)
		NewWithT(w.t).Expect(err).NotTo(HaveOccurred())
		in.To, err = destination.For(w.Snapshot)
		NewWithT(w.t).Expect(err).NotTo(HaveOccurred())
	}
	return preflight.Assess(in)
}

// brief gives each risk as "severity kind subject".
func brief(a preflight.Assessment) string {
	var all []string
	for _, r := range a.Risks {
		all = append(all, fmt.Sprint(r.Severity, " ", r.Kind, " ", r.Subject.Name))
	}
	return strings.Join(all, ", ")
}
