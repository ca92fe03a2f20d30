package cli_test

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"

	. "github.com/onsi/gomega"

	"mcremediation.io/operator/internal/preflight"
	"mcremediation.io/operator/internal/report"
)

// readyCluster is a healthy cluster without its pods and budgets.
var readyCluster = `
apiVersion: config.openshift.io/v1
kind: ClusterVersion
metadata: {name: version}
status: {desired: {version: 4.21.3}}
---
apiVersion: config.openshift.io/v1
kind: ClusterOperator
metadata: {name: machine-config}
status: {conditions: [{type: Upgradeable, status: "True"}]}
` + poolOf("master", 3) + poolOf("worker", 3)

func poolOf(name string, nodes int) string {
	const prefix = "machineconfiguration.openshift.io/"
	objects := fmt.Sprintf(`---
apiVersion: %[1]sv1
kind: MachineConfigPool
metadata: {name: %[2]s}
spec: {paused: false, nodeSelector: {matchLabels: {node-role.kubernetes.io/%[2]s: ""}}, configuration: {name: rendered-%[2]s-1}}
status: {configuration: {name: rendered-%[2]s-1}}
`, prefix, name)
	for i := range nodes {
		objects += fmt.Sprintf(`---
apiVersion: v1
kind: Node
metadata:
  name: %[2]s-%[3]d
  labels: {node-role.kubernetes.io/%[2]s: ""}
  annotations: {%[1]scurrentConfig: rendered-%[2]s-1, %[1]sdesiredConfig: rendered-%[2]s-1, %[1]sstate: Done}
status: {conditions: [{type: Ready, status: "True", lastHeartbeatTime: "2026-01-01T00:00:00Z"}]}
`, prefix, name, i)
	}
	return objects
}

func podsOf(namespace, app, pool string, count int) (objects string) {
	for i := range count {
		objects += fmt.Sprintf(`---
apiVersion: v1
kind: Pod
metadata: {namespace: %[1]s, name: %[2]s-%[3]d, labels: {app: %[2]s}, ownerReferences: [{kind: StatefulSet, name: %[2]s, controller: true}]}
spec: {nodeName: %[4]s-%[5]d}
status: {phase: Running, conditions: [{type: Ready, status: "True"}]}
`, namespace, app, i, pool, i%3)
	}
	return objects
}

func budgetOf(namespace, app string, count, needs int) string {
	return fmt.Sprintf(`---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata: {namespace: %[1]s, name: %[2]s}
spec: {minAvailable: %[4]d, selector: {matchLabels: {app: %[2]s}}}
status: {expectedPods: %[3]d, currentHealthy: %[3]d, desiredHealthy: %[4]d, disruptionsAllowed: %[5]d}
`, namespace, app, count, needs, count-needs)
}

func workloadOf(namespace, app, pool string, count, needs int) string {
	return podsOf(namespace, app, pool, count) + budgetOf(namespace, app, count, needs)
}

var usualWorkloads = workloadOf("openshift-etcd", "guard", "master", 3, 2) + workloadOf("openshift-ingress", "router", "worker", 2, 1) +
	workloadOf("openshift-storage", "rook-ceph-osd", "worker", 3, 2) + workloadOf("openshift-storage", "rook-ceph-mon", "worker", 3, 2)

func runPreflight(t *testing.T, dump string, args ...string) outcome {
	t.Helper()
	return runWithInput(t, dump, append([]string{"preflight", "--from", "-"}, args...)...)
}

func TestPreflightOfAHealthyCluster(t *testing.T) {
	runPreflight(t, readyCluster+usualWorkloads).expect(t, 0, "Nothing that was examined blocks an upgrade.\n", "Not examined:", "--disks")
	runPreflight(t, readyCluster+usualWorkloads, "-o", "json").expect(t, 0, `"risks": []`)
	runPreflight(t, readyCluster+usualWorkloads, "--to", "4.21", "-o", "yaml").expect(t, 0, "risks: []\n", `to: "4.21"`)
}

func TestPreflightNamesWhatBlocksFirst(t *testing.T) {
	g := NewWithT(t)
	dump := strings.NewReplacer("paused: false", "paused: true", `Upgradeable, status: "True"`, `Upgradeable, status: "False", message: "no\e[2J way"`).
		Replace(readyCluster) + usualWorkloads + workloadOf("shop", "db", "master", 1, 1)
	answer := decoded[struct{ Risks []map[string]json.RawMessage }](t, runPreflight(t, dump, "-o", "json").expect(t, 1))
	g.Expect(answer.Risks).To(And(HaveLen(4), HaveEach(And(HaveKey("risk"), HaveKey("severity"), HaveKey("subject"), HaveKey("summary"), HaveKey("advice")))))
	g.Expect(runPreflight(t, dump).stdout).To(MatchRegexp(`(?s)Blocks: NotUpgradeable .*no way.*Blocks: PoolPaused  pool master\n.*` +
		`Blocks: DrainWillBlock \(BudgetNeverAllows\)  pod shop/db-0\n.*Warns: PoolPaused  pool worker\n.*\n3 risks block an upgrade. 1 risk warns.\n$`))
}

