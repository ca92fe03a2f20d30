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

// awaitReports blanks the node's reason twice, and waits each time for the daemon to write it back.
func awaitReports(step v1alpha1.Step) string {
	field := "{.metadata.annotations." + strings.ReplaceAll(mco.ReasonAnnotation, ".", `\.`) + "}"
	return fmt.Sprintf("for i in 1 2; do oc annotate --overwrite %[1]s %[2]s=; until oc get %[1]s -o jsonpath='%[3]s' | grep -q .; do sleep 5; done; done"+
		"  # until the daemon has read its desiredConfig", nodeArgument(step), mco.ReasonAnnotation, field)
}

func onMachineSet(verb string) string {
	return "oc -n " + controlplane.Namespace + " " + verb + " controlplanemachineset/" + controlplane.SetName
}

func asJSON[T string | map[string]string](value T) string {
	data, _ := json.Marshal(value) // strings always encode
	return string(data)
}
