package dump

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"reflect"
	"strconv"
	"strings"
	"sync"
	"time"

	configv1 "github.com/openshift/api/config/v1"
	machinev1 "github.com/openshift/api/machine/v1"
	machinev1beta1 "github.com/openshift/api/machine/v1beta1"
	mcfgv1 "github.com/openshift/api/machineconfiguration/v1"
	corev1 "k8s.io/api/core/v1"
	policyv1 "k8s.io/api/policy/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"mcremediation.io/operator/internal/cluster"
	"mcremediation.io/operator/internal/mco"
	"mcremediation.io/operator/internal/source/manifest"
)

const (
	kindNode           = "Node"
	kindPool           = "MachineConfigPool"
	kindConfig         = "MachineConfig"
	kindVersion        = "ClusterVersion"
	kindInfrastructure = "Infrastructure"
	kindMachine        = "Machine"
	kindSet            = "ControlPlaneMachineSet"
	kindPod            = "Pod"
	kindBudget         = "PodDisruptionBudget"
)

// collector gathers the projections of a dump's objects. It is safe for concurrent use.
type collector struct {
	*sync.Mutex
	nodes    table[cluster.Node]
	pools    table[reportingPool]
	configs  table[cluster.Config]
	versions table[string]
	infra    table[configv1.Infrastructure]
	machines table[machinev1beta1.Machine]
	sets     table[machinev1.ControlPlaneMachineSet]
	pods     table[cluster.Pod]
	budgets  table[cluster.Budget]

	// now is the latest time that the dump mentions.
	now      time.Time
	warnings []string
	// hollow is true if a rendered config had lost its spec.
	hollow bool
}

// reportingPool is a pool, and the nodes that its conditions name.
type reportingPool struct {
	pool     *cluster.Pool
	reported []*cluster.Node
}

// table holds the best copy of each object: the newest, and of those the fullest.
type table[T any] map[string]copyOf[T]

type copyOf[T any] struct {
	value   *T
	version uint64
	size    int
}

func newCollector() collector {
	return collector{
		Mutex: &sync.Mutex{}, nodes: table[cluster.Node]{}, pools: table[reportingPool]{}, configs: table[cluster.Config]{},
		versions: table[string]{}, infra: table[configv1.Infrastructure]{}, machines: table[machinev1beta1.Machine]{},
		sets: table[machinev1.ControlPlaneMachineSet]{}, pods: table[cluster.Pod]{}, budgets: table[cluster.Budget]{},
	}
}

func (c *collector) warn(name string, err error) {
	const maxWarning = 1000
	c.Lock()
	defer c.Unlock()
	c.warnings = append(c.warnings, mco.Sanitize(fmt.Sprintf("%s: %v", name, err), maxWarning))
}

func (c *collector) saw(times ...time.Time) {
	c.Lock()
	defer c.Unlock()
	for _, at := range times {
		if at.After(c.now) {
			c.now = at.UTC()
		}
	}
}

func (c *collector) addFile(name string, at place, data []byte) {
	if at.use == clock {
		c.addClock(string(manifest.Text(data)))
		return
	}
	err := manifest.Each(data, func(o manifest.Object) error {
		o.Kind = cmp.Or(o.Kind, at.kind)
		if o.Kind == "" {
			o.Kind = guessKind(o.JSON)
		}
		return c.add(o)
	})
	if len(bytes.TrimSpace(data)) == 0 && at.kind != kindPod && at.kind != kindBudget {
		err = errors.New("it is empty")
	}
	if err != nil && at.use == read {
		c.warn(name, err)
	}
}

// addClock reads the lines of a must-gather's timestamp file, which are Go's own format for a time.
func (c *collector) addClock(text string) {
	for line := range strings.Lines(text) {
		if fields := strings.Fields(line); len(fields) >= 3 {
			if at, err := time.Parse("2006-01-02 15:04:05.999999999 -0700", strings.Join(fields[:3], " ")); err == nil {
				c.saw(at)
			}
		}
	}
}

