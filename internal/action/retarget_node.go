package action

import (
	"cmp"
	"fmt"
	"strings"

	"mcremediation.io/operator/api/v1alpha1"
	"mcremediation.io/operator/internal/cluster"
	"mcremediation.io/operator/internal/mco"
	"mcremediation.io/operator/internal/text"
)

var retargetNode = Definition{
	Name:    v1alpha1.ActionRetargetNode,
	Setting: func(p v1alpha1.ActionPermissions) v1alpha1.Permission { return p.RetargetNode },
	Default: v1alpha1.PermissionAutomatic,

	ImageMode:  CautiousInImageMode,
	NeedsImage: func(step v1alpha1.Step) bool { return !mco.IsParkedName(step.Config) },

	Describe: func(step v1alpha1.Step) string {
		if mco.IsParkedName(step.Config) {
			return fmt.Sprintf("Park %s: set its desiredConfig to %s, which does not exist, so that its daemon stops trying.", step.Node, step.Config)
		}
		if step.Image != "" {
			return fmt.Sprintf("Set the desiredConfig of %s to %s, and its desiredImage to %s.", step.Node, step.Config, step.Image)
		}
		return fmt.Sprintf("Set the desiredConfig of %s to %s.", step.Node, step.Config)
	},
	ByHand: retargetByHand,

	Cost: onNode(withNotReady(costOfRetargeting)),
	Before: func(s Scene) string {
		return cmp.Or(s.againstAnyStep(), s.againstTarget(), s.againstMovingTo(s.Target))
	},
	ShowsAtOnce: func(_ v1alpha1.Step, node *cluster.Node) bool { return !node.UpdatePending() },
}

// costOfRetargeting is disruptive even where no reboot is expected: the daemon decides that, from its disk.
func costOfRetargeting(s *cluster.Snapshot, step v1alpha1.Step, node *cluster.Node) Cost {
	switch {
	case mco.IsParkedName(step.Config):
		return Cost{Text: "Parking reboots nothing."}
	case step.Image != "" && step.Image != node.CurrentImage:
		return costOfNewImage(s, node, step.Config, step.Image)
	case step.Config == node.CurrentConfig && mco.RebootsForAnyUpdate(s, node):
		return costOfEndingFailure(s, node)
	case step.Config != node.CurrentConfig || mco.ClusterRelease(s).Lacks(mco.SkipsNeedlessReboot):
		return costOfUpdate(s, node, step.Config)
	case node.State == cluster.StateWorking && node.UpdatePending():
		return Cost{Text: fmt.Sprintf("The node is in its update to %s, which its daemon may finish first. The way back then %s.", node.DesiredConfig, reboots(s, node))}
	case mco.MayHaveRebootedInto(s, node):
		return Cost{Text: fmt.Sprintf("The node's error does not show whether it has already rebooted into %s. If it has, the way back %s.", node.DesiredConfig, reboots(s, node))}
	}
	return Cost{Text: "The node has that config already, so the MCO should finish without a reboot."}
}

// retargetByHand adds to the node's mark, so that the next diagnosis knows what to undo.
func retargetByHand(s *cluster.Snapshot, step v1alpha1.Step) []Command {
	command := fmt.Sprintf("oc annotate --overwrite %s %s", nodeArgument(step), text.ShellQuote(mco.DesiredConfigAnnotation+"="+step.Config))
	if step.Image != "" {
		command += " " + text.ShellQuote(mco.DesiredImageAnnotation+"="+step.Image)
	}
	if mark := v1alpha1.AbandonedConfigsAnnotation; step.AbandonedConfig != "" {
		earlier := getAnnotations(step, mark)
		if node := s.Nodes[step.Node]; node != nil && len(node.Abandoned) > 0 {
			earlier += " || printf %s " + text.ShellQuote(strings.Join(node.Abandoned, ",")) // a failed read must not erase them
		}
		command += fmt.Sprintf(` %s="$(%s)",%s`, mark, earlier, text.ShellQuote(step.AbandonedConfig))
	}
	return []Command{{Run: command}}
}
