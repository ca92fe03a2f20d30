package action

import (
	"fmt"
	"slices"

	machinev1 "github.com/openshift/api/machine/v1"

	"mcremediation.io/operator/api/v1alpha1"
	"mcremediation.io/operator/internal/cluster"
	"mcremediation.io/operator/internal/controlplane"
	"mcremediation.io/operator/internal/text"
)

var syncControlPlaneTemplate = Definition{
	Name:    v1alpha1.ActionSyncControlPlaneTemplate,
	Setting: func(p v1alpha1.ActionPermissions) v1alpha1.Permission { return p.SyncControlPlaneTemplate },
	// Only a person knows whether the template or the Machines were meant.
	NeverAutomatic: true,

	Describe: func(step v1alpha1.Step) string {
		const lift = "its strategy back once its operator counts the masters as up to date."
		if len(step.Changes) == 0 {
			return "Give the ControlPlaneMachineSet " + lift
		}
		return fmt.Sprintf("Make the set's template follow the Machines (%s), and give it %s", text.List(step.Changes), lift)
	},
	ByHand: syncByHand,

	Cost: func(s *cluster.Snapshot, _ v1alpha1.Step) Cost {
		if held(s) && slices.ContainsFunc(s.ControlPlane.Masters, func(m cluster.Master) bool { return m.Replaces != "" }) {
			return Cost{Text: "The set's operator then drains and deletes the replacement that it had created."}
		}
		return Cost{Harmless: true, Text: "The set's operator then deletes any replacement that it has begun. If it might delete an original master instead, the set stays held."}
	},

	UndoWarning: warnOfReplacements,
}

// syncByHand cannot compare a replacement with the template, so its last command does nothing while there is one.
func syncByHand(_ *cluster.Snapshot, step v1alpha1.Step) []Command {
	var commands []Command
	if len(step.Changes) > 0 {
		commands = append(commands, Command{Run: onMachineSet("edit"), Remark: "copy the values of the Machines into the template, and leave the strategy at OnDelete"})
	}
	read := func(fields string) string { return `"$(` + onMachineSet("get") + ` -o jsonpath='` + fields + `')"` }
	return append(commands,
		Command{Run: "oc -n " + controlplane.Namespace + " get machines.machine.openshift.io", Remark: "delete any replacement of a master, and wait until it has gone", Independent: true},
		Command{Run: "test " + read("{.status.observedGeneration} {.status.replicas} {.status.updatedReplicas}") + " = " +
			read("{.metadata.generation} {.spec.replicas} {.spec.replicas}") + " && " + switchStrategy(machinev1.RollingUpdate), Independent: true})
}
