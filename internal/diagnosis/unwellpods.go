package diagnosis

import (
	"cmp"
	"fmt"
	"time"

	"mcremediation.io/operator/internal/cluster"
	"mcremediation.io/operator/internal/mco"
	"mcremediation.io/operator/internal/text"
)

// unwellController returns the controller's pod if that has not been Ready for so long, or for an unknown time.
func (v *view) unwellController(limit time.Duration) *cluster.UnwellPod {
	for _, pod := range v.UnwellPods {
		// One that is being deleted, or was evicted, has been replaced.
		if pod.Component == mco.ComponentController && !v.within(pod.Since, limit) && pod.State != "Terminating" && pod.State != "Evicted" {
			return pod
		}
	}
	return nil
}

// checkDaemon says what is wrong with a silent daemon's pod, if that is known.
func (v *view) checkDaemon(f *Finding, n *cluster.Node) *Finding {
	for _, pod := range v.UnwellPods {
		if pod.Component == mco.ComponentDaemon && pod.Node == n.Name {
			return f.citePod(pod).advise("Its daemon's pod is %s. %s", pod.State, podAdvice(pod))
		}
	}
	return f.advise("Check that its machine-config-daemon pod runs.").advise(daemonLogAdvice)
}

func describeUnwell(pod *cluster.UnwellPod) string {
	if pod.Node == "" {
		return fmt.Sprintf("The pod %s is %s.", pod.Name, pod.State)
	}
	return fmt.Sprintf("The pod %s on %s is %s.", pod.Name, pod.Node, pod.State)
}

func (f *Finding) citePod(pod *cluster.UnwellPod) *Finding {
	return f.cite("status of Pod/"+pod.Name, cmp.Or(pod.Message, pod.State))
}

func podAdvice(pod *cluster.UnwellPod) string {
	oc, name := "oc -n "+mco.Namespace, text.ShellQuote(pod.Name)
	switch pod.State {
	case "ImagePullBackOff", "ErrImagePull":
		return fmt.Sprintf("Its node cannot pull the image. Check the mirror, the pull secret and the node's network. The error is in: %s describe pod %s", oc, name)
	case "CrashLoopBackOff", "Error", "OOMKilled":
		return fmt.Sprintf("Its log, which can hold secrets, says why: %s logs %s -c %s --previous", oc, name, pod.Component)
	default:
		return fmt.Sprintf("Its events say why: %s describe pod %s", oc, name)
	}
}
