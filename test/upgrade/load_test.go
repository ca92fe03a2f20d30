package upgrade_test

import (
	"regexp"
	"strings"
	"time"

	. "github.com/onsi/gomega"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"mcremediation.io/operator/api/v1alpha1"
	"mcremediation.io/operator/test/machines"
	"mcremediation.io/operator/test/rig"
	"mcremediation.io/operator/test/sim"
)

// load stores a capture as if the released operator had written it in this cluster, and had stopped just now.
// The pool must have the fault that it had then.
func load(r *rig.Rig, name string) capture {
	r.T.Helper()
	c := translate(r, name)
	for path, contents := range c.Files {
		r.Must(r.Sim.Disk(firstNode(c.Pool)).Write(path, []byte(contents)))
	}
	for _, policy := range c.Policies {
		storePolicy(r, policy)
	}
	for _, repair := range c.Repairs {
		fillRepair(r, repair)
	}
	for _, lease := range c.Leases {
		r.Must(r.EnsureNamespace(r.T.Context(), lease.Namespace))
		r.Create(asNew(&lease))
	}
	for _, pod := range c.Pods {
		r.Create(asNew(&pod))
	}
	repeatChanges(r, c)
	r.Must(r.Sim.Settle(r.T.Context()))
	return c
}

// repeatChanges makes the released operator's changes to the cluster's own objects.
func repeatChanges(r *rig.Rig, c capture) {
	for _, stored := range c.Nodes {
		node := r.Node(stored.Name)
		r.Edit(node, func() { node.Annotations[sim.DesiredConfig] = stored.Annotations[sim.DesiredConfig] })
	}
	for _, config := range c.Configs {
		r.Create(asNew(&config))
	}
	for _, stored := range c.Pools {
		pool := r.Pool(stored.Name)
		r.Edit(pool, func() { pool.Annotations = stored.Annotations })
	}
	for _, set := range c.MachineSets {
		r.Must(r.Sim.InstallControlPlane(r.T.Context(), asNew(&set), machines.AWSMasters(machines.Resize), machines.Larger))
	}
}

// translate replaces the values that cannot be the same twice. It creates the repairs, empty, to learn their UIDs.
func translate(r *rig.Rig, name string) capture {
	stored := readCapture(r.T, name)
	renames := simulatedRenames(r, stored)
	for _, repair := range stored.Repairs {
		created := createEmpty(r, repair)
		renames = append(renames, string(repair.UID), string(created.UID), releasedStepPrefix(repair.UID), releasedStepPrefix(created.UID))
	}
	// A plan's ID depends on all of the above.
	for i, renamed := range readCapture(r.T, name, strings.NewReplacer(renames...).Replace).Repairs {
		if id := stored.Repairs[i].Status.PlanID; id != "" {
			r.Expect(releasedPlanID(r, &stored.Repairs[i])).To(Equal(id), "the test derives IDs as the released code did")
			renames = append(renames, id, releasedPlanID(r, &renamed))
		}
	}
	age := time.Since(stored.CapturedAt)
	return readCapture(r.T, name, strings.NewReplacer(renames...).Replace, postpone(timestamp, "2006-01-02T15:04:05", age), postpone(timeOfDay, `"15:04"`, age))
}

// simulatedRenames pairs each value that the simulation made up then with the one that it has made up now.
func simulatedRenames(r *rig.Rig, c capture) []string {
	then, node := c.Simulated, r.Node(firstNode(c.Pool))
	return []string{
		then.NodeUID, string(node.UID),
		then.BootID, node.Status.NodeInfo.BootID,
		then.CurrentConfig, node.Annotations[sim.CurrentConfig],
		then.DesiredConfig, node.Annotations[sim.DesiredConfig],
		then.Target, r.Pool(c.Pool).Spec.Configuration.Name,
	}
}

var (
	timestamp = regexp.MustCompile(`\d{4}-\d\d-\d\dT\d\d:\d\d:\d\d`)
	// timeOfDay is the start or end of a maintenance window.
	timeOfDay = regexp.MustCompile(`"\d\d:\d\d"`)
)

func postpone(times *regexp.Regexp, layout string, by time.Duration) func(string) string {
	return func(text string) string {
		return times.ReplaceAllStringFunc(text, func(match string) string {
			at, _ := time.Parse(layout, match) // the pattern matches only the layout
			return at.Add(by).Format(layout)
		})
	}
}

func asNew[T client.Object](object T) T {
	object.SetUID("")
	object.SetResourceVersion("")
	return object
}

func storePolicy(r *rig.Rig, stored v1alpha1.MCRemediation) *v1alpha1.MCRemediation {
	policy := asNew(stored.DeepCopy())
	r.Create(policy)
	policy.Status = *stored.Status.DeepCopy()
	r.Must(r.Client.Status().Update(r.T.Context(), policy))
	return policy
}

func createEmpty(r *rig.Rig, stored v1alpha1.MCRepair) *v1alpha1.MCRepair {
	repair := &v1alpha1.MCRepair{ObjectMeta: metav1.ObjectMeta{Name: stored.Name, Labels: stored.Labels}}
	r.Create(repair)
	return repair
}

// fillRepair writes the status before the spec, as a person answers a plan that is there.
func fillRepair(r *rig.Rig, stored v1alpha1.MCRepair) *v1alpha1.MCRepair {
	repair := rig.Get[v1alpha1.MCRepair](r, stored.Name)
	repair.Status = *stored.Status.DeepCopy()
	r.Must(r.Client.Status().Update(r.T.Context(), repair))
	r.Edit(repair, func() { repair.Spec = stored.Spec })
	return repair
}
