package policy

import (
	"slices"
	"time"

	"mcremediation.io/operator/api/v1alpha1"
	"mcremediation.io/operator/internal/cluster"
	"mcremediation.io/operator/internal/diagnosis"
)

const rereadDelay = 10 * time.Second

// imageModeKnown waits for a read of the MachineOSConfigs, without which a pool in image mode can pass for an ordinary one.
// A person can answer for that, but not for a step that rests on what they and their builds say.
func (j *Judge) imageModeKnown(c Case) Decision {
	if c.Finding.Subject.Kind == v1alpha1.SubjectControlPlaneMachineSet || !diagnosis.ReadingImages(j.Snapshot) {
		return Decision{}
	}
	if c.Repair.Approved() && !slices.ContainsFunc(c.Plan.Steps, func(step v1alpha1.Step) bool { return step.Image != "" || step.Build != "" }) {
		return Decision{}
	}
	return wait(v1alpha1.ReasonStarting, "The %s, which tell whether the pool is in image mode, have yet to be read.", cluster.PartImageBuilds).until(j.Now.Add(rereadDelay))
}
