package diagnosis_test

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"
	"time"

	. "github.com/onsi/gomega"
	mcfgv1 "github.com/openshift/api/machineconfiguration/v1"
	"k8s.io/apimachinery/pkg/labels"

	"mcremediation.io/operator/internal/cluster"
	"mcremediation.io/operator/internal/diagnosis"
	"mcremediation.io/operator/internal/mco"
	"mcremediation.io/operator/test/sim"
	"mcremediation.io/operator/test/sim/render"
)

// What differs by release in the world, and that the diagnosis tells from the objects alone.
const (
	controllerDrains mco.Behaviour = 11
	checksRenders    mco.Behaviour = 16
)

// world is a live cluster with one pool of three workers. The simulation's rules render it, not ours.
type world struct {
	*WithT
	*cluster.Snapshot
	pool    *cluster.Pool
	node    *cluster.Node
	rules   *render.Rules
	sources map[string]*mcfgv1.MachineConfig
	target  *mcfgv1.MachineConfig
	image   string
}

func newWorld(t *testing.T, version string, installed ...*mcfgv1.MachineConfig) *world {
	w := &world{
		WithT: NewWithT(t), rules: &render.Rules{Legacy: mco.ParseRelease(version).Lacks(mco.RefusesPathConflicts)}, sources: map[string]*mcfgv1.MachineConfig{}, image: sim.Image(0),
		Snapshot: &cluster.Snapshot{
			Now: time.Date(2026, 1, 1, 0, 0, 0, 0, time.UTC), Live: true, Version: version,
			Nodes: map[string]*cluster.Node{}, Pools: map[string]*cluster.Pool{}, Configs: map[string]*cluster.Config{},
		},
	}
	w.pool = w.addPool("worker", "worker")
	w.apply(append(installed, sim.Base("worker"))...)
	for i := range 3 {
		name := fmt.Sprint("worker-", i)
		w.Nodes[name] = &cluster.Node{Name: name, Labels: labels.Set{"worker": ""}, Ready: true, BootID: "boot"}
	}
	w.node = w.Nodes["worker-0"]
	return w.complete()
}

func (w *world) addPool(name, roles string) *cluster.Pool {
	selector, err := labels.Parse(mco.RoleLabel + " in (" + roles + ")")
	w.Expect(err).NotTo(HaveOccurred())
	w.Pools[name] = &cluster.Pool{
		Name: name, NodeSelector: labels.SelectorFromSet(labels.Set{name: ""}), ConfigSelector: selector, Conditions: map[string]cluster.Condition{},
	}
	return w.Pools[name]
}

func (w *world) store(config *mcfgv1.MachineConfig) {
	w.Now = w.Now.Add(time.Second)
	digest := mco.ReadConfig(config)
	if digest.Created = w.Now; w.Configs[config.Name] != nil {
		digest.Created = w.Configs[config.Name].Created
	}
	w.Configs[config.Name] = digest
}

// apply creates or edits configs, and renders.
func (w *world) apply(configs ...*mcfgv1.MachineConfig) *world {
	for _, config := range configs {
		w.sources[config.Name] = config
		w.store(config)
	}
	sources := slices.Collect(maps.Values(w.sources))
	rendered, err := w.rules.Render("worker", sources, w.image)
	if err == nil && mco.ParseRelease(w.Version).Has(checksRenders) && w.target != nil {
		err = w.rules.CheckRender(w.target, rendered, sources)
	}
	if err != nil {
		return w.renderError(err.Error())
	}
	w.target = rendered
	delete(w.pool.Conditions, mco.ConditionRenderDegraded)
	w.store(rendered)
	w.pool.Target = cluster.Render{Name: rendered.Name, Sources: slices.Sorted(maps.Keys(w.sources))}
	w.pool.Conditions[mco.ConditionUpdated] = cluster.Condition{Since: w.Now}
	w.pool.Conditions[mco.ConditionUpdating] = cluster.Condition{True: true, Since: w.Now}
	return w
}

func (w *world) renderError(text string) *world {
	pool := &mcfgv1.MachineConfigPool{}
	pool.Status.Conditions = []mcfgv1.MachineConfigPoolCondition{{Type: "RenderDegraded", Message: "Failed to render configuration for pool worker: " + text}}
	w.pool.Conditions[mco.ConditionRenderDegraded] = cluster.Condition{True: true, Since: w.Now, Message: mco.ReadPool(pool).Conditions["RenderDegraded"].Message}
	return w
}

func (w *world) remove(name string) *world {
	delete(w.sources, name)
	delete(w.Configs, name)
	return w.apply()
}

// complete finishes the rollout.
func (w *world) complete() *world {
	w.pool.Completed = w.pool.Target
	w.pool.Conditions = map[string]cluster.Condition{mco.ConditionUpdated: {True: true, Since: w.Now}}
	for _, n := range w.Nodes {
		n.CurrentConfig, n.DesiredConfig, n.State = w.pool.Target.Name, w.pool.Target.Name, cluster.StateDone
	}
	return w
}

// pick gives the first node the target.
func (w *world) pick() *world {
	w.node.DesiredConfig = w.pool.Target.Name
	return w
}

func (w *world) drain() *world {
	w.pick()
	if w.node.Cordoned = true; mco.ParseRelease(w.Version).Has(controllerDrains) {
		w.node.DesiredDrain, w.node.LastAppliedDrain = mco.DrainRequest(w.node.DesiredConfig), mco.DrainRequest(w.node.DesiredConfig)
	}
	return w
}

// fail has the first node report an error, in which CURRENT and DESIRED stand for its configs.
func (w *world) fail(reason string) *world {
	w.node.Reason, w.node.State = strings.NewReplacer("CURRENT", w.node.CurrentConfig, "DESIRED", w.node.DesiredConfig).Replace(reason), cluster.StateDegraded
	if strings.HasPrefix(reason, "can't reconcile") {
		w.node.State = cluster.StateUnreconcilable
	}
	return w
}

func (w *world) with(change func(*world)) *world {
	change(w)
	return w
}

func (w *world) after(d time.Duration) *world {
	w.Now = w.Now.Add(d)
	return w
}

// expect takes the findings as "subject cause [culprits] [actions]", and returns the first.
func (w *world) expect(want ...string) diagnosis.Finding {
	findings := diagnosis.Diagnose(w.Snapshot).Findings
	w.Expect(brief(findings)).WithOffset(1).To(Equal(want))
	return append(findings, diagnosis.Finding{})[0]
}

func brief(findings []diagnosis.Finding) (lines []string) {
	for _, f := range findings {
		lines = append(lines, fmt.Sprint(f.Subject.Name, " ", f.Cause, " ", f.Culprits, " ", f.Actions))
	}
	return lines
}
