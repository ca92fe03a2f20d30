package live_test

import (
	"fmt"
	"testing"

	. "github.com/onsi/gomega"
	policyv1 "k8s.io/api/policy/v1"
	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/yaml"

	"mcremediation.io/operator/internal/cluster"
	"mcremediation.io/operator/internal/drain"
	"mcremediation.io/operator/test/load"
)

func heldIn(survey *drain.Survey, err error) (pods []string, _ error) {
	for _, p := range survey.Outlook().Held {
		pods = append(pods, fmt.Sprint(p.Kind(), " ", p.Pod.Key()))
	}
	return pods, err
}

func TestASurveyReadsInFullOnlyWhatMayBeHeld(t *testing.T) {
	f := newFixture(t, servers)
	work := load.Workloads{Count: 6, Replicas: 3, PerNamespace: 3, Nodes: small.Nodes, StrictEvery: 6}
	f.must(work.Fill(t.Context(), f.Client))
	stuck := load.DaemonPod(3)
	stuck.ObjectMeta = metav1.ObjectMeta{Namespace: metav1.NamespaceDefault, Name: "stuck"}
	f.create(stuck)
	f.must(f.Client.Delete(t.Context(), stuck))
	f.skipAnHour()
	reader := f.reader(f.operatorConfig())
	var first *drain.Survey
	f.Eventually(func() (_ []string, err error) {
		f.requests.clear()
		first, err = reader.Survey(t.Context())
		return heldIn(first, err)
	}).Should(HaveExactElements("Terminating default/stuck", HavePrefix("BudgetNeverAllows team-0001/app-0005-"), ContainSubstring("app-0005"), ContainSubstring("app-0005")))
	f.Expect(f.requests.with("/api/v1/pods?")).To(And(HaveLen(small.Nodes), HaveEach(ContainSubstring("spec.nodeName"))))
	f.Expect(f.requests.with("/namespaces/")).To(ConsistOf(ContainSubstring("/default/pods?limit="), ContainSubstring("/team-0001/pods?labelSelector=app%3Dapp-0005")))

	f.requests.clear()
	f.Expect(heldIn(reader.Resurvey(t.Context(), first))).To(HaveLen(4))
	f.Expect(f.requests.with("/")).To(ConsistOf(ContainSubstring("poddisruptionbudgets"), ContainSubstring("/default/pods?")), "the stuck pod may have gone")

	f.must(f.Client.Delete(t.Context(), stuck, client.GracePeriodSeconds(0)))
	second, err := reader.Resurvey(t.Context(), first)
	f.Expect(heldIn(second, err)).To(HaveLen(3))
	f.requests.clear()
	f.Expect(heldIn(reader.Resurvey(t.Context(), second))).To(HaveLen(3))
	f.Expect(f.requests.with("/")).To(ConsistOf(ContainSubstring("poddisruptionbudgets")))

	f.must(f.Client.DeleteAllOf(t.Context(), &policyv1.PodDisruptionBudget{}, client.InNamespace("team-0001")))
	f.Expect(heldIn(reader.Resurvey(t.Context(), second))).To(BeEmpty())
	f.Expect(f.requests.with("/pods?")).To(ConsistOf(ContainSubstring("/namespaces/team-0001/")))

	nobody := f.operatorConfig()
	nobody.BearerToken = "not a token"
	failed, err := f.reader(nobody).Resurvey(t.Context(), first)
	f.Expect(err).To(HaveOccurred())
	f.Expect(failed).To(And(HaveField("BudgetsGap", cluster.GapFailed), HaveField("Outlook().Held", BeEmpty())))
}

const instanceCRD = `
metadata: {name: virtualmachineinstances.kubevirt.io}
spec:
  group: kubevirt.io
  scope: Namespaced
  names: {plural: virtualmachineinstances, kind: VirtualMachineInstance}
  versions: [{name: v1, served: true, storage: true, schema: {openAPIV3Schema: {type: object, x-kubernetes-preserve-unknown-fields: true}}}]
`

const pinnedInstance = `{apiVersion: kubevirt.io/v1, kind: VirtualMachineInstance, metadata: {namespace: default, name: win},
  spec: {evictionStrategy: LiveMigrate}, status: {conditions: [{type: LiveMigratable, status: "False"}]}}`

func TestASurveyAsksKubeVirtAboutItsMachines(t *testing.T) {
	f := newFixture(t, servers)
	launcher := load.DaemonPod(3)
	launcher.ObjectMeta = metav1.ObjectMeta{Namespace: metav1.NamespaceDefault, Name: "virt-launcher-win-abcde"}
	f.create(launcher)
	reader := f.reader(f.operatorConfig())
	f.Eventually(func() *drain.Survey {
		survey, _ := reader.Survey(t.Context()) // its gap tells of the error
		return survey
	}).Should(And(HaveField("InstancesGap", cluster.GapAbsent), HaveField("Outlook().UnknownMachines", HaveLen(1))))

	crd, instance := &apiextensionsv1.CustomResourceDefinition{}, &unstructured.Unstructured{}
	f.must(yaml.Unmarshal([]byte(instanceCRD), crd))
	f.must(yaml.Unmarshal([]byte(pinnedInstance), instance))
	f.must(f.Client.Create(t.Context(), crd))
	defer func() { f.must(f.Client.Delete(t.Context(), crd)) }()
	f.Eventually(f.Client.Create).WithArguments(t.Context(), instance).Should(Succeed())
	f.Eventually(func() ([]string, error) { return heldIn(reader.Survey(t.Context())) }).Should(ConsistOf("VirtualMachine default/virt-launcher-win-abcde"))
}
