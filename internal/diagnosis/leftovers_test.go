package diagnosis_test

import (
	"testing"
	"time"

	. "github.com/onsi/gomega"
	mcfgv1 "github.com/openshift/api/machineconfiguration/v1"

	"mcremediation.io/operator/api/v1alpha1"
	"mcremediation.io/operator/internal/action"
	"mcremediation.io/operator/internal/cluster"
	"mcremediation.io/operator/internal/diagnosis"
	"mcremediation.io/operator/internal/mco"
	"mcremediation.io/operator/internal/repair/plan"
	"mcremediation.io/operator/test/sim"
)

const (
	parkFirst    = "[RetargetNode RestoreFiles RetargetNode]"
	maskedUnit   = "error enabling units: Failed to enable unit: Unit file /etc/systemd/system/chronyd.service is masked."
	unknownOwner = `failed to retrieve file ownership for file "/etc/auto.master": failed to retrieve UserID for username: autofs`
)

func masked() *mcfgv1.MachineConfig { return sim.MaskedUnit("99-bad", worker) }

func TestHowAHalfWrittenUpdateIsLeft(t *testing.T) {
	dropinFile := sim.File("99-bad", worker, sim.KubeletDropin, "[Service]")
	for name, c := range map[string]struct {
		version, reason string
		bad             *mcfgv1.MachineConfig
		back, onward    string
		cleans          bool
	}{
		"its own unit":           {v420, maskedUnit, masked(), "[RetargetNode RestoreFiles]", parkFirst, true},
		"its own unit, old":      {v410, maskedUnit, masked(), "[RetargetNode RestoreFiles]", parkFirst, true},
		"another unit":           {v420, missingUnit, sim.MissingUnit("99-bad", worker), "[RetargetNode]", parkFirst, true},
		"another unit, old":      {v410, missingUnit, sim.MissingUnit("99-bad", worker), "[RetargetNode]", "[RetargetNode]", true},
		"a drop-in as a file":    {v410, unknownOwner, dropinFile, "[RetargetNode RestoreFiles]", parkFirst, true},
		"files":                  {v420, unknownOwner, sim.HalfWritten("99-bad", worker), "[RetargetNode]", "[RetargetNode]", true},
		"nothing written at all": {v420, unknownOwner, sim.UnknownOwner("99-bad", worker), "[RetargetNode]", "[RetargetNode]", false},
	} {
		t.Run(name, func(t *testing.T) {
			w := newWorld(t, c.version).apply(c.bad).drain().fail(c.reason).remove("99-bad")
			f := w.expect("worker-0 StaleTarget [] " + c.back)
			w.Expect(f.Steps[0].AbandonedConfig == w.node.DesiredConfig).To(Equal(c.cleans))
			w.Expect(f.FollowUps).To(ConsistOf(HaveField("Action", v1alpha1.ActionRestoreFiles)))
			w.apply(motd()).expect("worker-0 StaleTarget [] " + c.onward)
		})
	}
}

func TestAParkedNodeMovesOnOnlyOnceItIsClean(t *testing.T) {
	w := newWorld(t, v420).apply(masked()).drain().fail(maskedUnit).remove("99-bad").apply(motd())
	planned := w.expect("worker-0 StaleTarget [] " + parkFirst)
	w.Expect(action.Commands(w.Snapshot, planned.Steps)).To(HaveExactElements(
		ContainSubstring(".parked-by-"), ContainSubstring("until"), MatchRegexp(`^test \$\? = 0 && oc debug .* && \{ oc annotate .*desiredConfig=.*do not reboot`)),
		"a pasted retarget would run even after a restore that failed")

	w.node.Parked, w.node.Abandoned = true, []string{w.node.DesiredConfig}
	for _, reason := range []string{maskedUnit, "missing MachineConfig " + mco.ParkedName(w.node.DesiredConfig)} {
		w.Expect(w.fail(reason).expect("worker-0 StaleTarget [] [RestoreFiles RetargetNode]").Steps).To(Equal(planned.Steps[1:]))
	}
	w.node.Abandoned = nil
	w.Expect(w.expect("worker-0 StaleTarget [] [RetargetNode]").Steps).To(Equal(planned.Steps[2:]))
	w.Expect(diagnosis.Diagnose(w.Snapshot).Marks).To(BeEmpty())

	w.remove(motd().Name).apply(masked()).expect("worker-0 StaleTarget [] [RetargetNode]") // the pool is back at the name that was spoilt
}

func TestAStoppedUpdateIsRememberedUntilItIsClearedUpOrCompleted(t *testing.T) {
	w := newWorld(t, v420).apply(masked()).drain().fail(maskedUnit)
	bad := w.node.DesiredConfig
	w.Expect(diagnosis.Diagnose(w.Snapshot).Marks).To(Equal(map[string][]string{"worker-0": {bad}}))
	w.node.DesiredConfig = w.node.CurrentConfig // somebody was quicker
	w.Expect(diagnosis.Diagnose(w.Snapshot).Marks).To(Equal(map[string][]string{"worker-0": {bad}}))
	w.node.Abandoned, w.node.Cordoned = []string{bad}, false

	f := w.remove("99-bad").complete().expect("worker-0 UpdateLeftovers [] [RestoreFiles]")
	w.Expect(f.Steps[0].AbandonedConfig).To(Equal(bad))
	w.Expect(plan.Make(w.Snapshot, f.Steps, nil).Disruptive).To(BeFalse())
	w.node.DesiredDrain = "uncordon-" + w.node.DesiredConfig
	w.expect("worker-0 Recovering [] []")

	w.apply(masked()).complete().expect()
	w.Expect(diagnosis.Diagnose(w.Snapshot).Marks).To(HaveKeyWithValue("worker-0", BeEmpty()))
}

