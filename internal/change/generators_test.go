package change_test

import (
	"fmt"
	"testing"

	. "github.com/onsi/gomega"
	mcfgv1 "github.com/openshift/api/machineconfiguration/v1"
	operatorv1 "github.com/openshift/api/operator/v1"
	"k8s.io/apimachinery/pkg/labels"

	"mcremediation.io/operator/internal/change"
	"mcremediation.io/operator/internal/cluster"
	"mcremediation.io/operator/internal/disruption"
	"mcremediation.io/operator/internal/mco"
)

const (
	forWorkers = `machineConfigPoolSelector: {matchLabels: {pools.operator.machineconfiguration.openshift.io/worker: ""}}, `
	forLarge   = `machineConfigPoolSelector: {matchLabels: {size: large}}, `
)

func kubelet(spec string) change.Proposal {
	return change.Proposal{KubeletConfigs: []*mcfgv1.KubeletConfig{decode[mcfgv1.KubeletConfig]("{metadata: {name: tuning}, spec: {" + spec + "}}")}}
}

func runtime(settings string) change.Proposal {
	object := decode[mcfgv1.ContainerRuntimeConfig]("{metadata: {name: tuning}, spec: {" + forWorkers + "containerRuntimeConfig: {" + settings + "}}}")
	return change.Proposal{RuntimeConfigs: []*mcfgv1.ContainerRuntimeConfig{object}}
}

func TestGeneratorsThatWouldFail(t *testing.T) {
	for _, c := range []struct {
		proposal            change.Proposal
		says, failsOn, okOn string
	}{
		{kubelet(forLarge), "tuning selects no pool", "4.18", ""},
		{kubelet("machineConfigPoolSelector: {}"), "empty", "4.18", ""},
		{kubelet(forWorkers + "kubeletConfig: {clusterDNS: [hunter2]}"), "clusterDNS", "4.18", ""},
		{kubelet(forWorkers + "kubeletConfig: {maxPods: hunter2}"), "kubeletConfig.maxPods has a value of the wrong type", "4.18", ""},
		{kubelet(forWorkers + "kubeletConfig: {syncFrequency: hunter2}"), "cannot read", "4.18", ""},
		{kubelet(forWorkers + "kubeletConfig: {maxPod: 500}"), `"maxPod"`, "4.18", ""},
		{kubelet(forWorkers + "autoSizingReserved: true, kubeletConfig: {systemReserved: {cpu: '1'}}"), "autoSizingReserved", "4.18", ""},
		{kubelet(forWorkers + "kubeletConfig: {failSwapOn: false}"), "failSwapOn", "4.21", "4.20"},
		{kubelet(forWorkers + "kubeletConfig: {runtimeRequestTimeout: 5m}"), "runtimeRequestTimeout", "4.10", "4.11"},
		{kubelet(forWorkers + "logLevel: 0"), "logLevel", "4.21", "4.22"},
		{runtime("pidsLimit: 10"), "pidsLimit", "4.18", ""},
		{runtime("logSizeMax: 8Ki"), "logSizeMax", "4.18", ""},
		{runtime("logLevel: loud"), "logLevel", "4.18", ""},
		{runtime("defaultRuntime: crun"), "defaultRuntime", "4.11", "4.12"},
	} {
		w := newWorld(t, c.failsOn)
		w.Expect(w.check(c.proposal)).To(And(find(invalid, uncertain, c.says), HaveField("Rollouts", BeEmpty())), c.says)
		if c.okOn != "" {
			w.Expect(newWorld(t, c.okOn).check(c.proposal)).To(pass(), c.says)
		}
	}
}

func TestGeneratorsRollThePoolsThatInheritTheirConfigs(t *testing.T) {
	w := newWorld(t, "4.18").withInfra()
	both := roll(rollout("worker", 2, reboot), rollout("infra", 1, reboot))
	maxPods := kubelet(forWorkers + "kubeletConfig: {maxPods: 500, podsPerCore: 10}")
	w.Expect(w.check(maxPods)).To(both)
	w.Expect(w.check(runtime("pidsLimit: 2048"))).To(both)

	w.Generators = []*cluster.Generator{mco.ReadKubeletConfig(maxPods.KubeletConfigs[0])}
	maxPods.KubeletConfigs[0].Spec.KubeletConfig.Raw = []byte(`{"podsPerCore": 10, "maxPods": 500}`)
	w.Expect(w.check(maxPods)).To(changeNothing())
	w.Expect(w.check(kubelet(forWorkers + "kubeletConfig: {maxPods: 400}"))).To(both)
	w.Expect(w.remove(change.KindKubeletConfig, "tuning")).To(both)
	w.Generators[0].Failure = "it has never succeeded"
	w.Expect(w.remove(change.KindKubeletConfig, "tuning")).To(changeNothing())
	misspelt := kubelet(forWorkers + "kubeletConfig: {maxPod: 500}")
	w.Generators = []*cluster.Generator{mco.ReadKubeletConfig(misspelt.KubeletConfigs[0])}
	w.Expect(w.check(misspelt)).To(And(changeNothing(), HaveField("Notes", HaveLen(1))))

	w.Settings = &cluster.Settings{Policy: cluster.Policy{Files: map[string][]cluster.PolicyAction{"/etc/crio": {{Type: operatorv1.RestartStatusAction}}}}}
	w.Expect(w.check(runtime("pidsLimit: 2048")).Rollouts).To(And(HaveLen(2), HaveEach(HaveField("Cost.Level", disruption.Restart))))
}

func TestALabelOnAPoolBringsItsGenerators(t *testing.T) {
	w := newWorld(t, "4.18")
	proposal := kubelet(forLarge + "kubeletConfig: {maxPods: 500}")
	proposal.Pools = []change.PoolEdit{{Pool: &cluster.Pool{Name: "worker", Labels: labels.Set{"size": "large"}}}}
	w.Expect(w.check(proposal)).To(roll(rollout("worker", 3, reboot)))
	w.Generators = []*cluster.Generator{mco.ReadKubeletConfig(proposal.KubeletConfigs[0])}
	w.Expect(w.edit(proposal.Pools...)).To(roll(rollout("worker", 3, reboot)))
}

func TestSeveralKubeletConfigsForOnePool(t *testing.T) {
	w := newWorld(t, "4.18")
	proposal := kubelet(forWorkers + "kubeletConfig: {maxPods: 500}")
	for i := range 10 {
		other := mco.ReadKubeletConfig(proposal.KubeletConfigs[0])
		other.Name = fmt.Sprint("other-", i)
		if w.Generators = append(w.Generators, other); i == 8 {
			w.Expect(w.check(proposal)).To(And(pass(), HaveField("Notes", ConsistOf(HaveField("Text", ContainSubstring("not merged"))))))
		}
	}
	w.Expect(w.check(proposal)).To(find(invalid, uncertain, "the MCO takes 10"))
}
