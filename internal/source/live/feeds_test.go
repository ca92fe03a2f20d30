package live_test

import (
	"errors"
	"net/http"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	. "github.com/onsi/gomega"
	configv1 "github.com/openshift/api/config/v1"
	machinev1beta1 "github.com/openshift/api/machine/v1beta1"
	mcfgv1 "github.com/openshift/api/machineconfiguration/v1"
	operatorv1 "github.com/openshift/api/operator/v1"
	corev1 "k8s.io/api/core/v1"
	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"mcremediation.io/operator/internal/cluster"
	"mcremediation.io/operator/internal/mco"
	"mcremediation.io/operator/test/load"
)

const clusterID = "5f0c3c9e-6f0e-4d0b-9d55-0c1f6f5a7a11"

func failingKubeletConfig() *mcfgv1.KubeletConfig {
	return &mcfgv1.KubeletConfig{
		ObjectMeta: metav1.ObjectMeta{Name: "max-pods"},
		Status: mcfgv1.KubeletConfigStatus{ObservedGeneration: 1, Conditions: []mcfgv1.KubeletConfigCondition{
			{Type: mcfgv1.KubeletConfigFailure, Status: corev1.ConditionFalse, LastTransitionTime: metav1.Now(), Message: "Error: not allowed"},
		}},
	}
}

func degradedOperator(name string) *configv1.ClusterOperator {
	return &configv1.ClusterOperator{
		ObjectMeta: metav1.ObjectMeta{Name: name},
		Status: configv1.ClusterOperatorStatus{Conditions: []configv1.ClusterOperatorStatusCondition{
			{Type: configv1.OperatorDegraded, Status: configv1.ConditionTrue, LastTransitionTime: metav1.Now(), Reason: name},
		}},
	}
}

// addReports has the MCO tell of one trouble of each kind, beside an object of that kind that is well.
func (f *fixture) addReports() {
	const image = "registry.example/os/worker:latest"
	unwell, pinning := load.DaemonPod(4), small.MachineConfigNode(4)
	unwell.Status.Conditions = nil
	pinning.Status.Conditions[len(pinning.Status.Conditions)-1].Status = metav1.ConditionTrue
	f.create(degradedOperator(mco.OperatorName), degradedOperator("dns"), failingKubeletConfig(),
		load.DaemonPod(3), unwell, small.MachineConfigNode(3), pinning)
	for _, object := range []client.Object{
		&configv1.ClusterVersion{ObjectMeta: metav1.ObjectMeta{Name: "version"}, Spec: configv1.ClusterVersionSpec{ClusterID: clusterID}},
		&operatorv1.MachineConfiguration{ObjectMeta: metav1.ObjectMeta{Name: mco.SettingsName}, Spec: operatorv1.MachineConfigurationSpec{
			StaticPodOperatorSpec: operatorv1.StaticPodOperatorSpec{OperatorSpec: operatorv1.OperatorSpec{ManagementState: operatorv1.Managed}},
			NodeDisruptionPolicy: operatorv1.NodeDisruptionPolicyConfig{
				SSHKey: operatorv1.NodeDisruptionPolicySpecSSHKey{Actions: []operatorv1.NodeDisruptionPolicySpecAction{{Type: operatorv1.DrainSpecAction}}},
			},
		}},
		&mcfgv1.ContainerRuntimeConfig{
			ObjectMeta: metav1.ObjectMeta{Name: "pids"},
			Spec:       mcfgv1.ContainerRuntimeConfigSpec{ContainerRuntimeConfig: &mcfgv1.ContainerRuntimeConfiguration{}},
		},
		&mcfgv1.ControllerConfig{ObjectMeta: metav1.ObjectMeta{Name: "machine-config-controller"}, Spec: mcfgv1.ControllerConfigSpec{
			KubeAPIServerServingCAData: []byte("ca"), RootCAData: []byte("ca"), Images: map[string]string{},
		}},
		&mcfgv1.MachineOSConfig{ObjectMeta: metav1.ObjectMeta{Name: "worker"}, Spec: mcfgv1.MachineOSConfigSpec{
			MachineConfigPool: mcfgv1.MachineConfigPoolReference{Name: "worker"}, ImageBuilder: mcfgv1.MachineOSImageBuilder{ImageBuilderType: mcfgv1.JobBuilder},
			RenderedImagePushSecret: mcfgv1.ImageSecretObjectReference{Name: "push"}, RenderedImagePushSpec: image,
		}},
		&mcfgv1.MachineOSBuild{ObjectMeta: metav1.ObjectMeta{Name: "worker-1"}, Spec: mcfgv1.MachineOSBuildSpec{
			MachineConfig:   mcfgv1.MachineConfigReference{Name: small.Target("worker")},
			MachineOSConfig: mcfgv1.MachineOSConfigReference{Name: "worker"}, RenderedImagePushSpec: image,
		}},
	} {
		f.must(f.Client.Create(f.t.Context(), object))
	}
}