// guessKind is for an object that was taken out of an Insights archive.
func guessKind(object []byte) string {
	switch has := func(key string) bool { return bytes.Contains(object, []byte(`"`+key+`"`)) }; {
	case has("nodeInfo"), has(mco.CurrentConfigAnnotation):
		return kindNode
	case has("machineConfigSelector"):
		return kindPool
	case has("kernelType"), has("osImageURL"), has("fips"), has("ignition"):
		return kindConfig
	}
	return ""
}

func (c *collector) add(o manifest.Object) error {
	switch {
	case o.Is(corev1.GroupName, kindNode):
		return keep(c, c.nodes, o, c.readNode)
	case o.Is(mcfgv1.GroupName, kindPool):
		return keep(c, c.pools, o, c.readPool)
	case o.Is(mcfgv1.GroupName, kindConfig):
		return keep(c, c.configs, o, c.readConfig)
	case o.Is(configv1.GroupName, kindVersion):
		return keep(c, c.versions, o, func(v *configv1.ClusterVersion) *string { return new(mco.ReadVersion(v)) })
	case o.Is(configv1.GroupName, kindInfrastructure):
		return keep(c, c.infra, o, func(i *configv1.Infrastructure) *configv1.Infrastructure { return i })
	case o.Is(machinev1beta1.GroupName, kindMachine):
		return keep(c, c.machines, o, func(m *machinev1beta1.Machine) *machinev1beta1.Machine { return m })
	case o.Is(machinev1.GroupName, kindSet):
		return keep(c, c.sets, o, func(s *machinev1.ControlPlaneMachineSet) *machinev1.ControlPlaneMachineSet { return s })
	case o.Is(corev1.GroupName, kindPod):
		return keep(c, c.pods, o, mco.ReadPod)
	case o.Is(policyv1.GroupName, kindBudget):
		return keep(c, c.budgets, o, mco.ReadBudget)
	}
	return nil
}

// keep decodes an object and stores its projection, unless that is nil or the table has a better copy.
func keep[O any, P interface {
	*O
	metav1.Object
}, T any](c *collector, into table[T], o manifest.Object, project func(P) *T) error {
	decoded, err := manifest.Into[O](o)
	if err != nil {
		return err
	}
	object := P(decoded)
	if object.GetName() == "" {
		return fmt.Errorf("a %s has no name", o.Kind)
	}
	c.saw(object.GetCreationTimestamp().Time)
	found := copyOf[T]{value: project(object), size: len(o.JSON)}
	found.version, _ = strconv.ParseUint(object.GetResourceVersion(), 10, 64) // 0 loses to any other
	if bytes.Contains(o.JSON, []byte(`"_REDACTED"`)) {
		found.size = 0 // a redaction can be longer than what it hides
	}
	key := object.GetNamespace() + "/" + object.GetName()
	c.Lock()
	defer c.Unlock()
	if old, has := into[key]; found.value != nil && (!has || cmp.Or(cmp.Compare(found.version, old.version), found.size-old.size) > 0) {
		into[key] = found
	}
	return nil
}

func (c *collector) readNode(node *corev1.Node) *cluster.Node {
	n := mco.ReadNode(node)
	c.saw(n.Reported, n.Assigned, n.CordonedSince)
	for _, condition := range node.Status.Conditions {
		c.saw(condition.LastHeartbeatTime.Time, condition.LastTransitionTime.Time)
	}
	return n
}

func (c *collector) readPool(pool *mcfgv1.MachineConfigPool) *reportingPool {
	for _, condition := range pool.Status.Conditions {
		c.saw(condition.LastTransitionTime.Time)
	}
	return &reportingPool{pool: mco.ReadPool(pool), reported: mco.ReportedNodes(pool)}
}

// readConfig drops a rendered config that has lost its spec: it would read as one with FIPS off and no files.
func (c *collector) readConfig(config *mcfgv1.MachineConfig) *cluster.Config {
	digest := mco.ReadConfig(config)
	if !digest.Rendered || !reflect.ValueOf(config.Spec).IsZero() {
		return digest
	}
	c.Lock()
	defer c.Unlock()
	c.hollow = true
	return nil
}
