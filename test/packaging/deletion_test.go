package packaging_test

import (
	"errors"
	"fmt"
	"testing"

	. "github.com/onsi/gomega"
	corev1 "k8s.io/api/core/v1"
	rbacv1 "k8s.io/api/rbac/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/yaml"

	"mcremediation.io/operator/api/v1alpha1"
	"mcremediation.io/operator/internal/cluster"
	"mcremediation.io/operator/internal/mco"
	"mcremediation.io/operator/internal/repair/execute"
	"mcremediation.io/operator/test/manager"
	"mcremediation.io/operator/test/rig"
	"mcremediation.io/operator/test/sim"
)

func TestTheRightToDeletePodsIsApartAndNarrow(t *testing.T) {
	g := NewWithT(t)
	g.Expect(built[rbacv1.ClusterRole](g, "delete-pods", "ClusterRole")).To(HaveExactElements(
		HaveField("Rules", Equal([]rbacv1.PolicyRule{{APIGroups: []string{""}, Resources: []string{"pods"}, Verbs: []string{"delete"}}}))))
	files, err := release(g).Bundle()
	g.Expect(err).NotTo(HaveOccurred())
	for name, data := range files {
		g.Expect(string(data)).NotTo(ContainSubstring("pod-deleter"), name)
	}
}

func TestAdmissionPolicyLimitsWhichPodsAreDeleted(t *testing.T) {
	r := rig.New(t, servers.Borrow(t), sim.Options{Profile: sim.OpenShift420, ControllersOnly: true})
	r.Unchecked = true // the operator's account is used with no repair
	installAsOLM(r)
	r.Must(r.Apply(t.Context(), "config/admission"))
	awaitPolicies(r, true)
	operator, made := r.ClientOfOperator(), 0
	create := func(overlay string) *corev1.Pod {
		const base = `{metadata: {namespace: default, ownerReferences: [{apiVersion: apps/v1, kind: ReplicaSet, name: web, uid: web, controller: true}]},
			spec: {nodeName: n0, terminationGracePeriodSeconds: 45, containers: [{name: web, image: "etcd.example:5000/web:1"}]}}`
		made++
		pod := &corev1.Pod{ObjectMeta: metav1.ObjectMeta{Name: fmt.Sprint("web-", made)}}
		r.Must(errors.Join(yaml.Unmarshal([]byte(base), pod), yaml.Unmarshal([]byte(overlay), pod), r.EnsureNamespace(t.Context(), pod.Namespace)))
		r.Create(pod)
		return pod
	}
	carryOut := func(pod *corev1.Pod) error {
		step := v1alpha1.Step{Action: v1alpha1.ActionDeleteBlockingPod, Pod: &v1alpha1.StepPod{Namespace: pod.Namespace, Name: pod.Name, UID: pod.UID}}
		request := execute.Request{Step: step, Snapshot: &cluster.Snapshot{DrainingPods: []*cluster.Pod{mco.ReadPod(pod)}}}
		return execute.NewSet(operator, execute.Agents{})[step.Action].Apply(t.Context(), request)
	}
	denied := MatchError(And(ContainSubstring("ValidatingAdmissionPolicy"), Not(ContainSubstring("resulted in error"))))

	ordinary := create(`{}`)
	r.Expect(carryOut(ordinary)).To(MatchError(ContainSubstring(`cannot delete resource "pods"`)))
	r.GrantPodDeletion()
	for _, overlay := range []string{
		`{metadata: {ownerReferences: []}}`,
		`{metadata: {ownerReferences: [{controller: false}]}}`,
		`{metadata: {ownerReferences: [{kind: DaemonSet}]}}`,
		`{metadata: {ownerReferences: [{kind: Node}]}}`,
		`{metadata: {annotations: {kubernetes.io/config.mirror: x}}}`,
		`{spec: {nodeName: ""}}`,
		`{metadata: {namespace: openshift-etcd}}`,
		`{metadata: {name: etcd-0}}`,
		`{metadata: {labels: {app: etcd}}}`,
		`{spec: {containers: [{image: "registry.example/etcd@sha256:1"}]}}`,
		`{metadata: {namespace: openshift-kube-apiserver, labels: {app: guard}}}`,
		`{metadata: {name: rook-ceph-osd-1-x}}`,
		`{metadata: {labels: {longhorn.io/component: instance-manager}}}`,
		`{metadata: {name: px-cluster-1}}`,
		`{metadata: {labels: {kubevirt.io: virt-launcher}}}`,
		`{metadata: {ownerReferences: [{kind: VirtualMachineInstance}]}}`,
		`{metadata: {namespace: ` + manager.Namespace + `}}`,
	} {
		r.Expect(carryOut(create(overlay))).To(denied, overlay)
	}
	byUID := client.Preconditions{UID: &ordinary.UID}
	r.Expect(operator.Delete(t.Context(), ordinary)).To(denied, "by name alone")
	r.Expect(operator.Delete(t.Context(), ordinary, byUID, client.GracePeriodSeconds(0))).To(denied, "by force")
	r.Must(carryOut(ordinary))
	r.Must(r.Client.Get(t.Context(), client.ObjectKeyFromObject(ordinary), ordinary))
	r.Expect(ordinary.DeletionGracePeriodSeconds).To(HaveValue(BeEquivalentTo(45)))
	r.Expect(operator.Delete(t.Context(), ordinary, byUID, client.GracePeriodSeconds(1))).To(denied, "a shorter grace afterwards")
}
