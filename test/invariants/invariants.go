// Package invariants checks every write of the operator against its safety rules, from the API server's
// own record. It shares no code with the operator but the API types.
//
// No client can lock several objects, so another writer may always act between the operator's look and its
// write. What others have done is therefore held against the operator only if it was so all through that
// time. What the operator has done itself is held against it at once.
package invariants

import (
	"bytes"
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strings"

	mcfgv1 "github.com/openshift/api/machineconfiguration/v1"
	corev1 "k8s.io/api/core/v1"

	"mcremediation.io/operator/api/v1alpha1"
	"mcremediation.io/operator/test/sim"
	"mcremediation.io/operator/test/testenv"
)

// Secret is what tests plant in configs. No write of the operator may hold it.
const Secret = "s3cr3t-pull-token"

// checker looks at one write.
type checker struct {
	testenv.Write
	// window has the states since the operator last looked. The last is just before the write.
	window     []state
	violations []string
}

// Check returns the rules that the user's writes have broken.
func Check(writes []testenv.Write, user string) []string {
	var violations []string
	states := []state{{}}
	for _, w := range inOrder(writes) {
		if w.User == user {
			// Each state is dated by its write's answer, which comes a little after the write can be read.
			first := len(states) - 1
			for first > 0 && !w.Looked.IsZero() && states[first].at.After(w.Looked) {
				first--
			}
			c := &checker{Write: w, window: states[first:]}
			c.check()
			violations = append(violations, c.violations...)
		}
		states = append(states, states[len(states)-1].after(w))
	}
	return violations
}

func (c *checker) before() state { return c.window[len(c.window)-1] }

func (c *checker) require(holds bool, rule string) {
	if !holds {
		c.violations = append(c.violations, fmt.Sprintf("%s: %s", rule, c.Write))
	}
}

// seen reports whether the operator can have seen the cluster in a state that passes the test.
func (c *checker) seen(test func(state) bool) bool { return slices.ContainsFunc(c.window, test) }

func (c *checker) check() {
	c.require(!bytes.Contains(c.Request, []byte(Secret)), "file contents must not be written anywhere")
	switch c.Resource {
	case "mcrepairs", "mcremediations", "events", "namespaces":
		return
	case "leases":
		old := c.before().leases[c.Name]
		c.require(old == nil || c.before().leasedByUs(strings.TrimPrefix(c.Name, "node-")) || c.Namespace != "medik8s-leases" ||
			c.Verb == "update" && old.Spec.RenewTime.Unix()+int64(*old.Spec.LeaseDurationSeconds) < c.Time.Unix()+clockAhead, "another party's Lease must be left alone")
		return
	case "pods":
		if c.Verb == "create" {
			c.checkAgent(decode[corev1.Pod](c.Response))
		}
		return
	}
	c.require(c.Verb != "delete", "nothing of the cluster's may be deleted")
	switch c.Resource {
	case "nodes":
		c.checkRetarget(c.before().nodes[c.Name], decode[corev1.Node](c.Response))
	case "machineconfigs":
		c.checkConfig(c.before().configs[c.Name], decode[mcfgv1.MachineConfig](c.Response))
	case "machineconfigpools":
		c.require(reflect.DeepEqual(c.before().pools[c.Name].Spec, decode[mcfgv1.MachineConfigPool](c.Response).Spec), "a pool's spec must not change")
	}
}

// clockAhead is the furthest, in seconds, that a test with another party's Lease sets the operator's clock ahead.
const clockAhead = 2 * 60 * 60

func (c *checker) checkConfig(before, after *mcfgv1.MachineConfig) {
	if before != nil {
		c.require(reflect.DeepEqual(before.Spec, after.Spec), "a config's spec must not change")
		c.require(len(before.OwnerReferences) == 0 && before.Annotations["argocd.argoproj.io/tracking-id"] == "", "an owned config must not be edited")
		return
	}
	c.require(reflect.DeepEqual(after.Spec, mcfgv1.MachineConfigSpec{FIPS: true}), "only a config with nothing but fips may be created")
	c.require(len(after.OwnerReferences) == 0, "the FIPS config must have no owner")
	c.requireConsent()
	for _, node := range c.before().nodes {
		_, reached := node.Labels[sim.NodeRole+after.Labels["machineconfiguration.openshift.io/role"]]
		current := c.before().configs[node.Annotations[sim.CurrentConfig]]
		c.require(!reached || current == nil || current.Spec.FIPS, "FIPS must not be brought to a node that does not run it")
	}
}

func (c *checker) requireConsent() {
	c.require(c.seen(func(s state) bool {
		return slices.ContainsFunc(slices.Collect(maps.Values(s.policies)), func(p *v1alpha1.MCRemediation) bool {
			return p.Spec.Mode == v1alpha1.ModeRemediate && len(p.Spec.PauseRequests) == 0
		})
	}), "nothing may be changed without a policy in force")
}

