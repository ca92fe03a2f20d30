package diagnosis_test

import (
	"testing"
	"time"

	. "github.com/onsi/gomega"

	"mcremediation.io/operator/internal/cluster"
	"mcremediation.io/operator/internal/diagnosis"
	"mcremediation.io/operator/internal/mco"
)

const (
	operatorDegraded = "machine-config OperatorDegraded [] []"
	daemonsUnready   = "error during waitForDaemonsetRollout: [context deadline exceeded, daemonset machine-config-daemon is not ready. status: (desired: 3, ready: 2)]"
	poolUnready      = "error during syncRequiredMachineConfigPools: [context deadline exceeded, error required MachineConfigPool worker is not ready, retrying.]"
	inUpgrade        = "Unable to apply 4.20.1: "
	inResync         = "Failed to resync 4.20.0 because: "
)

func (w *world) complain(message string) *world {
	w.Operator = &cluster.Operator{Name: mco.OperatorName, Degraded: cluster.Condition{True: true, Since: w.Now, Message: message}}
	return w
}

func unwellDaemon(node, state string) []*cluster.UnwellPod {
	return []*cluster.UnwellPod{{Name: "mcd-x", Node: node, Component: mco.ComponentDaemon, State: state}}
}

func TestOperatorThatStaysDegraded(t *testing.T) {
	for message, named := range map[string]string{
		daemonsUnready: "mcd-x on worker-1 is ImagePullBackOff",
		"bootimage update failed: 1 Degraded MAPI MachineSets | Error(s): error syncing MAPI MachineSet zone-a: no such image": "MachineSet zone-a",
		"error required MachineConfigPool master is paused and cannot sync until it is unpaused":                               "pool master, which is paused",
		poolUnready: "pool worker",
	} {
		w := newWorld(t, v420).complain(inResync + message)
		w.UnwellPods = unwellDaemon("worker-1", "ImagePullBackOff")
		w.after(19 * time.Minute).expect()
		w.Expect(diagnosis.Diagnose(w.Snapshot).Notes).To(ConsistOf(ContainSubstring("may pass")))
		f := w.after(2 * time.Minute).expect(operatorDegraded)
		w.Expect(f.Summary).To(ContainSubstring(named))
		w.Expect(f.Evidence[0].Source).To(Equal("condition Degraded of ClusterOperator/machine-config"))
	}
}

func TestOperatorDoesNotRepeatAPoolOrANode(t *testing.T) {
	newWorld(t, v420).fail(drifted).complain(inUpgrade + poolUnready).after(time.Hour).expect("worker-0 FileDrift [] [RestoreFiles]")
	newWorld(t, v420).complain(inUpgrade + poolUnready).after(time.Hour).apply(motd()).drain().expect()
	newWorld(t, v420).with(cordon).complain(inUpgrade + poolUnready).after(time.Hour).expect(isCordoned)
	newWorld(t, v420).fail(drifted).complain(inUpgrade+"the proxy is wrong").after(time.Hour).expect("worker-0 FileDrift [] [RestoreFiles]", operatorDegraded)

	w := newWorld(t, v420).with(goDown).complain(inResync + daemonsUnready).after(time.Hour)
	w.UnwellPods = unwellDaemon("worker-0", "NotReady")
	w.Expect(w.expect(isDown).Quiet).To(BeTrue())
	w.Expect(w.complain(inUpgrade + daemonsUnready).after(time.Hour).expect(isDown).Quiet).To(BeFalse())
	w.UnwellPods = append(w.UnwellPods, unwellDaemon("worker-2", "CrashLoopBackOff")...)
	w.expect(isDown, operatorDegraded)
}

func TestStalledNodeNamesItsDaemonsPod(t *testing.T) {
	w := newWorld(t, v420).apply(motd()).pick().after(2 * time.Hour)
	w.UnwellPods = unwellDaemon("worker-0", "CrashLoopBackOff")
	w.Expect(w.expect("worker-0 Stalled [] []").Advice).To(ContainSubstring("logs mcd-x -c machine-config-daemon --previous"))
}

