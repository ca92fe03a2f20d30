package cli_test

import (
	"strings"
	"testing"

	. "github.com/onsi/gomega"
	mcfgv1 "github.com/openshift/api/machineconfiguration/v1"
	"sigs.k8s.io/yaml"

	"mcremediation.io/operator/test/sim"
)

func check(t *testing.T, cluster string, configs ...*mcfgv1.MachineConfig) outcome {
	t.Helper()
	return checkBeside(t, cluster, "apiVersion: v1\nkind: ConfigMap\nmetadata: {name: other}\n", configs...)
}

// checkBeside checks configs that come with other manifests.
func checkBeside(t *testing.T, cluster, input string, configs ...*mcfgv1.MachineConfig) outcome {
	t.Helper()
	dir := t.TempDir()
	write(t, dir, "cluster.json", cluster)
	for _, config := range configs {
		data, err := yaml.Marshal(config)
		NewWithT(t).Expect(err).NotTo(HaveOccurred())
		input += "---\n" + string(data)
	}
	return runWithInput(t, input, "check", "-f", "-", "--from", dir)
}

func TestCheckFiles(t *testing.T) {
	healthy := readRecording(t, "4.11-prerelease/fips-realtime/1-healthy.json")
	buggy, fixed := strings.ReplaceAll(healthy, "4.11.0", "4.9.0"), readRecording(t, "4.20/fips-realtime/1-healthy.json")
	plain := readRecording(t, "4.20/dropin-conflict/2-bad-config-deleted.json")
	realtime := sim.Realtime("50-realtime-kernel", "master")

	check(t, buggy, realtime).expect(t, 1, "FIPSDropped", "50-realtime-kernel", "99-master-fips")
	check(t, buggy, realtime, sim.FIPS("01-fips-master", "master")).expect(t, 0, "Pool master would roll 1 node")
	check(t, fixed, realtime).expect(t, 0, "Pool master would roll")
	check(t, strings.ReplaceAll(healthy, "4.11.0", ""), realtime).expect(t, 2, "depends on the release")
	check(t, fixed, sim.Config("99-master-fips", "master", "")).expect(t, 1, "FIPSDropped", "Culprit:  99-master-fips")
	check(t, fixed, sim.FIPS("01-fips-master", "master")).expect(t, 0, "No pool would roll")
	check(t, fixed, sim.FIPS("99-master-fips", "other")).expect(t, 1, "FIPSDropped")

	check(t, plain, sim.Dropin("10-crio-default-env", "worker", "#foo")).expect(t, 1, "PathConflict", "Culprit:  10-crio-default-env", "00-worker", sim.CrioDropin)
	check(t, plain, sim.FIPS("99-fips", "worker")).expect(t, 1, "FIPSAdded")
	check(t, plain, sim.Directory("50-dir", "worker")).expect(t, 1, "UnsupportedChange", "/etc/example")
	check(t, plain, sim.Config("50-bad", "worker", `"storage":{"files":[{"path":"x"}]}`)).expect(t, 1, "InvalidConfig")
	check(t, plain, sim.File("50-motd", "wroker", "/etc/motd", "hello")).expect(t, 1, "No pool selects 50-motd")
	check(t, plain, sim.File("50-motd", "worker", "/etc/motd", "hello")).expect(t, 0, "Pool worker would roll 3 nodes")
	check(t, plain).expect(t, 2, "no MachineConfig")

	// A change that mends the cluster passes.
	clashing := readRecording(t, "4.20/dropin-conflict/1-render-refused.json")
	check(t, clashing, sim.File("10-crio-default-env", "worker", sim.CrioDropin, "#foo")).expect(t, 0)
	check(t, clashing, sim.Dropin("10-crio-default-env", "worker", "#bar")).expect(t, 1, "PathConflict")
	check(t, readRecording(t, "4.20/unsupported-change/1-render-refused.json"), sim.Config("50-extra-dir", "edge", "")).expect(t, 0)

	runWithInput(t, "a: [", "check", "-f", "-", "--from", recording("4.20/fips-realtime/1-healthy.json")).expect(t, 2, "not valid YAML")
	run(t, "check").expect(t, 2, "either -f or --install-dir")
}

