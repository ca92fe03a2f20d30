package sim_test

import (
	"encoding/json"
	"io/fs"
	"maps"
	"os"
	"path"
	"slices"
	"strings"
	"testing"
	"time"

	. "github.com/onsi/gomega"
	mcfgv1 "github.com/openshift/api/machineconfiguration/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"mcremediation.io/operator/test/recordings"
	"mcremediation.io/operator/test/sim"
	"mcremediation.io/operator/test/testenv"
)

var servers = testenv.NewPool(1, testenv.Options{})

func TestMain(m *testing.M) { os.Exit(testenv.Run(m, servers)) }

// recording is one step of a scenario, or the simulation at the same step.
type recording struct {
	name    string
	pool    mcfgv1.MachineConfigPool
	nodes   []corev1.Node
	configs map[string]*mcfgv1.MachineConfig
}

// TestReplay makes the changes that the administrator and the scripted daemons made in each recording,
// and expects from the stand-in what the real controllers did.
func TestReplay(t *testing.T) {
	scenarios, err := fs.Glob(recordings.FS, "4*/*")
	NewWithT(t).Expect(scenarios, err).To(HaveLen(19))
	for _, scenario := range scenarios {
		t.Run(scenario, func(t *testing.T) {
			steps := load(t, scenario)
			r := install(t, scenario, steps[0])
			for i, step := range steps {
				if strings.HasPrefix(scenario, "4.11") {
					r.pickAsRecorded(step)
				}
				if i > 0 && strings.Contains(steps[i-1].name, "desired-reset") {
					r.setDesired(steps[i-1].pool.Spec.Configuration.Name) // that step was an experiment, and was taken back
				}
				r.actAsAdministrator(step)
				r.actAsDaemons(step)
				// The real controller clears this condition later than the 14 seconds that a recording waits.
				if scenario == "4.20/fips-config-deleted" && i == 1 {
					step.pool.Status.Conditions = steps[i+1].pool.Status.Conditions
				}
				r.compare(step)
			}
		})
	}
}

func load(t *testing.T, scenario string) []recording {
	g := NewWithT(t)
	files, err := fs.Glob(recordings.FS, scenario+"/*.json")
	g.Expect(files, err).NotTo(BeEmpty())
	var steps []recording
	for _, file := range files {
		data, err := recordings.FS.ReadFile(file)
		g.Expect(err).NotTo(HaveOccurred())
		var list metav1.List
		g.Expect(json.Unmarshal(data, &list)).To(Succeed())
		step := recording{name: path.Base(file), configs: map[string]*mcfgv1.MachineConfig{}}
		for _, item := range list.Items {
			var config mcfgv1.MachineConfig
			g.Expect(json.Unmarshal(item.Raw, &config)).To(Succeed())
			switch config.Kind {
			case "MachineConfigPool":
				g.Expect(json.Unmarshal(item.Raw, &step.pool)).To(Succeed())
			case "Node":
				step.nodes = append(step.nodes, corev1.Node{})
				g.Expect(json.Unmarshal(item.Raw, &step.nodes[len(step.nodes)-1])).To(Succeed())
			default:
				step.configs[config.Name] = &config
			}
		}
		steps = append(steps, step)
	}
	return steps
}

type replay struct {
	*WithT
	t       *testing.T
	client  client.Client
	cluster *sim.Cluster
	pool    string
}

// install brings up the pool as it was before the scenario's first step.
func install(t *testing.T, scenario string, first recording) *replay {
	env, profile := servers.Borrow(t), sim.OpenShift420
	if strings.HasPrefix(scenario, "4.11") {
		profile = sim.OpenShift410
	}
	cluster, err := sim.Start(t.Context(), env, sim.Options{Profile: profile, Dir: t.TempDir(), Retry: time.Second, ControllersOnly: true})
	r := &replay{WithT: NewWithT(t), t: t, client: env.Client, cluster: cluster, pool: first.pool.Name}
	r.Expect(err).NotTo(HaveOccurred())
	t.Cleanup(func() { r.Expect(cluster.Stop()).To(Succeed()) })

	for _, source := range first.pool.Status.Configuration.Source {
		config := first.configs[source.Name]
		if config == nil { // the step is its deletion
			config = sim.FIPS(source.Name, r.pool)
		}
		r.create(config)
	}
	pool := &mcfgv1.MachineConfigPool{ObjectMeta: metav1.ObjectMeta{Name: r.pool}, Spec: first.pool.Spec}
	pool.Spec.Configuration = mcfgv1.MachineConfigPoolStatusConfiguration{}
	r.Expect(r.client.Create(t.Context(), pool)).To(Succeed())
	var names []string
	for _, node := range first.nodes {
		names = append(names, node.Name)
	}
	r.Expect(cluster.AddNodes(t.Context(), names, r.pool)).To(Succeed())
	return r
}

func (r *replay) create(config *mcfgv1.MachineConfig) {
	fresh := &mcfgv1.MachineConfig{ObjectMeta: metav1.ObjectMeta{Name: config.Name, Labels: config.Labels}, Spec: config.Spec}
	r.Expect(r.client.Create(r.t.Context(), fresh)).To(Succeed())
}