func TestImageBuilds(t *testing.T) {
	const failed = "worker ImageBuildFailed [] []"
	w := newWorld(t, "4.19.0")
	build := &cluster.ImageBuild{Name: "worker-1", ImageConfig: "layers", Config: w.pool.Target.Name, Job: "build-worker-1", Changed: w.Now}
	w.ImageConfigs, w.ImageBuilds = []*cluster.ImageConfig{{Name: "layers", Pool: worker}}, []*cluster.ImageBuild{build}
	w.expect()
	build.Interrupted = cluster.Condition{True: true, Since: w.Now}
	w.expect()
	w.after(time.Hour).expect(failed)
	build.Interrupted, build.Failed = cluster.Condition{}, cluster.Condition{True: true, Since: w.Now}
	w.Expect(w.expect("worker ImageBuildFailed [] [RebuildImage]").Advice).To(And(ContainSubstring("logs job/build-worker-1"), ContainSubstring("MachineOSConfig layers")))

	// The pool's condition lags behind the next build.
	w.pool.Conditions[mco.ConditionImageBuildDegraded] = build.Failed
	w.ImageBuilds = append(w.ImageBuilds, &cluster.ImageBuild{Name: "worker-2", ImageConfig: "layers", Config: w.pool.Target.Name, Changed: w.Now})
	w.expect()
	w.ImageConfigs, w.ImageBuilds, w.Live = nil, nil, false
	w.expect(failed)
}

func TestPinnedImages(t *testing.T) {
	const failed = "worker PinnedImagesFailed [] []"
	fail := func(message string) *world {
		w := newWorld(t, v420)
		w.NodeReports = map[string]*cluster.NodeReport{
			"worker-1": {Node: "worker-1", PinnedImages: cluster.Condition{True: true, Since: w.Now}, FailedSets: map[string]string{"release": message}},
		}
		w.expect()
		return w.after(time.Hour)
	}
	w := fail("storage available is less than minimum required")
	w.Expect(w.expect(failed)).To(And(
		HaveField("Nodes", ConsistOf("worker-1")), HaveField("Summary", ContainSubstring("PinnedImageSet release")), HaveField("Advice", ContainSubstring("16 GiB"))))
	w = fail("requeue: prefetching images incomplete after timeout: 2m0s")
	w.expect()
	w.after(time.Hour).expect(failed)
}

func TestWhatWasNotReadIsNamed(t *testing.T) {
	w := newWorld(t, v420)
	w.Unread = map[cluster.Part]cluster.Gap{cluster.PartOperator: cluster.GapForbidden, cluster.PartNodeReports: cluster.GapAbsent}
	report := diagnosis.Diagnose(w.Snapshot)
	w.Expect(report.Unjudged).To(ConsistOf(HavePrefix("OperatorDegraded: ")))
	w.Expect(report.NotExamined).To(ConsistOf(HavePrefix("PinnedImagesFailed: ")))

	w = newWorld(t, v420)
	w.Live, w.pool.MachineCount = false, 5
	w.Expect(w.unjudged()).To(BeEmpty())
	w.Expect(w.apply(motd()).unjudged()).To(ConsistOf(ContainSubstring("3 of its 5")))
}

func TestOperatorThatWaitsForMaintenanceOrAMovingUpgradeIsOnlyNoted(t *testing.T) {
	for _, w := range []*world{
		newWorld(t, v420).with(cordon).complain(inResync + poolUnready).after(time.Hour),
		newWorld(t, v420).with(cordon).with(goDown).complain(inResync + daemonsUnready).after(time.Hour),
		newWorld(t, v420).complain(inUpgrade + daemonsUnready).after(time.Hour).apply(motd()).drain(),
	} {
		w.expect()
		w.Expect(diagnosis.Diagnose(w.Snapshot).Notes).To(HaveLen(1))
	}
}

func TestOperatorNamesACopiedConfig(t *testing.T) {
	newWorld(t, v420).complain(inUpgrade + "MachineConfigPool worker has not progressed to latest configuration: controller version mismatch for 97-copy expected a has b").
		after(time.Hour).expect("machine-config OperatorDegraded [97-copy] []")
}
