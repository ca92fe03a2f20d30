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
	dir, input := t.TempDir(), "apiVersion: v1\nkind: ConfigMap\nmetadata: {name: other}\n"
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