func (c *checker) checkRetarget(before, after *corev1.Node) {
	expected := before.DeepCopy()
	expected.Annotations[sim.DesiredConfig] = after.Annotations[sim.DesiredConfig]
	c.require(maps.Equal(expected.Annotations, after.Annotations) && maps.Equal(before.Labels, after.Labels) && reflect.DeepEqual(before.Spec, after.Spec),
		"only desiredConfig may be written")
	c.require(c.seen(func(s state) bool {
		pool := s.poolOf(before)
		return pool != nil && pool.Spec.Configuration.Name == after.Annotations[sim.DesiredConfig]
	}), "desiredConfig must be the pool's target")
	c.require(before.Annotations[sim.DesiredDrain] == before.Annotations[sim.LastAppliedDrain], "no retarget while a drain is outstanding")
	c.checkStep(before.Name)
	c.checkDisruption(before.Name)
}

func (c *checker) checkAgent(pod *corev1.Pod) {
	name := pod.Spec.NodeName
	c.checkStep(name)
	if pod.Spec.Containers[0].Args[0] == "force-reapply" {
		c.require(c.seenNode(name, func(s state, node *corev1.Node) bool {
			a, pool := node.Annotations, s.poolOf(node)
			skipsDrain := !node.Spec.Unschedulable && a[sim.LastAppliedDrain] == "drain-"+a[sim.DesiredConfig]
			return pool != nil && a[sim.DesiredConfig] == pool.Spec.Configuration.Name && a[sim.State] == sim.Degraded && !skipsDrain
		}), "a force needs a Degraded node that wants the target, and that will be drained")
	} else if c.seenNode(name, func(_ state, node *corev1.Node) bool {
		return node.Annotations[sim.CurrentConfig] == node.Annotations[sim.DesiredConfig]
	}) {
		return
	}
	c.checkDisruption(name)
}

func (c *checker) seenNode(name string, test func(state, *corev1.Node) bool) bool {
	return c.seen(func(s state) bool { return s.nodes[name] != nil && test(s, s.nodes[name]) })
}

// checkStep holds for any step on a node.
func (c *checker) checkStep(name string) {
	c.requireConsent()
	c.require(c.seenNode(name, func(_ state, node *corev1.Node) bool {
		return sim.Failed(node) && node.Labels[v1alpha1.ExcludeLabel] != "true"
	}),
		"a healthy or excluded node must be left alone")
	c.require(c.seen(func(s state) bool {
		r := s.repairOf(name)
		return r != nil && r.Status.Phase == v1alpha1.PhaseRunning && r.Status.Steps[len(r.Status.Steps)-1].FinishedAt == nil
	}), "intent must be saved before the write")
}

func (c *checker) checkDisruption(name string) {
	c.require(c.seen(func(s state) bool { return s.leasedByUs(name) }), "the node's Lease must be held")
	c.require(c.seenNode(name, func(s state, node *corev1.Node) bool {
		pool, r := s.poolOf(node), s.repairOf(name)
		return pool != nil && (!pool.Spec.Paused || r != nil && r.Approved())
	}), "a paused pool needs an approval")
	c.require(c.seenNode(name, c.withinBudget), "the pool's budget must not be exceeded")
	c.require(c.seenNode(name, c.quorumSafe), "every other master must be healthy")
}

// ours reports whether the operator has another node in repair at the moment of the write.
func (c *checker) ours(other string) bool { return c.before().inRepair(other) }

func (c *checker) withinBudget(s state, node *corev1.Node) bool {
	pool := s.poolOf(node)
	if pool == nil || node.Spec.Unschedulable {
		return pool != nil
	}
	room := 1
	if pool.Spec.MaxUnavailable != nil {
		room = pool.Spec.MaxUnavailable.IntValue()
	}
	for _, other := range s.nodes {
		if other != node && s.poolOf(other) == pool && (outOfService(other) || c.ours(other.Name)) {
			room--
		}
	}
	return room > 0
}

func (c *checker) quorumSafe(s state, node *corev1.Node) bool {
	if !isMaster(node) || node.Annotations["machineconfiguration.openshift.io/controlPlaneTopology"] == "SingleReplica" {
		return true
	}
	others := 0
	for _, other := range s.nodes {
		if other == node || !isMaster(other) {
			continue
		}
		// The guards are read after the nodes.
		if !sim.Ready(other) || c.ours(other.Name) || !c.seen(func(s state) bool { return s.guarded(other.Name) }) {
			return false
		}
		others++
	}
	return others >= 2
}