// addNodeTrouble takes node 4 down with a request pending, and has the Machine of node 5 deleted.
func (f *fixture) addNodeTrouble() {
	request, err := load.CertificateRequest("csr-1", load.NodeName(4))
	f.must(err)
	f.must(f.Client.Create(f.t.Context(), request))
	machine := &machinev1beta1.Machine{
		ObjectMeta: metav1.ObjectMeta{Namespace: "openshift-machine-api", Name: "load-worker-5", Finalizers: []string{"example.com/drain"}},
		Status:     machinev1beta1.MachineStatus{NodeRef: &corev1.ObjectReference{Name: load.NodeName(5)}},
	}
	f.create(machine)
	f.must(f.Client.Delete(f.t.Context(), machine))
	f.editNode(4, func(n *corev1.Node) {
		n.Status.Conditions[3].Status, n.Status.Conditions[3].LastTransitionTime = corev1.ConditionUnknown, metav1.NewTime(f.clock.Now().Add(-11*time.Minute))
	})
	f.editNode(5, func(n *corev1.Node) { n.Spec.Unschedulable = true })
	f.editNode(3, func(n *corev1.Node) {
		n.Spec.Unschedulable, n.Annotations["machine.openshift.io/machine"] = true, "../%/not-a-machine"
	})
}

func TestWhatTheMCOReportsIsRead(t *testing.T) {
	f := newFixture(t, servers)
	f.addReports()
	reader := f.reader(f.operatorConfig())
	f.Eventually(reader.Snapshot).WithArguments(t.Context()).Should(HaveField("Unread", BeEmpty()))
	w := f.watch(reader)
	f.editNode(4, func(n *corev1.Node) {
		n.Status.Conditions[3].Status, n.Status.Conditions[3].LastTransitionTime = corev1.ConditionUnknown, metav1.NewTime(f.clock.Now().Add(-9*time.Minute))
	})
	f.Expect(f.snapshot(reader).Nodes[load.NodeName(4)].Ready).To(BeFalse())
	f.Expect(f.requests.with("certificatesigningrequests")).To(BeEmpty(), "the node may only be rebooting")
	f.Expect(f.requests.with("/machines?")).To(HaveEach(ContainSubstring("master")), "no node is cordoned")

	f.addNodeTrouble()
	s := f.snapshot(reader)
	f.Expect(s.Unread).To(BeEmpty())
	f.Expect(s.ID).To(Equal(clusterID))
	f.Expect(s.Operator.Degraded.Reason).To(Equal(mco.OperatorName))
	f.Expect(s.Generators).To(HaveExactElements(HaveField("Name", "pids"), HaveField("Kind", mco.KindControllerConfig), HaveField("Failure", "Error: not allowed")))
	f.Expect(s.UnwellPods).To(HaveExactElements(HaveField("Node", load.NodeName(4))))
	f.Expect(s.NodeReports).To(And(HaveLen(1), HaveKeyWithValue(load.NodeName(4), HaveField("PinnedImages.True", true))))
	f.Expect(s.Settings.Policy.SSHKey).To(HaveExactElements(HaveField("Type", operatorv1.DrainStatusAction)))
	f.Expect(s.ImageConfigs).To(HaveExactElements(HaveField("Pool", "worker")))
	f.Expect(s.ImageBuilds).To(HaveExactElements(HaveField("Config", small.Target("worker"))))
	f.Expect(s.CertificateRequests).To(HaveExactElements(HaveField("Node", load.NodeName(4))))
	f.Expect(s.DeletedMachines).To(And(HaveLen(1), HaveKeyWithValue(load.NodeName(5), HaveField("Name", "load-worker-5"))))
	f.Eventually(w.latest).Should(Equal(s))

	// Each watch delivers in order, so a change that shows proves that the one before it has been seen.
	before := w.changes.Load()
	touch := client.RawPatch(types.MergePatchType, []byte(`{"metadata":{"annotations":{"example.com/touched":"true"}}}`))
	for _, object := range []client.Object{load.DaemonPod(3), load.DaemonPod(4), small.MachineConfigNode(3), small.MachineConfigNode(4), failingKubeletConfig()} {
		f.must(f.Client.Patch(t.Context(), object, touch))
	}
	for _, object := range []client.Object{load.DaemonPod(4), small.MachineConfigNode(4), failingKubeletConfig()} {
		f.must(f.Client.Delete(t.Context(), object, client.GracePeriodSeconds(0)))
	}
	f.Eventually(w.latest).Should(And(HaveField("UnwellPods", BeEmpty()), HaveField("NodeReports", BeEmpty()), HaveField("Generators", HaveLen(2))))
	f.Expect(w.changes.Load()-before).To(BeNumerically("<=", 4), "three deletions, of which a pod's has two events")

	f.requests.clear()
	fresh, err := reader.Refresh(t.Context(), s)
	f.must(err)
	f.Expect(fresh.Generators).To(HaveLen(2), "a write depends on them")
	fresh.Generators = s.Generators
	f.Expect(fresh).To(Equal(s))
	for _, costly := range []string{mco.Namespace, "machineconfignodes", "certificatesigningrequests"} {
		f.Expect(f.requests.with(costly)).To(BeEmpty())
	}
}

