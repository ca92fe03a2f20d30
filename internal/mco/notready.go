package mco

import "mcremediation.io/operator/internal/cluster"

var runtimeDown = anyOf(`container runtime is down`, `container runtime not ready`, `container runtime status check may not have completed`, `pleg is not healthy`, `node is shutting down`)

// CannotRunPods reports whether a kubelet's reason for being NotReady stops pods on the host's network too.
func CannotRunPods(readyMessage string) bool { return runtimeDown.MatchString(readyMessage) }

// DaemonStopped reports whether the pod is the node's daemon, and does not run. Kubernetes can mark any pod of
// a NotReady node as not ready, so that alone does not count. One that has been evicted has been replaced.
func DaemonStopped(pod *cluster.UnwellPod, n *cluster.Node) bool {
	return pod.Component == ComponentDaemon && pod.Node == n.Name && pod.State != "NotReady" && pod.State != "Evicted"
}
