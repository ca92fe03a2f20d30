package repair_test

import (
	"context"
	"testing"
	"time"

	. "github.com/onsi/gomega"

	"mcremediation.io/operator/api/v1alpha1"
	"mcremediation.io/operator/internal/cluster"
	"mcremediation.io/operator/internal/repair/execute"
)

// approvedForLater returns a harness in which a force is approved, and waits an hour for its window.
func approvedForLater(t *testing.T, setUp func(*harness)) *harness {
	h := newHarness(t)
	h.spec.Actions.ForceReapply = v1alpha1.PermissionApprove
	h.window("13:00", "14:00")
	setUp(h)
	h.report(wrongImage)
	h.approve(first)
	h.settle()
	h.expect(first, pending, v1alpha1.ReasonMaintenanceWindow)
	return h
}

func (h *harness) pausePool(paused bool) {
	h.cluster.Pools["worker"].Paused = paused
	h.settle()
}

func TestWhatAnApprovalCovers(t *testing.T) {
	nothing, paused := func(*harness) {}, func(h *harness) { h.pausePool(true) }
	for name, tc := range map[string]struct {
		before, after func(*harness)
		covered       bool
	}{
		"no change":               {nothing, nothing, true},
		"a pause that was shown":  {paused, nothing, true},
		"a pause that was lifted": {paused, func(h *harness) { h.pausePool(false) }, true},
		"a storm that was shown":  {(*harness).storm, nothing, true},
		"a pause of the policy":   {nothing, func(h *harness) { h.spec.PauseRequests = []string{"a"}; h.settle(); h.spec.PauseRequests = nil }, true},
		"a pause since":           {nothing, paused, false},
		"a second pause":          {paused, func(h *harness) { h.pausePool(false); h.pausePool(true) }, false},
		"a storm since":           {nothing, (*harness).storm, false},
		"another fault":           {nothing, func(h *harness) { h.report(onDisk + `expected target osImageURL "os:1", have "os:3"`) }, false},
		"another boot":            {nothing, (*harness).reboot, false},
		"a week":                  {nothing, func(h *harness) { h.advance(7 * 24 * time.Hour) }, false},
		"a time in Observe mode":  {nothing, func(h *harness) { h.spec.Mode = v1alpha1.ModeObserve; h.settle(); h.spec.Mode = "" }, false},
	} {
		t.Run(name, func(t *testing.T) {
			h := approvedForLater(t, tc.before)
			tc.after(h)
			h.advance(time.Hour)
			h.Expect(len(h.started) > 0).To(Equal(tc.covered), h.repair(first).Status.Message)
			if !tc.covered {
				h.expect(first, awaiting, v1alpha1.ReasonApprovalRequired)
				h.approve(first)
				h.settle()
				h.expect(first, running, v1alpha1.ReasonStepRunning)
			}
		})
	}
}

// retargeter stands in for the write to a Node.
type retargeter struct{}

func (retargeter) Begun(context.Context, execute.Request) (bool, error) { return false, nil }

func (retargeter) Apply(_ context.Context, req execute.Request) error {
	req.Snapshot.Nodes[req.Node].DesiredConfig = req.Config
	return nil
}

func (retargeter) Check(context.Context, execute.Request) (execute.Progress, error) {
	return execute.Progress{Done: true}, nil
}

// retargeted returns a harness in which n0 has been retargeted, by a plan whose follow-up is a restore.
func retargeted(t *testing.T, permission v1alpha1.Permission) *harness {
	const abandoned = "rendered-worker-b"
	h := newHarness(t)
	h.engine.Actions[v1alpha1.ActionRetargetNode] = retargeter{}
	h.spec.Actions = v1alpha1.ActionPermissions{RetargetNode: permission}
	h.cluster.Configs[abandoned] = &cluster.Config{Name: abandoned, Rendered: true}
	h.node().DesiredConfig, h.node().Cordoned = abandoned, true
	h.report("error enabling units: Failed to enable unit: Unit file a.service does not exist.")
	if permission == v1alpha1.PermissionApprove {
		h.approve(first)
		h.settle()
	}
	h.expect(first, verifying, v1alpha1.ReasonWaitingForMCO)
	return h
}

func TestApprovalCoversAFollowUpOnlyUntilTheNodeRecovers(t *testing.T) {
	for name, tc := range map[string]struct {
		between func(*harness)
		covered bool
	}{
		"at once":                {func(*harness) {}, true},
		"Done and left cordoned": {func(h *harness) { h.report("") }, false},
		"Done and not Ready": {func(h *harness) {
			h.node().Cordoned, h.node().Ready = false, false
			h.report("")
			h.node().Ready = true
		}, false},
		"the operator was long gone": {func(h *harness) { h.cluster.Now = h.cluster.Now.Add(2 * time.Hour) }, false},
	} {
		t.Run(name, func(t *testing.T) {
			h := retargeted(t, v1alpha1.PermissionApprove)
			tc.between(h)
			h.report(drift)
			h.Expect(len(h.started) > 0).To(Equal(tc.covered))
			h.Expect(h.repairs[len(h.repairs)-1].Status.Phase == awaiting).To(Equal(!tc.covered))
		})
	}
}

func TestApprovalDoesNotPassToAnEditedPlan(t *testing.T) {
	h := retargeted(t, v1alpha1.PermissionApprove)
	h.repair(first).Status.Plan.Description = "Anything."
	h.report(drift)
	h.expect(first, awaiting, v1alpha1.ReasonApprovalRequired)
}

func TestRejectedFollowUpIsNotTakenByTheNextRepair(t *testing.T) {
	h := retargeted(t, v1alpha1.PermissionAutomatic)
	h.report(drift)
	h.reject()
	h.spec.Actions.RestoreFiles = v1alpha1.PermissionAutomatic
	h.settle()
	h.expect(second, awaiting, v1alpha1.ReasonRejected)
}