func TestAPartThatCannotBeReadStopsNothingAndIsPickedUpLater(t *testing.T) {
	f := newFixture(t, servers)
	crd := &apiextensionsv1.CustomResourceDefinition{}
	f.must(f.Client.Get(t.Context(), client.ObjectKey{Name: "machineconfignodes." + mcfgv1.GroupName}, crd))
	restore := func() error {
		return f.Client.Create(t.Context(), &apiextensionsv1.CustomResourceDefinition{ObjectMeta: metav1.ObjectMeta{Name: crd.Name}, Spec: crd.Spec})
	}
	f.must(f.Client.Delete(t.Context(), crd))
	f.Eventually(f.Client.List).WithArguments(t.Context(), &mcfgv1.MachineConfigNodeList{}).Should(MatchError(ContainSubstring("could not find")))
	f.create(failingKubeletConfig())

	var mended atomic.Bool
	config := f.operatorConfig()
	config.Wrap(func(next http.RoundTripper) http.RoundTripper {
		return roundTripper(func(request *http.Request) (*http.Response, error) {
			if !mended.Load() && strings.HasSuffix(request.URL.Path, "/controllerconfigs") {
				return nil, errors.New("the line is down")
			}
			return next.RoundTrip(request)
		})
	})
	reader := f.reader(config)
	degraded := And(
		HaveField("Unread", Equal(map[cluster.Part]cluster.Gap{cluster.PartNodeReports: cluster.GapAbsent, cluster.PartGenerators: cluster.GapFailed})),
		HaveField("Generators", HaveLen(1)), HaveField("Nodes", HaveLen(small.Nodes)))
	f.Eventually(reader.Snapshot).WithArguments(t.Context()).Should(degraded)
	w := f.watch(reader)
	f.Eventually(w.latest).Should(degraded)
	f.requests.clear()
	f.Eventually(func() int { return len(f.requests.with("machineconfignodes")) }).Should(BeNumerically(">=", 2))

	mended.Store(true)
	f.Eventually(restore).Should(Succeed())
	f.Eventually(w.unread).Should(BeEmpty())
	f.Expect(f.log.with("machineconfignodes")).To(HaveLen(1))
	f.Expect(f.log.with("controllerconfigs")).To(HaveLen(1))
}

func TestAnAPIThatHangsDoesNotKeepTheWatcherFromSyncing(t *testing.T) {
	f := newFixture(t, servers)
	config := f.operatorConfig()
	config.Wrap(func(next http.RoundTripper) http.RoundTripper {
		return roundTripper(func(request *http.Request) (*http.Response, error) {
			if strings.HasSuffix(request.URL.Path, "/machineosbuilds") {
				<-request.Context().Done()
			}
			return next.RoundTrip(request)
		})
	})
	f.Eventually(f.watch(f.reader(config)).unread).Should(Equal(map[cluster.Part]cluster.Gap{cluster.PartImageBuilds: cluster.GapPending}))
}