func (r *replay) now() recording {
	r.Expect(r.cluster.Settle(r.t.Context())).To(Succeed())
	var nodes corev1.NodeList
	var configs mcfgv1.MachineConfigList
	state := recording{configs: map[string]*mcfgv1.MachineConfig{}}
	r.Expect(r.client.Get(r.t.Context(), client.ObjectKey{Name: r.pool}, &state.pool)).To(Succeed())
	r.Expect(r.client.List(r.t.Context(), &nodes)).To(Succeed())
	r.Expect(r.client.List(r.t.Context(), &configs)).To(Succeed())
	for i := range configs.Items {
		state.configs[configs.Items[i].Name] = &configs.Items[i]
	}
	state.nodes = nodes.Items
	return state
}

func (r *replay) edit(object client.Object, change func()) {
	before := object.DeepCopyObject().(client.Object)
	change()
	r.Expect(r.client.Patch(r.t.Context(), object, client.MergeFrom(before))).To(Succeed())
}

func (r *replay) actAsAdministrator(step recording) {
	state := r.now()
	r.edit(&state.pool, func() { state.pool.Spec.Paused, state.pool.Annotations = step.pool.Spec.Paused, step.pool.Annotations })
	for name, config := range step.configs {
		if state.configs[name] == nil && len(config.OwnerReferences) == 0 {
			r.create(config)
		}
	}
	for name, config := range state.configs {
		isTarget, recorded := name == state.pool.Spec.Configuration.Name, step.configs[name] != nil
		switch {
		case !recorded && strings.Contains(step.name, "label-removed"):
			r.edit(config, func() { config.Labels = nil })
		case !recorded, isTarget && strings.Contains(step.name, "target-deleted"):
			r.Expect(r.client.Delete(r.t.Context(), config)).To(Succeed())
		}
	}
	if strings.Contains(step.name, "-desired-") {
		r.setDesired(step.pool.Status.Configuration.Name)
	}
}

func (r *replay) setDesired(config string) {
	for _, node := range r.now().nodes {
		if sim.Failed(&node) {
			r.edit(&node, func() { node.Annotations[sim.DesiredConfig] = config })
		}
	}
}

// pickAsRecorded settles only the order among the candidates. How many are picked is still up to the stand-in.
func (r *replay) pickAsRecorded(step recording) {
	var picked []string
	for _, node := range step.nodes {
		if node.Annotations[sim.DesiredConfig] == step.pool.Spec.Configuration.Name {
			picked = append(picked, node.Name)
		}
	}
	r.cluster.PickFirst(picked...)
}

func (r *replay) actAsDaemons(step recording) {
	for i, node := range r.now().nodes {
		recorded := step.nodes[i]
		r.edit(&node, func() {
			node.Spec.Unschedulable = recorded.Spec.Unschedulable
			for _, key := range []string{sim.CurrentConfig, sim.State, sim.Reason, sim.DesiredDrain, sim.LastAppliedDrain} {
				node.Annotations[key] = recorded.Annotations[key]
			}
		})
	}
}

func (r *replay) compare(want recording) {
	got := r.now()
	r.Expect(got.pool.Spec.Configuration).To(Equal(want.pool.Spec.Configuration), "the target in "+want.name)
	r.Expect(got.pool.Status.Configuration).To(Equal(want.pool.Status.Configuration), "the completed config in "+want.name)
	for _, condition := range want.pool.Status.Conditions {
		holds, message := sim.Condition(&got.pool, condition.Type)
		r.Expect(holds).To(Equal(condition.Status == corev1.ConditionTrue), "%s in %s", condition.Type, want.name)
		if strings.HasSuffix(string(condition.Type), "Degraded") {
			r.Expect(message).To(Equal(condition.Message), "%s in %s", condition.Type, want.name)
		}
	}
	for _, name := range slices.Sorted(maps.Keys(got.configs)) {
		if len(got.configs[name].OwnerReferences) > 0 {
			r.Expect(want.configs).To(HaveKey(name), "a render in "+want.name)
		}
	}
	// The real controller takes its taint off a node one sync after it has picked it. While one is still
	// on, it has not had the sync in which it would pick the next.
	behind := slices.ContainsFunc(want.nodes, func(node corev1.Node) bool {
		tainted := slices.ContainsFunc(node.Spec.Taints, func(taint corev1.Taint) bool { return taint.Key == "UpdateInProgress" })
		return tainted && node.Annotations[sim.DesiredConfig] == want.pool.Spec.Configuration.Name
	})
	for i, node := range want.nodes {
		allowed := []string{node.Annotations[sim.DesiredConfig]}
		if behind && !sim.Failed(&node) {
			allowed = append(allowed, want.pool.Spec.Configuration.Name)
		}
		r.Expect(got.nodes[i].Annotations[sim.DesiredConfig]).To(BeElementOf(allowed), "%s in %s", node.Name, want.name)
	}
}
