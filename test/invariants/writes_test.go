package invariants

import (
	"testing"

	. "github.com/onsi/gomega"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

func TestWritesAreDeniedByDefault(t *testing.T) {
	const unknown = "no rule allows this write"
	other := &corev1.Namespace{ObjectMeta: metav1.ObjectMeta{Name: "other"}}
	startAgent := func(task string) event {
		return func(s *story) { s.write(manager, "create", "pods", agentPod(operatorNamespace, stuck, task, "1")) }
	}
	for name, c := range map[string]struct {
		write event
		rule  string
	}{
		"resource":        {func(s *story) { s.write(manager, "create", "configmaps", other) }, unknown},
		"the CLI's too":   {func(s *story) { s.write(command, "delete", "machines", other) }, unknown},
		"verb":            {func(s *story) { s.write(manager, "delete", "nodes", s.nodes[stuck]) }, unknown},
		"subresource":     {func(s *story) { s.write(manager, "create", "pods/eviction", s.guards[stuck]) }, unknown},
		"policy":          {func(s *story) { s.write(manager, "patch", "mcremediations", s.policy) }, unknown},
		"namespace":       {func(s *story) { s.write(manager, "create", "namespaces", other) }, "no rule allows this namespace"},
		"task":            {startAgent("wipe-disk"), "no rule allows this agent task"},
		"the CLI's task":  {startAgent(exportTask), "no rule allows this agent task"},
		"an inspection":   {startAgent(inspectTask), "no rule allows this agent task"},
		"another's pod":   {func(s *story) { s.write(manager, "delete", "pods", s.guards[stuck]) }, "only an agent's pod may be deleted"},
		"the CLI's Lease": {func(s *story) { s.write(manager, "create", "leases", s.lease(repairerLease, operatorHolder)) }, "no rule allows this Lease"},
		"another's Lease": {func(s *story) {
			s.write(admin, "create", "leases", s.lease(nodeLease+stuck, "node-maintenance"))
			s.force()
		}, "another party's Lease must be left alone"},
		"open repair": {func(s *story) { s.write(manager, "delete", "mcrepairs", s.repair) }, "only a finished repair may be deleted"},
		"own approval": {func(s *story) {
			s.repair.Spec.ApprovedPlan = s.repair.Status.PlanID
			s.write(manager, "patch", "mcrepairs", s.repair)
		}, "only a person may write a repair's spec"},
	} {
		t.Run(name, func(t *testing.T) { NewWithT(t).Expect(tell(c.write)).To(ContainElement(c.rule)) })
	}
}
