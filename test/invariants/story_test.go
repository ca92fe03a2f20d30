package invariants

import (
	"encoding/json"
	"net/http"
	"strconv"
	"strings"
	"time"

	mcfgv1 "github.com/openshift/api/machineconfiguration/v1"
	coordinationv1 "k8s.io/api/coordination/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"mcremediation.io/operator/api/v1alpha1"
	"mcremediation.io/operator/test/sim"
	"mcremediation.io/operator/test/testenv"
)

const (
	manager = "manager"
	command = "command"
	admin   = testenv.AdminUser
	stuck   = "master-0"
)

// story makes up a history, of three masters of which the first is stuck. Each event takes a second.
type story struct {
	History
	now    time.Time
	looked map[string]time.Time

	nodes  map[string]*corev1.Node
	guards map[string]*corev1.Pod
	pool   *mcfgv1.MachineConfigPool
	policy *v1alpha1.MCRemediation
	repair *v1alpha1.MCRepair
	agent  *corev1.Pod
}

func newStory() *story {
	s := &story{
		History: History{Operator: manager, CLIs: []string{command}}, now: time.Unix(1e9, 0), looked: map[string]time.Time{},
		nodes: map[string]*corev1.Node{}, guards: map[string]*corev1.Pod{},
		pool:   &mcfgv1.MachineConfigPool{ObjectMeta: metav1.ObjectMeta{Name: "master"}},
		policy: &v1alpha1.MCRemediation{ObjectMeta: metav1.ObjectMeta{Name: "default"}},
	}
	s.pool.Spec.Configuration.Name = "good"
	s.policy.Spec.Actions = v1alpha1.ActionPermissions{ForceReapply: v1alpha1.PermissionAutomatic, RestoreFiles: v1alpha1.PermissionAutomatic}
	s.write(admin, "create", "machineconfigpools", s.pool)
	s.write(admin, "create", "mcremediations", s.policy)
	for _, name := range []string{stuck, "master-1", "master-2"} {
		s.addMaster(name)
	}
	s.annotate(stuck, sim.State, sim.Degraded)
	s.openRepair("first")
	return s
}

func (s *story) addMaster(name string) {
	s.nodes[name] = &corev1.Node{
		ObjectMeta: metav1.ObjectMeta{
			Name: name, Labels: map[string]string{sim.NodeRole + "master": ""},
			Annotations: map[string]string{sim.State: sim.Done, sim.CurrentConfig: "good", sim.DesiredConfig: "good"},
		},
		Status: corev1.NodeStatus{Conditions: []corev1.NodeCondition{{Type: corev1.NodeReady, Status: corev1.ConditionTrue}}},
	}
	s.guards[name] = &corev1.Pod{
		ObjectMeta: metav1.ObjectMeta{Namespace: sim.EtcdNamespace, Name: "guard-" + name}, Spec: corev1.PodSpec{NodeName: name},
		Status: corev1.PodStatus{Conditions: []corev1.PodCondition{{Type: corev1.PodReady, Status: corev1.ConditionTrue}}},
	}
	s.write(admin, "create", "nodes", s.nodes[name])
	s.write(admin, "create", "pods", s.guards[name])
}

func (s *story) tick() time.Time {
	s.now = s.now.Add(time.Second)
	return s.now
}

func (s *story) write(user, verb, resource string, object client.Object) {
	object.SetResourceVersion(strconv.Itoa(len(s.Writes) + 1))
	body, _ := json.Marshal(object) // API types always encode
	resource, subresource, _ := strings.Cut(resource, "/")
	s.Writes = append(s.Writes, testenv.Write{
		Received: s.tick(), Time: s.now, Looked: s.looked[user], User: user, Verb: verb, Resource: resource, Subresource: subresource,
		Namespace: object.GetNamespace(), Name: object.GetName(), Code: http.StatusOK, Request: body, Response: body,
	})
}

func (s *story) annotate(node, key, value string) {
	s.nodes[node].Annotations[key] = value
	s.write(admin, "patch", "nodes", s.nodes[node])
}

func (s *story) editPolicy(change func(*v1alpha1.MCRemediationSpec)) {
	change(&s.policy.Spec)
	s.write(admin, "patch", "mcremediations", s.policy)
}

func (s *story) pausePool() {
	s.pool.Spec.Paused = true
	s.write(admin, "patch", "machineconfigpools", s.pool)
}

func (s *story) powerOff() { s.setReady("master-1", corev1.ConditionUnknown) }

func (s *story) setReady(node string, status corev1.ConditionStatus) {
	s.nodes[node].Status.Conditions[0].Status = status
	s.write(admin, "patch", "nodes/status", s.nodes[node])
}

func (s *story) answer(spec v1alpha1.MCRepairSpec) {
	s.repair.Spec = spec
	s.write(admin, "patch", "mcrepairs", s.repair)
}

