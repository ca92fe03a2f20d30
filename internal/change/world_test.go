package change_test

import (
	"encoding/json"
	"fmt"
	"net/url"
	"strings"
	"testing"

	. "github.com/onsi/gomega"
	"github.com/onsi/gomega/types"
	mcfgv1 "github.com/openshift/api/machineconfiguration/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/labels"
	"sigs.k8s.io/yaml"

	"mcremediation.io/operator/api/v1alpha1"
	"mcremediation.io/operator/internal/change"
	"mcremediation.io/operator/internal/cluster"
	"mcremediation.io/operator/internal/disruption"
	"mcremediation.io/operator/internal/mco"
)

const nodeRole = "node-role.kubernetes.io/"

// world is a healthy cluster with one master and three workers.
type world struct {
	*WithT
	*cluster.Snapshot
}

func newWorld(t *testing.T, version string, configs ...*cluster.Config) world {
	w := world{NewWithT(t), &cluster.Snapshot{Live: true, Version: version}}
	for _, c := range configs {
		cluster.Put(&w.Configs, c.Name, c)
	}
	for role, nodes := range map[string]int{"master": 1, "worker": 3} {
		cluster.Put(&w.Configs, "00-"+role, mco.StockConfig(role, mco.ParseRelease(version)))
		w.addPool(pool(role, role).Pool)
		for i := range nodes {
			name := fmt.Sprint(role, "-", i)
			cluster.Put(&w.Nodes, name, &cluster.Node{Name: name, State: cluster.StateDone, Labels: labels.Set{nodeRole + role: "", corev1.LabelArchStable: "amd64"}})
		}
		w.render(role)
		w.rollOut(role)
	}
	return w
}

func (w world) addPool(p *cluster.Pool) { cluster.Put(&w.Pools, p.Name, p) }

// render gives a pool the target that its configs merge to.
func (w world) render(name string) {
	p := w.Pools[name]
	var sources []*cluster.Config
	for _, c := range w.SortedConfigs() {
		if mco.Selects(p, c.Labels) {
			sources = append(sources, c)
		}
	}
	target := mco.Merge(sources, mco.ParseRelease(w.Version))
	target.Name, target.OSImageURL = fmt.Sprintf("rendered-%s-%d", name, len(w.Configs)), "the release's"
	w.Configs[target.Name], p.Target = target, cluster.Render{Name: target.Name, Sources: cluster.ConfigNames(sources)}
}

func (w world) rollOut(name string) {
	p := w.Pools[name]
	p.Completed = p.Target
	for _, n := range mco.Assign(w.Snapshot).Nodes(name) {
		n.CurrentConfig, n.DesiredConfig = p.Target.Name, p.Target.Name
	}
}

func (w world) check(p change.Proposal) change.Preview { return change.Check(w.Snapshot, p) }

func (w world) apply(configs ...*cluster.Config) change.Preview {
	return w.check(change.Proposal{Configs: configs})
}

func (w world) edit(pools ...change.PoolEdit) change.Preview {
	return w.check(change.Proposal{Pools: pools})
}

func (w world) remove(kind change.Kind, name string) change.Preview {
	return w.check(change.Proposal{Deletions: []change.Deletion{{Ref: change.Ref{Kind: kind, Name: name}}}})
}

func decode[T any](text string) *T {
	var object T
	if err := yaml.UnmarshalStrict([]byte(text), &object); err != nil {
		panic(err)
	}
	return &object
}

// config takes its spec as the members of a YAML map.
func config(name, role, spec string) *cluster.Config {
	object := decode[mcfgv1.MachineConfig](fmt.Sprintf("{metadata: {name: %s, labels: {%s: %s}}, spec: {%s}}", name, mco.RoleLabel, role, spec))
	return mco.ReadProposedConfig(object, new(int64(1<<30)))
}

func worker(spec string) *cluster.Config { return config("99-new", "worker", spec) }

func ignition(members ...string) string {
	return "config: {ignition: {version: 3.1.0}, " + strings.Join(members, ", ") + "}"
}

func file(path, text string) string {
	return fmt.Sprintf(`storage: {files: [{path: %q, contents: {source: "data:,%s"}}]}`, path, url.PathEscape(text))
}

func unit(contents, more string) string {
	quoted, _ := json.Marshal(contents)
	return fmt.Sprintf("systemd: {units: [{name: a.service, contents: %s, %s}]}", quoted, more)
}

var (
	motd   = ignition(file("/etc/motd", "hello"))
	disk   = ignition("storage: {disks: [{device: /dev/sdb}]}")
	sshKey = ignition("passwd: {users: [{name: core, sshAuthorizedKeys: [ssh-ed25519 AAAA]}]}")
)

// pool selects the nodes of its own role, and the configs of the given ones.
func pool(name string, roles ...string) change.PoolEdit {
	object := decode[mcfgv1.MachineConfigPool](fmt.Sprintf(
		`{metadata: {name: %s}, spec: {nodeSelector: {matchLabels: {%s: ""}}, machineConfigSelector: {matchExpressions: [{key: %s, operator: In, values: [%s]}]}}}`,
		name, nodeRole+name, mco.RoleLabel, strings.Join(roles, ",")))
	return change.PoolEdit{Pool: mco.ReadPool(object), SetsConfigSelector: true, SetsNodeSelector: true}
}

func pass() types.GomegaMatcher {
	return And(HaveField("Findings", BeEmpty()), HaveField("Unjudged", BeEmpty()))
}

func changeNothing() types.GomegaMatcher { return And(pass(), HaveField("Rollouts", BeEmpty())) }

func doubt(text string) types.GomegaMatcher {
	return And(HaveField("Findings", BeEmpty()), HaveField("Unjudged", ContainElement(HaveField("Text", ContainSubstring(text)))))
}

const certain, uncertain = true, false

// find expects one finding, which some object of the proposal is behind.
func find(cause v1alpha1.Cause, isCertain bool, text string) types.GomegaMatcher {
	return HaveField("Findings", ConsistOf(And(HaveField("Cause", cause), HaveField("Certain", isCertain), HaveField("Objects", Not(BeEmpty())),
		HaveField("Summary", And(ContainSubstring(text), Not(ContainSubstring("hunter2")))))))
}

func rollout(pool string, nodes int, level disruption.Level) types.GomegaMatcher {
	return And(HaveField("Pool", pool), HaveField("Nodes", HaveLen(nodes)), HaveField("Cost.Level", level), HaveField("Cost.Because", Not(BeEmpty())))
}

func roll(rollouts ...types.GomegaMatcher) types.GomegaMatcher {
	return And(pass(), HaveField("Rollouts", ConsistOf(rollouts)))
}