func TestPreflightStaysShortForALargeCluster(t *testing.T) {
	g := NewWithT(t)
	dump := readyCluster + usualWorkloads + workloadOf("shop", "web", "worker", 500, 500) +
		strings.ReplaceAll(poolOf("edge", 300), "state: Done", "state: Degraded, machineconfiguration.openshift.io/reason: broken")
	for i := range 100 {
		dump += workloadOf(fmt.Sprint("team-", i), "db", "worker", 1, 1)
	}
	stdout := runPreflight(t, dump).expect(t, 1, "pod shop/web-0 and 499 more\n", "node edge-0 and 299 more in pool edge\n", "and 86 more.", "401 risks block").stdout
	g.Expect(strings.Count(stdout, "\n")).To(BeNumerically("<", 150))
	answer := decoded[report.Preflight](t, runPreflight(t, dump, "-o", "json"))
	g.Expect(answer.Count(preflight.Blocks)).To(Equal(401))
}

func TestPreflightOfADumpThatLacksSomething(t *testing.T) {
	runPreflight(t, readyCluster).expect(t, 2, "does not have the pods and the disruption budgets", "It is not known whether an upgrade would get through.")
	runPreflight(t, readyCluster+podsOf("shop", "db", "worker", 1)).expect(t, 2, "does not have the disruption budgets")
	runPreflight(t, readyCluster+budgetOf("shop", "db", 1, 1)).expect(t, 2, "does not have the pods", "shop/db")
	runPreflight(t, readyCluster+usualWorkloads+"---\n{apiVersion: v1, kind: Pod, spec: 1}").expect(t, 2, "a damaged file may have held the pods")
	runPreflight(t, strings.ReplaceAll(readyCluster, "paused: false", "paused: true")).expect(t, 1, "Could block, and could not be judged:")
}

func TestPreflightOfAMustGather(t *testing.T) {
	root := t.TempDir()
	write(t, root, "cluster.yaml", readyCluster)
	write(t, root, "image/namespaces/openshift-etcd/core/pods.yaml", podsOf("openshift-etcd", "guard", "master", 3))
	write(t, root, "image/namespaces/openshift-etcd/policy/poddisruptionbudgets.yaml", budgetOf("openshift-etcd", "guard", 3, 2))
	run(t, "preflight", "--from", root).expect(t, 2, "of some namespaces only", "oc get pods,poddisruptionbudgets --all-namespaces")

	write(t, root, "workloads.yaml", usualWorkloads)
	run(t, "preflight", "--from", root).expect(t, 0)

	write(t, root, "image/namespaces/vms/core/pods.yaml", strings.ReplaceAll(podsOf("vms", "win", "worker", 1), "StatefulSet", "VirtualMachineInstance"))
	run(t, "preflight", "--from", root).expect(t, 2, "oc get virtualmachineinstances")
	for instance, code := range map[string]int{"LiveMigrate True": 0, "LiveMigrateIfPossible False": 0, "None False": 0, "LiveMigrate False": 1} {
		strategy, migratable, _ := strings.Cut(instance, " ")
		write(t, root, "image/namespaces/vms/kubevirt.io/virtualmachineinstances/win.yaml", "apiVersion: kubevirt.io/v1\nkind: VirtualMachineInstance\nmetadata: {namespace: vms, name: win}\n"+
			"spec: {evictionStrategy: "+strategy+"}\nstatus: {conditions: [{type: LiveMigratable, status: '"+migratable+"'}]}")
		run(t, "preflight", "--from", root).expect(t, code)
	}
}

func TestPreflightRefusesWhatMakesNoSense(t *testing.T) {
	for why, args := range map[string][]string{
		`"next" is no release`:             {"--to", "next"},
		`"" is no release`:                 {"--to="},
		"the cluster is on 4.21.3 already": {"--to", "4.20"},
		"leave out --disks or --from":      {"--disks"},
		"takes no argument":                {"4.22"},
	} {
		NewWithT(t).Expect(runPreflight(t, readyCluster+usualWorkloads, args...).expect(t, 2, why).stdout).To(BeEmpty())
	}
	runPreflight(t, readyCluster+usualWorkloads, "--to", "9.1").expect(t, 2, "What 9.1 drops: this program knows the releases up to")
}
