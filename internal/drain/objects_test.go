package drain_test

import (
	"slices"
	"strings"
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"
	policyv1 "k8s.io/api/policy/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"sigs.k8s.io/yaml"

	"mcremediation.io/operator/internal/cluster"
	"mcremediation.io/operator/internal/drain"
	"mcremediation.io/operator/internal/mco"
)

var now = time.Date(2026, 1, 1, 12, 0, 0, 0, time.UTC)

// Parts of objects, as YAML that is laid over a Ready pod, or over a budget that selects it.
const (
	unready     = `{status: {conditions: [{type: Ready, status: "False"}]}}`
	elsewhere   = `{spec: {nodeName: n1}}`
	unscheduled = `{spec: {nodeName: ""}, status: {phase: Pending, conditions: []}}`
	overdue     = `{metadata: {deletionTimestamp: "2026-01-01T11:00:00Z"}}`
	inGrace     = `{metadata: {deletionTimestamp: "2026-01-01T13:00:00Z"}}`
	finalizer   = `{metadata: {finalizers: [example.com/hold]}}`
	failed      = `{status: {phase: Failed}}`
	ofSet       = `{metadata: {ownerReferences: [{kind: StatefulSet, name: db, controller: true}]}}`
	ofDaemonSet = `{metadata: {ownerReferences: [{kind: DaemonSet, name: db, controller: true}]}}`

	spare  = `{spec: {minAvailable: 2}, status: {expectedPods: 3, currentHealthy: 3, desiredHealthy: 2, disruptionsAllowed: 1}}`
	spent  = `{spec: {minAvailable: 2}, status: {expectedPods: 3, currentHealthy: 2, desiredHealthy: 2}}`
	short  = `{spec: {minAvailable: 2}, status: {expectedPods: 3, currentHealthy: 1, desiredHealthy: 2}}`
	strict = `{spec: {minAvailable: 1}, status: {expectedPods: 1, currentHealthy: 1, desiredHealthy: 1}}`
)

// scene is a snapshot in which the node n0 is being drained.
type scene struct {
	*cluster.Snapshot
	t    *testing.T
	node *cluster.Node
}

func newScene(t *testing.T) *scene {
	s := &scene{t: t, Snapshot: &cluster.Snapshot{Now: now, Nodes: map[string]*cluster.Node{}}}
	for _, name := range []string{"n0", "n1", "n2"} {
		s.Nodes[name] = &cluster.Node{Name: name, Ready: true, Labels: labels.Set{"node-role.kubernetes.io/master": ""}}
	}
	s.node = s.Nodes["n0"]
	s.node.Cordoned, s.node.DesiredDrain = true, mco.DrainRequest("rendered-b")
	return s
}

func (s *scene) lay(object metav1.Object, key string, parts ...string) {
	for _, part := range parts {
		if err := yaml.Unmarshal([]byte(part), object); err != nil {
			s.t.Fatal(err)
		}
	}
	namespace, name, _ := strings.Cut(key, "/")
	object.SetNamespace(namespace)
	object.SetName(name)
}

func (s *scene) pod(key string, parts ...string) *scene {
	const base = `{metadata: {labels: {part: db}}, spec: {nodeName: n0}, status: {phase: Running, conditions: [{type: Ready, status: "True"}]}}`
	pod := &corev1.Pod{}
	if s.lay(pod, key, append([]string{base}, parts...)...); pod.Spec.NodeName == s.node.Name {
		s.DrainingPods = append(s.DrainingPods, mco.ReadPod(pod))
	} else {
		s.Peers = append(s.Peers, mco.ReadPod(pod))
	}
	return s
}

func (s *scene) budget(key string, parts ...string) *scene {
	budget := &policyv1.PodDisruptionBudget{}
	s.lay(budget, key, append([]string{`{spec: {selector: {matchLabels: {part: db}}}}`}, parts...)...)
	s.Budgets = append(s.Budgets, mco.ReadBudget(budget))
	return s
}

// logs gives the controller a log with these messages.
func (s *scene) logs(messages ...string) *scene {
	const header = "E0101 11:59:00.000000       1 drain_controller.go:1] "
	lines, _, err := mco.ScanLog(strings.NewReader(header+strings.Join(messages, "\n"+header)), "controller")
	if err != nil {
		s.t.Fatal(err)
	}
	s.Logs.Controller = lines
	return s
}

func (s *scene) dryRun(key, refusal string) *scene {
	s.Live, s.Evictions = true, map[string]cluster.Eviction{key: {Allowed: refusal == "", Refusal: refusal}}
	return s
}

func (s *scene) with(change func(*scene)) *scene {
	change(s)
	return s
}

func (s *scene) examine() drain.Drain { return drain.Examine(s.Snapshot, s.node) }

// held gives each held pod as "kind pod budget owner".
func (s *scene) held() string {
	var all []string
	for _, v := range s.examine().Held {
		b := v.Blocker()
		all = append(all, strings.Join(strings.Fields(strings.Join([]string{string(b.Kind), b.Pod, b.Budget, b.Owner}, " ")), " "))
	}
	return strings.Join(all, ", ")
}

func (s *scene) words() string {
	d := s.examine()
	verdicts := slices.Concat(d.Held, d.Passing)
	return drain.Summarize(verdicts) + ". " + drain.Advise(s.Snapshot, s.node, verdicts)
}
