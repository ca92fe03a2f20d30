package cli

import (
	"encoding/json"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"

	"mcremediation.io/operator/api/v1alpha1"
	"mcremediation.io/operator/internal/controlplane"
	"mcremediation.io/operator/internal/diagnosis"
	"mcremediation.io/operator/internal/mco"
)

var shellSafe = regexp.MustCompile(`^[\w@%+=:,./-]+$`)

// quote makes text one word for a POSIX shell. The names in a dump have passed no API server.
func quote(text string) string {
	if shellSafe.MatchString(text) {
		return text
	}
	return "'" + strings.ReplaceAll(strings.NewReplacer("\n", " ", "\r", " ").Replace(text), "'", `'\''`) + "'"
}

func asJSON[T string | map[string]string](value T) string {
	data, _ := json.Marshal(value) // strings always encode
	return string(data)
}

// commandsFor returns the shell commands that carry out a finding's plan. Nothing in them comes from a node's reason.
func commandsFor(f *diagnosis.Finding) []string {
	var commands []string
	for _, step := range f.Steps {
		commands = append(commands, stepCommands(step)...)
	}
	return commands
}

func stepCommands(step v1alpha1.Step) []string {
	const set = "oc -n " + controlplane.Namespace + " %s controlplanemachineset/" + controlplane.SetName
	const config = `"apiVersion":"machineconfiguration.openshift.io/v1","kind":"MachineConfig"`
	node := quote("node/" + step.Node)
	switch step.Action {
	case v1alpha1.ActionCreateFIPSConfig:
		body := fmt.Sprintf(`{%s,"metadata":{"name":%s,"labels":%s},"spec":{"fips":true}}`, config, asJSON(step.Config), asJSON(step.Labels))
		return []string{"printf %s " + quote(body) + " | oc create -f -"}
	case v1alpha1.ActionRetargetNode:
		return []string{fmt.Sprintf("oc annotate --overwrite %s %s", node, quote(mco.DesiredConfigAnnotation+"="+step.Config))}
	case v1alpha1.ActionForceReapply:
		return []string{fmt.Sprintf("oc debug %s -- chroot /host touch %s  # drains and reboots the node", node, mco.ForceFile)}
	case v1alpha1.ActionRestoreFiles:
		return []string{"oc mcr repair " + node}
	case v1alpha1.ActionQuarantineConfig:
		return quarantineCommands(step)
	case v1alpha1.ActionRestoreRenderedConfig:
		filter := "{" + config + `,"metadata":(.metadata|{name,annotations}),spec}`
		return []string{fmt.Sprintf("oc debug -q %s -- chroot /host cat %s | jq %s | oc create -f -", node, mco.CurrentConfigFile, quote(filter))}
	case v1alpha1.ActionHoldControlPlane:
		return []string{fmt.Sprintf(set, "patch") + ` --type=merge -p '{"spec":{"strategy":{"type":"OnDelete"}}}'`}
	case v1alpha1.ActionSyncControlPlaneTemplate:
		return []string{fmt.Sprintf(set, "edit") + "  # copy the Machines' values; go back to RollingUpdate only while no master is being deleted"}
	}
	return nil
}

func quarantineCommands(step v1alpha1.Step) []string {
	label := "oc label " + quote("machineconfig/"+step.Config)
	for _, key := range slices.Sorted(maps.Keys(step.Labels)) {
		label += " " + quote(key+"-")
	}
	commands := []string{label}
	for _, pool := range step.Pools {
		commands = append(commands, fmt.Sprintf(`oc annotate --overwrite %s %s="$(date +%%s)"`, quote("machineconfigpool/"+pool), v1alpha1.RenderRequestAnnotation))
	}
	return commands
}