func TestLeftoversOnANodeInNoPoolGetNoPlan(t *testing.T) {
	w := newWorld(t, v420)
	w.node.Abandoned = []string{"rendered-worker-gone"}
	w.expect("worker-0 UpdateLeftovers [] [RestoreFiles]")
	delete(w.Pools, worker)
	w.expect("worker-0 UpdateLeftovers [] []")
}

func TestNoQuarantineLetsTheMCORebootAHalfWrittenNode(t *testing.T) {
	w := newWorld(t, v420).apply(masked()).pick().fail(maskedUnit)
	w.expect("worker ApplyFailed [99-bad] [QuarantineConfig]")
	w.Expect(w.apply(motd()).pick().expect("worker ApplyFailed [99-bad] []").Advice).To(ContainSubstring("Pause pool worker"))
	w.pool.Paused = true
	w.expect("worker ApplyFailed [99-bad] [QuarantineConfig]")

	w = newWorld(t, v410, fips())
	w.Nodes["worker-1"].Abandoned = []string{"rendered-worker-gone"}
	w.apply(sim.Realtime("50-rt", worker)).expect("worker FIPSDropped [50-rt] []", "worker-1 UpdateLeftovers [] [RestoreFiles]")
}

func TestNoPromiseOfNoRebootWhereTheDiskMayHaveMovedOn(t *testing.T) {
	for reason, promised := range map[string]bool{
		unknownOwner:                    true,
		"missing MachineConfig DESIRED": false,
		"something new":                 false,
	} {
		w := newWorld(t, v420).apply(sim.UnknownOwner("99-bad", worker)).drain().fail(reason).remove("99-bad")
		f := w.expect("worker-0 StaleTarget [] [RetargetNode]")
		description := plan.Make(w.Snapshot, f.Steps, f.FollowUps).Description
		if promised {
			w.Expect(description).To(And(ContainSubstring("without a reboot"), Not(ContainSubstring("reboots"))), reason)
		} else {
			w.Expect(description).To(And(Not(ContainSubstring("without a reboot")), ContainSubstring("drains and reboots worker-0")), reason)
			w.Expect(action.Forces(f.FollowUps)).To(BeTrue(), reason)
		}
	}
}

func TestNobodyIsBlamedUntilTheNextRender(t *testing.T) {
	for name, mend := range map[string]func(*world){
		"deleted": func(w *world) { delete(w.Configs, "99-bad") },
		"edited":  func(w *world) { w.store(sim.File("99-bad", worker, "/etc/other", "")) },
	} {
		t.Run(name, func(t *testing.T) {
			w := newWorld(t, v420).apply(sim.Dropin("99-bad", worker, ""))
			w.expect("worker PathConflict [99-bad] [QuarantineConfig]")
			w.with(mend).expect("worker Recovering [] []")

			w = newWorld(t, v420).apply(masked(), motd()).drain().fail("could not apply update: reloading crio failed")
			w.expect("worker ApplyFailed [" + motd().Name + " 99-bad] []")
			w.with(mend).expect("worker Recovering [] []")
		})
	}
}

func TestACulpritThatHasJustBeenEditedGetsItsRenderFirst(t *testing.T) {
	w := newWorld(t, v420).apply(masked()).drain().fail(maskedUnit).after(time.Hour)
	w.Configs["99-bad"].Edited = w.Now
	w.expect("worker Recovering [] []")
	w.after(time.Minute).expect("worker ApplyFailed [99-bad] [QuarantineConfig]")
}

func TestAnErrorFromBeforeARepairOrARebootIsNotBelieved(t *testing.T) {
	drifted := func() *world {
		w := newWorld(t, v420).apply(sim.File("99-time", worker, sim.Chrony, "new")).drain()
		return w.fail(`unexpected on-disk state validating against CURRENT: content mismatch for file "` + sim.Chrony + `"`)
	}
	const believed = "worker ApplyFailed [99-time] [QuarantineConfig]"
	w := drifted()
	w.expect(believed)
	w.node.Note = cluster.NoteOutdated
	w.expect("worker-0 Recovering [] []")

	w = newWorld(t, v420).fail(`content mismatch for file "` + sim.Chrony + `"`)
	w.node.Note, w.node.Noted = cluster.NoteOutdated, w.Now
	w.expect("worker-0 Recovering [] []")
	w.after(11 * time.Minute).expect("worker-0 Stalled [] []")

	w = drifted()
	w.node.Assigned, w.node.ReadySince = w.Now.Add(-time.Minute), w.Now
	w.expect("worker-0 Recovering [] []")
	w.after(2 * time.Minute).expect(believed)
}