const plainCluster = "4.20/dropin-conflict/2-bad-config-deleted.json"

func TestCheckNamesEveryBadConfig(t *testing.T) {
	check(t, readRecording(t, plainCluster),
		sim.Dropin("50-dropin", "worker", "#foo"), sim.FIPS("50-fips", "worker"), sim.Directory("50-dir", "worker"), sim.File("50_motd", "worker", "/etc/motd", "hello"),
	).expect(t, 1, "Culprit:  50-dropin", "Culprit:  50-fips", "Culprit:  50-dir", "Culprit:  50_motd")
}

func TestCheckKnowsAPoolThatComesWithItsConfigs(t *testing.T) {
	const pools = `apiVersion: machineconfiguration.openshift.io/v1
kind: MachineConfigPool
metadata: {name: infra}
spec:
  machineConfigSelector:
    matchExpressions: [{key: machineconfiguration.openshift.io/role, operator: In, values: [worker, infra]}]
---
apiVersion: machineconfiguration.openshift.io/v1
kind: MachineConfigPool
metadata: {name: worker}
spec: {maxUnavailable: 2}
`
	plain := readRecording(t, plainCluster)
	checkBeside(t, plain, pools, sim.File("50-motd", "infra", "/etc/motd", "hello")).expect(t, 0, "Pool infra would roll 0 nodes")
	checkBeside(t, plain, pools, sim.File("50-motd", "worker", "/etc/motd", "hello")).expect(t, 0, "Pool worker would roll 3 nodes")
	checkBeside(t, plain, pools, sim.Dropin("50-dropin", "infra", "#foo")).expect(t, 1, "PathConflict", "pool infra")
	checkBeside(t, plain, pools, sim.FIPS("50-fips", "infra")).expect(t, 1, "FIPSAdded", "pool infra")
}

func TestCheckPassesWhatTheClusterHasAlready(t *testing.T) {
	run(t, "check", "-f", recording(plainCluster), "--from", recording(plainCluster)).expect(t, 0, "No pool would roll")
}

func TestCheckSaysThatAPoolDoesNotRender(t *testing.T) {
	check(t, readRecording(t, "4.20/dropin-conflict/1-render-refused.json"), sim.File("50-motd", "worker", "/etc/motd", "hello")).
		expect(t, 0, "once it renders again")
}

func TestCheckRefusesFilesThatANodeCannotWrite(t *testing.T) {
	plain := readRecording(t, "4.20/dropin-conflict/2-bad-config-deleted.json")
	withContents := func(contents string) *mcfgv1.MachineConfig {
		return sim.Config("50-motd", "worker", `"storage":{"files":[{"path":"/etc/motd","contents":{`+contents+`}}]}`)
	}
	for contents, why := range map[string]string{
		`"source":"https://files.example/motd"`:                                     "not a data URL",
		`"source":"data:,hello","compression":"gzip"`:                               "not the gzip",
		`"source":"data:;base64,H4sIAAAAAAAAA8tIzcnJBwCGphA2","compression":"gzip"`: "not the gzip",
		`"inline":"hello"`: "Butane",
	} {
		check(t, plain, withContents(contents)).expect(t, 1, "InvalidConfig", "/etc/motd", why)
	}
	for _, contents := range []string{``, `"source":"data:,"`, `"source":"data:;base64,H4sIAAAAAAAAA8tIzcnJBwCGphA2BQAAAA==","compression":"gzip"`} {
		check(t, plain, withContents(contents)).expect(t, 0, "Pool worker would roll")
	}
}

// In a dump, null files mean that they have been removed.
func TestCheckValidatesAConfigWithNullFiles(t *testing.T) {
	plain := readRecording(t, "4.20/dropin-conflict/2-bad-config-deleted.json")
	const noFiles = `"storage":{"files":null},`
	check(t, plain, sim.Config("50-unit", "worker", noFiles+`"systemd":{"units":[{"name":"typo"}]}`)).expect(t, 1, "InvalidConfig")
	check(t, plain, sim.Config("50-unit", "worker", noFiles+`"systemd":{"units":[{"name":"a.service","mask":true}]}`)).expect(t, 0, "Pool worker would roll")
}
