package action

import (
	"fmt"

	"mcremediation.io/operator/api/v1alpha1"
	"mcremediation.io/operator/internal/cluster"
	"mcremediation.io/operator/internal/fault"
	"mcremediation.io/operator/internal/text"
)

var createFIPSConfig = Definition{
	Name:    v1alpha1.ActionCreateFIPSConfig,
	Setting: func(p v1alpha1.ActionPermissions) v1alpha1.Permission { return p.CreateFIPSConfig },
	Default: v1alpha1.PermissionAutomatic,

	ImageMode: CautiousInImageMode,

	Describe: func(step v1alpha1.Step) string {
		return fmt.Sprintf("Create the MachineConfig %s, with only fips: true.", step.Config)
	},
	ByHand: func(_ *cluster.Snapshot, step v1alpha1.Step) []Command {
		body := fmt.Sprintf(`{%s,"metadata":{"name":%s,"labels":%s},"spec":{"fips":true}}`, machineConfigType, asJSON(step.Config), asJSON(step.Labels))
		return []Command{{Run: "printf %s " + text.ShellQuote(body) + " | oc create -f -"}}
	},

	Cost: func(s *cluster.Snapshot, step v1alpha1.Step) Cost {
		return withImageBuilds(s, step, costOfRollouts(s, fault.RolloutsWithFIPS(s, step.Pools)))
	},
}
