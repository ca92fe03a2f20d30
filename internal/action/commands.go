package action

import (
	"encoding/json"
	"fmt"
	"strings"

	"mcremediation.io/operator/api/v1alpha1"
	"mcremediation.io/operator/internal/controlplane"
	"mcremediation.io/operator/internal/mco"
	"mcremediation.io/operator/internal/text"
)

const machineConfigType = `"apiVersion":"machineconfiguration.openshift.io/v1","kind":"MachineConfig"`

func nodeArgument(step v1alpha1.Step) string { return text.ShellQuote("node/" + step.Node) }

const repairCommand = "oc mcr repair "

func withTheCLI(step v1alpha1.Step) []string {
	command := repairCommand + nodeArgument(step)
	if step.AbandonedConfig != "" {
		command += "  # enables the node's units again: do not reboot it before this has succeeded"
	}
	return []string{command}
}

// getAnnotation prints one of the node's annotations.
func getAnnotation(step v1alpha1.Step, key string) string {
	return fmt.Sprintf("oc get %s -o jsonpath='{.metadata.annotations.%s}'", nodeArgument(step), strings.ReplaceAll(key, ".", `\.`))
}

// awaitReports blanks the node's reason twice, and waits each time for the daemon to write it back.
func awaitReports(step v1alpha1.Step) string {
	return fmt.Sprintf("for i in 1 2; do oc annotate --overwrite %s %s=; until %s | grep -q .; do sleep 5; done; done  # until the daemon has read its desiredConfig",
		nodeArgument(step), mco.ReasonAnnotation, getAnnotation(step, mco.ReasonAnnotation))
}

func onMachineSet(verb string) string {
	return "oc -n " + controlplane.Namespace + " " + verb + " controlplanemachineset/" + controlplane.SetName
}

func asJSON[T string | map[string]string](value T) string {
	data, _ := json.Marshal(value) // strings always encode
	return string(data)
}
