package action

import (
	"cmp"
	"fmt"
	"net/url"
	"slices"

	"k8s.io/apimachinery/pkg/fields"

	"mcremediation.io/operator/api/v1alpha1"
	"mcremediation.io/operator/internal/cluster"
	"mcremediation.io/operator/internal/drain"
	"mcremediation.io/operator/internal/mco"
	"mcremediation.io/operator/internal/text"
)

var deleteBlockingPod = Definition{
	Name:         v1alpha1.ActionDeleteBlockingPod,
	Setting:      func(p v1alpha1.ActionPermissions) v1alpha1.Permission { return p.DeleteBlockingPod },
	ImageMode:    AlsoInImageMode,
	OptionalRole: "config/delete-pods/role.yaml",

	Describe: func(step v1alpha1.Step) string {
		pod := podOf(step)
		return fmt.Sprintf("Delete the pod %s/%s of %s, with its normal grace period, although its disruption budget forbids an eviction.", pod.Namespace, pod.Name, pod.Owner)
	},
	ByHand: deletePodByHand,

	Cost:   onNode(costOfDeleting),
	Before: func(s Scene) string { return s.againstMovingTo(s.Node.DesiredConfig) },

	FreesDrain: true,
	Repeats:    repeatsDeletion,
	// Budgets and their replicas are within one namespace.
	Crowds: func(step, other v1alpha1.Step) bool {
		return step.Node == other.Node || podOf(step).Namespace == podOf(other).Namespace
	},
}

func podOf(step v1alpha1.Step) *v1alpha1.StepPod { return cmp.Or(step.Pod, &v1alpha1.StepPod{}) }

func costOfDeleting(s *cluster.Snapshot, step v1alpha1.Step, node *cluster.Node) Cost {
	pod := drain.Find(s, step.Pod)
	if pod == nil {
		return unknownCost
	}
	var withdrawn, master string
	update := costOfUpdate(s, node, node.DesiredConfig)
	if node.ImagePending() {
		update = costOfNewImage(s, node, node.DesiredConfig, node.DesiredImage)
	}
	if slices.Contains(step.Cautions, v1alpha1.CautionAbandonedUpdate) {
		withdrawn = "The pool has left that update, so another follows. If it was left for a fault, the node meets that fault first."
	}
	if mco.IsControlPlane(node) {
		master = "The node is a master, and etcd needs all the others while it is down."
	}
	return Cost{Text: text.Sentences(drain.Outage(s, pod), drain.AfterDeleting(s, node, pod), update.Text, withdrawn, master)}
}

// repeatsDeletion is true of the same pod, and of a later one of its owner's, which shows that deleting them does not help.
func repeatsDeletion(s *cluster.Snapshot, step v1alpha1.Step, earlier v1alpha1.StepStatus) bool {
	now, then, pod := podOf(step), podOf(earlier.Step), drain.Find(s, step.Pod)
	replaces := now.Namespace == then.Namespace && now.Owner == then.Owner && (pod == nil || !pod.Created.Before(earlier.StartedAt.Time))
	return now.UID == then.UID || replaces
}

// deletePodByHand goes by the UID, which oc delete takes only in a raw request. The answer to that is the whole pod, with its environment.
// A dump may have no UID, and then the command at least spares a replacement on another node.
func deletePodByHand(_ *cluster.Snapshot, step v1alpha1.Step) []Command {
	const remark = "the node reboots once it is drained"
	pod := podOf(step)
	if pod.UID == "" {
		selector := fields.AndSelectors(fields.OneTermEqualSelector("metadata.name", pod.Name), fields.OneTermEqualSelector("spec.nodeName", step.Node))
		return []Command{{Run: fmt.Sprintf("oc -n %s delete pod --wait=false --field-selector %s", text.ShellQuote(pod.Namespace), text.ShellQuote(selector.String())), Remark: remark}}
	}
	options := `{"preconditions":{"uid":` + asJSON(string(pod.UID)) + `}}`
	path := "/api/v1/namespaces/" + url.PathEscape(pod.Namespace) + "/pods/" + url.PathEscape(pod.Name)
	return []Command{{Run: fmt.Sprintf("printf %%s %s | oc delete --raw %s -f - >/dev/null", text.ShellQuote(options), text.ShellQuote(path)), Remark: remark}}
}
