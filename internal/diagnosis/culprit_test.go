package diagnosis_test

import (
	"testing"
	"time"

	. "github.com/onsi/gomega"
	mcfgv1 "github.com/openshift/api/machineconfiguration/v1"

	"mcremediation.io/operator/test/sim"
)

func TestConfigThatWasCorrectedInAnyFieldIsNotQuarantined(t *testing.T) {
	file := func(fields string) string { return `"storage":{"files":[{"path":"/etc/app.conf",` + fields + `}]}` }
	const plain = `"contents":{"source":"data:,plain"}`
	for _, wrong := range []string{
		`"contents":{"source":"data:,plain","compression":"gzip"}`,
		`"contents":{"source":"data:,plain","verification":{"hash":"sha256-0000000000000000000000000000000000000000000000000000000000000000"}}`,
		`"overwrite":false,` + plain,
	} {
		w := newWorld(t, v420).apply(sim.Config("50-app", worker, file(wrong))).drain().fail(`could not decode file "/etc/app.conf": gzip: invalid header`)
		w.expect("worker ApplyFailed [50-app] [QuarantineConfig]")
		w.apply(sim.Config("50-app", worker, file(plain))).expect("worker-0 StaleTarget [] [RetargetNode]")
	}
}

func TestOneHostsObstacleBlamesNoConfig(t *testing.T) {
	const onTheHost = "worker-0 ApplyFailed [] []"
	for _, problem := range []string{"operation not permitted", "device or resource busy"} {
		w := newWorld(t, v420).apply(motd()).drain().fail("rename /etc/.motd123 /etc/motd: " + problem)
		w.Expect(w.expect(onTheHost).Advice).To(ContainSubstring("/etc/motd"))
		w.remove("50-motd").expect("worker-0 StaleTarget [] [RetargetNode]")
	}
	// No host takes a new directory at its root.
	newWorld(t, v420).apply(sim.File("50-root", worker, "/app/x", "x")).drain().fail(`failed to create directory "/app": mkdir /app: operation not permitted`).
		expect("worker ApplyFailed [50-root] [QuarantineConfig]")
}

func TestConfigThatAnotherNodeHasApplied(t *testing.T) {
	applied := func(config *mcfgv1.MachineConfig, reason string) *world {
		w := newWorld(t, v420).apply(config).drain().fail(reason)
		w.Nodes["worker-1"].CurrentConfig, w.Nodes["worker-1"].DesiredConfig = w.pool.Target.Name, w.pool.Target.Name
		return w
	}
	for config, reason := range map[*mcfgv1.MachineConfig]string{
		motd(): "rename /etc/.motd123 /etc/motd: is a directory", sim.HalfWritten("50-half", worker): drifted,
	} {
		w := applied(config, reason)
		w.expect("worker-0 ApplyFailed [] []")
		w.Nodes["worker-1"].Created = w.Now.Add(time.Minute) // it was installed with the config
		w.expect("worker ApplyFailed [" + config.Name + "] [QuarantineConfig]")
	}
	applied(autofs(), missingUnit).expect("worker ApplyFailed [99-autofs] [QuarantineConfig]")
}

func TestWrongDisruptionPolicyBlamesNoConfig(t *testing.T) {
	for _, reason := range []string{
		"restarting ap.service service failed. Error: Failed to restart ap.service: Unit ap.service not found.",
		"reloading app.service configuration failed. Error: Failed to reload app.service: Job type reload is not applicable for unit app.service.",
	} {
		w := newWorld(t, v420).apply(motd()).pick().fail("could not apply update: " + reason)
		w.Expect(w.expect("worker ApplyFailed [] []").Advice).To(ContainSubstring("nodeDisruptionPolicy"))
	}
	newWorld(t, v420).apply(motd()).pick().fail("could not apply update: restarting app.service service failed. Error: Job for app.service failed").
		expect("worker ApplyFailed [50-motd] [QuarantineConfig]")
}

func TestNodeThatMissesAThirdConfigRecoversOnlyIfItShowsIt(t *testing.T) {
	const third = `machineconfig.machineconfiguration.openshift.io "rendered-worker-gone" not found`
	for _, version := range []string{v410, v420, ""} {
		w := newWorld(t, version).apply(motd()).pick().fail(third)
		w.expect("worker-0 Recovering [] []")
		w.after(time.Hour).expect("worker-0 RenderedConfigMissing [] []")
		w.node.Assigned = w.Now
		w.expect("worker-0 Recovering [] []")
	}
}