func (s *story) approve() { s.answer(v1alpha1.MCRepairSpec{ApprovedPlan: s.repair.Status.PlanID}) }
func (s *story) reject()  { s.answer(v1alpha1.MCRepairSpec{RejectedPlan: s.repair.Status.PlanID}) }

func (s *story) openRepair(name string) {
	s.repair = &v1alpha1.MCRepair{ObjectMeta: metav1.ObjectMeta{Name: name, UID: types.UID(name)}}
	s.write(manager, "create", "mcrepairs", s.repair)
	s.repair.Status = v1alpha1.MCRepairStatus{
		Finding: v1alpha1.Finding{Subject: v1alpha1.Subject{Kind: v1alpha1.SubjectNode, Name: stuck}, Pool: "master", Cause: v1alpha1.CauseOSImageMismatch},
		Plan:    &v1alpha1.Plan{Steps: []v1alpha1.Step{{Action: v1alpha1.ActionForceReapply}}}, PlanID: "plan-of-" + name,
	}
	s.setPhase(v1alpha1.PhasePending)
}

func (s *story) setPhase(phase v1alpha1.Phase) {
	s.repair.Status.Phase = phase
	s.write(manager, "update", "mcrepairs/status", s.repair)
}

func (s *story) nextRepair() {
	s.setPhase(v1alpha1.PhaseFailed)
	s.openRepair("second")
}

func (s *story) lease(name, holder string) *coordinationv1.Lease {
	return &coordinationv1.Lease{
		ObjectMeta: metav1.ObjectMeta{Namespace: leaseNamespace, Name: name},
		Spec:       coordinationv1.LeaseSpec{HolderIdentity: &holder, RenewTime: &metav1.MicroTime{Time: s.now}, LeaseDurationSeconds: new(int32(1800))},
	}
}

func (s *story) releaseLease() {
	s.write(manager, "delete", "leases", s.lease(nodeLease+stuck, operatorHolder))
}

func agentPod(namespace, node, task, id string) *corev1.Pod {
	return &corev1.Pod{
		ObjectMeta: metav1.ObjectMeta{Namespace: namespace, Name: "agent-" + id},
		Spec:       corev1.PodSpec{NodeName: node, Containers: []corev1.Container{{Command: []string{"/node-agent"}, Args: []string{task, "--step-id=" + id}}}},
	}
}

// announce is all that the operator does before a step's write.
func (s *story) announce() {
	s.looked[manager] = s.tick()
	s.repair.Status.Steps = append(s.repair.Status.Steps, v1alpha1.StepStatus{AppliedAt: &metav1.Time{Time: s.now}})
	s.setPhase(v1alpha1.PhaseRunning)
	s.write(manager, "update", "leases", s.lease(nodeLease+stuck, operatorHolder))
}

func (s *story) startAgent(task string) {
	s.announce()
	s.agent = agentPod(operatorNamespace, stuck, task, strconv.Itoa(len(s.Writes)))
	s.write(manager, "create", "pods", s.agent)
}

func (s *story) force() { s.startAgent(forceTask) }

func (s *story) failAgent(message string) {
	end := corev1.ContainerState{Terminated: &corev1.ContainerStateTerminated{ExitCode: 1, Message: message}}
	s.agent.Status = corev1.PodStatus{Phase: corev1.PodFailed, ContainerStatuses: []corev1.ContainerStatus{{State: end}}}
	s.write(admin, "patch", "pods/status", s.agent)
}

func (s *story) stopAgent() { s.write(manager, "delete", "pods", s.agent) }

func (s *story) retarget() {
	s.annotate(stuck, sim.DesiredConfig, "bad")
	s.announce()
	s.nodes[stuck].Annotations[sim.DesiredConfig] = "good"
	s.write(manager, "patch", "nodes", s.nodes[stuck])
}

func (s *story) look() {
	s.Looks = append(s.Looks, Look{User: manager, Began: s.tick(), Ended: s.tick()})
}

// update has the daemon begin an update, and takeForcefile one that the last agent asked for.
func (s *story) update() *sim.Disruption {
	s.Disruptions = append(s.Disruptions, sim.Disruption{Node: stuck, To: "good", Stuck: true, Began: s.tick()})
	return &s.Disruptions[len(s.Disruptions)-1]
}

func (s *story) takeForcefile() {
	d := s.update()
	d.Forced, d.Forcefile, d.AgentRan = true, "step "+stepIDOf(s.agent), !ended(s.agent)
}

func (s *story) reboot() {
	d := &s.Disruptions[len(s.Disruptions)-1]
	d.Rebooted, d.Back = s.tick(), s.tick()
}

// brokenRules returns the violations without their details.
func (s *story) brokenRules() (rules []string) {
	for _, violation := range s.Violations() {
		rule, _, _ := strings.Cut(violation, ": ")
		rules = append(rules, rule)
	}
	return rules
}
