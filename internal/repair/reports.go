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

// awaitsReports reports whether a step's write must wait for the daemon. No length of time would do instead.
func (p *pass) awaitsReports(step *v1alpha1.StepStatus) bool {
	node := p.Nodes[step.Node]
	return step.AppliedAt == nil && step.Reports < reportsNeeded && node != nil && !hasLetGo(node) && action.Of(step.Action).RacesOldTarget(p.Snapshot, step.Step)
}

// countReport takes in the daemon's answer, if there is one.
func countReport(step *v1alpha1.StepStatus, node *cluster.Node) {
	if step.Asked && node != nil && node.Note == cluster.NoNote {
		step.Reports, step.Asked = step.Reports+1, false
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
