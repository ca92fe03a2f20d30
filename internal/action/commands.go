package action

import (
	"encoding/json"

	"mcremediation.io/operator/api/v1alpha1"
	"mcremediation.io/operator/internal/controlplane"
	"mcremediation.io/operator/internal/text"
)

const machineConfigType = `"apiVersion":"machineconfiguration.openshift.io/v1","kind":"MachineConfig"`

func nodeArgument(step v1alpha1.Step) string { return text.ShellQuote("node/" + step.Node) }

func onMachineSet(verb string) string {
	return "oc -n " + controlplane.Namespace + " " + verb + " controlplanemachineset/" + controlplane.SetName
}

func asJSON[T string | map[string]string](value T) string {
	data, _ := json.Marshal(value) // strings always encode
	return string(data)
}
