package repair

import (
	"context"

	"mcremediation.io/operator/api/v1alpha1"
	"mcremediation.io/operator/internal/action"
	"mcremediation.io/operator/internal/cluster"
	"mcremediation.io/operator/internal/mco"
)

// reportsNeeded is two, since the first report may end a try that began before the desiredConfig changed.
const reportsNeeded = 2

const waitingForReports = "Waiting for the daemon to show that it has read the node's desiredConfig."

// hasLetGo reports whether the node shows by itself that no try with an earlier desiredConfig is under way.
func hasLetGo(node *cluster.Node) bool { return !node.Failed() || mco.ReportsParked(node) }

// reportsBefore is how many reports a step must wait for. No length of time would do instead.
func (p *pass) reportsBefore(step v1alpha1.Step) int32 {
	if node := p.Nodes[step.Node]; node == nil || hasLetGo(node) || !action.Of(step.Action).RacesOldTarget(p.Snapshot, step) {
		return 0
	}
	return reportsNeeded
}

// countReport takes in the daemon's answer, if there is one.
func countReport(step *v1alpha1.StepStatus, node *cluster.Node) {
	switch {
	case step.ReportsAwaited == 0:
	case node == nil || hasLetGo(node):
		step.ReportsAwaited, step.Asked = 0, false
	case step.Asked && node.Note == cluster.NoNote:
		step.ReportsAwaited, step.Asked = step.ReportsAwaited-1, false
	}
}

// askForReport saves that it has asked only afterwards, so a crash in between costs one more report and never one fewer.
func (p *pass) askForReport(ctx context.Context, i int, r *v1alpha1.MCRepair) error {
	step := currentStep(r)
	step.Message = waitingForReports
	if err := p.report(ctx, i, r, v1alpha1.PhaseRunning, v1alpha1.ReasonWaitingForMCO, waitingForReports); err != nil || p.Nodes[step.Node].Note != cluster.NoNote {
		return err
	}
	if err := p.Annotator.Ask(ctx, p.Nodes[currentStep(r).Node]); err != nil {
		return p.stepError(ctx, i, r, err)
	}
	currentStep(r).Asked = true
	return p.saveNow(ctx, i, r)
}
