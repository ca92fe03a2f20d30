package action

import (
	machinev1 "github.com/openshift/api/machine/v1"

	"mcremediation.io/operator/api/v1alpha1"
	"mcremediation.io/operator/internal/cluster"
)

var holdControlPlane = Definition{
	Name:    v1alpha1.ActionHoldControlPlane,
	Setting: func(p v1alpha1.ActionPermissions) v1alpha1.Permission { return p.HoldControlPlane },

	Describe: func(v1alpha1.Step) string {
		return "Switch the ControlPlaneMachineSet to OnDelete, so that it replaces no master. This can be undone."
	},
	ByHand: func(*cluster.Snapshot, v1alpha1.Step) []Command {
		return []Command{{Run: switchStrategy(machinev1.OnDelete)}}
	},

	Cost: func(*cluster.Snapshot, v1alpha1.Step) Cost { return Cost{Harmless: true} },

	Stopgap: func(s *cluster.Snapshot) string {
		if !held(s) {
			return ""
		}
		return "The set is held, and replaces no master. The hold stays as a finding until the template is synced or the hold is undone."
	},
	Stands:      func(s *cluster.Snapshot, _ v1alpha1.Step) bool { return held(s) },
	UndoWarning: warnOfReplacements,
}

func switchStrategy(to machinev1.ControlPlaneMachineSetStrategyType) string {
	return onMachineSet("patch") + ` --type=merge -p '{"spec":{"strategy":{"type":"` + string(to) + `"}}}'`
}

func held(s *cluster.Snapshot) bool { return s.ControlPlane != nil && s.ControlPlane.Held }

func warnOfReplacements(v1alpha1.Step) string {
	return "the set gets its template and strategy back. Every master that differs from that template will be replaced."
}
