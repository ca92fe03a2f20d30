package sim

import corev1 "k8s.io/api/core/v1"

const prefix = "machineconfiguration.openshift.io/"

// The MCO's annotations on a Node.
const (
	CurrentConfig    = prefix + "currentConfig"
	DesiredConfig    = prefix + "desiredConfig"
	State            = prefix + "state"
	Reason           = prefix + "reason"
	DesiredDrain     = prefix + "desiredDrain"
	LastAppliedDrain = prefix + "lastAppliedDrain"

	postConfigAction = prefix + "post-config-action"
	topology         = prefix + "controlPlaneTopology"
)

// The daemon's states.
const (
	Done           = "Done"
	Working        = "Working"
	Degraded       = "Degraded"
	Unreconcilable = "Unreconcilable"
)

// The field managers of the real components.
const (
	controllerManager = "machine-config-controller"
	daemonManager     = "machine-config-daemon"
	kubeletManager    = "kubelet"
)

const (
	// EtcdNamespace holds the guard pods.
	EtcdNamespace = "openshift-etcd"
	// NodeRole is the start of the label that puts a node in a pool.
	NodeRole = "node-role.kubernetes.io/"

	master = "master"
	worker = "worker"
)

// Ready reports whether the node's Ready condition is true.
func Ready(node *corev1.Node) bool {
	for _, condition := range node.Status.Conditions {
		if condition.Type == corev1.NodeReady {
			return condition.Status == corev1.ConditionTrue
		}
	}
	return false
}

// Failed reports whether the node is Degraded or Unreconcilable.
func Failed(node *corev1.Node) bool {
	return node.Annotations[State] == Degraded || node.Annotations[State] == Unreconcilable
}

func available(node *corev1.Node) bool { return Ready(node) && !node.Spec.Unschedulable }

func done(node *corev1.Node) bool {
	return node.Annotations[State] == Done && node.Annotations[CurrentConfig] == node.Annotations[DesiredConfig]
}

func failing(node *corev1.Node) bool {
	return Failed(node) && node.Annotations[CurrentConfig] != node.Annotations[DesiredConfig]
}
