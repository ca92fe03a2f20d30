package action

import (
	"fmt"
	"slices"

	"mcremediation.io/operator/api/v1alpha1"
	"mcremediation.io/operator/internal/cluster"
	"mcremediation.io/operator/internal/text"
)

var syncControlPlaneTemplate = Definition{
	Name:    v1alpha1.ActionSyncControlPlaneTemplate,
	Setting: func(p v1alpha1.ActionPermissions) v1alpha1.Permission { return p.SyncControlPlaneTemplate },
	// Only a person knows whether the template or the Machines were meant.
	NeverAutomatic: true,

	Describe: func(step v1alpha1.Step) string {
		if len(step.Changes) == 0 {
			return "Give the ControlPlaneMachineSet its strategy back."
		}
		return fmt.Sprintf("Make the set's template follow the Machines (%s), and give it its strategy back.", text.List(step.Changes))
	},
	ByHand: func(v1alpha1.Step) []string {
		return []string{onMachineSet("edit") + "  # copy the Machines' values; go back to RollingUpdate only while no master is being deleted"}
	},

	Cost: func(s *cluster.Snapshot, _ v1alpha1.Step) Cost {
		if held(s) && slices.ContainsFunc(s.ControlPlane.Masters, func(m cluster.Master) bool { return m.Replaces != "" }) {
			return Cost{Text: "The set's operator then drains and deletes the replacement that it had created."}
		}
		return Cost{Harmless: true, Text: "The original masters stay, and the set's operator deletes any replacement that it has begun."}
	},

	UndoWarning: warnOfReplacements,
}
