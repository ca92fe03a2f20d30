package drain

import (
	"fmt"
	"slices"

	"mcremediation.io/operator/internal/cluster"
	"mcremediation.io/operator/internal/pick"
	"mcremediation.io/operator/internal/text"
)

// Outage says what the deletion of a pod costs its workload. It is part of a plan, so it does not change as time passes.
func Outage(s *cluster.Snapshot, pod *cluster.Pod) string {
	var back string
	if pod.ToleratesCordon {
		back = "The pod tolerates a cordon, so its replacement may come back to this node and hold the drain again."
	}
	return text.Sentences(lossOfService(Judge(pod, s.Budgets, s.Now)), replacement(pod), "What it keeps in emptyDir volumes is lost.", back)
}

func lossOfService(v Verdict) string {
	owner, b := workload(v.Pod), v.budget()
	switch {
	case v.Pod.NotReady && v.Pod.Owner.Kind == "ReplicaSet":
		return fmt.Sprintf("The pod is not Ready, so %s loses no replica that serves.", owner)
	case v.Pod.NotReady:
		return fmt.Sprintf("The pod is not Ready, but %s may be recovering data in it, and that would start again.", owner)
	case b == nil || b.CurrentHealthy == 0:
		return fmt.Sprintf("That may be a full outage of %s, until a replacement is Ready.", owner)
	case b.CurrentHealthy == 1:
		return fmt.Sprintf("That is a full outage of %s until a replacement is Ready, since the budget %s counts no other healthy pod.", owner, b.Key())
	}
	return fmt.Sprintf("That is an outage of one replica of %s until a replacement is Ready: the budget %s is left with %d of the %d healthy pods that it asks for. "+
		"If those all belong to other workloads, the outage is a full one.",
		owner, b.Key(), b.CurrentHealthy-1, max(b.DesiredHealthy, b.CurrentHealthy))
}

func replacement(pod *cluster.Pod) string {
	const room = "If no other node has room for the replacement, or its volume is on this one, it waits for this node's update."
	switch kind := pod.Owner.Kind; {
	case slices.Contains(scalable, kind):
		return room
	case kind == "Job":
		return "The Job loses the pod's work, and may count that as a failure."
	}
	return fmt.Sprintf("Whether the pod is replaced is up to %s. %s", pod.Owner, room)
}

// AfterDeleting says what the deletion of a pod does for the drain of its node.
func AfterDeleting(s *cluster.Snapshot, n *cluster.Node, pod *cluster.Pod) string {
	d := Examine(s, n)
	switch others := podNames(pick.Where(d.Held, func(v Verdict) bool { return v.Pod != pod })); {
	case others != "":
		return "The drain is also held by " + others + ", which this plan does not cover, and is free once no pod holds it."
	case d.Unseen != "":
		return "That frees the drain, unless another pod holds it too, which is not known since " + d.Unseen + "."
	}
	return "That frees the drain."
}
