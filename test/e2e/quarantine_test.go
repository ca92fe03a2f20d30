package e2e_test

import (
	"testing"
	"time"

	. "github.com/onsi/gomega"
	mcfgv1 "github.com/openshift/api/machineconfiguration/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"mcremediation.io/operator/api/v1alpha1"
	"mcremediation.io/operator/internal/repair/lease"
	"mcremediation.io/operator/test/rig"
	"mcremediation.io/operator/test/sim"
)

func quarantineAutomatically(s *spec) { s.Actions.QuarantineConfig = v1alpha1.PermissionAutomatic }

func TestOwnedOrEditedConfigIsNotQuarantined(t *testing.T) {
	edited := sim.File("50-motd", "edited", "/etc/motd", "hello")
	pools := []sim.Pool{{Name: "edited", Nodes: 1, Configs: []*mcfgv1.MachineConfig{edited}}}
	for _, name := range []string{"operator", "argo", "acm"} {
		pools = append(pools, sim.Pool{Name: name, Nodes: 1})
	}
	r := start(t, v420, pools...)
	r.StartOperator()
	r.Policy(quarantineAutomatically)

	owned, tracked := sim.Directory("50-operator", "operator"), sim.Directory("50-argo", "argo")
	owned.OwnerReferences = []metav1.OwnerReference{{APIVersion: "performance.openshift.io/v2", Kind: "PerformanceProfile", Name: "low-latency", UID: "1"}}
	tracked.Annotations = map[string]string{"argocd.argoproj.io/tracking-id": "nodes:machineconfiguration.openshift.io/MachineConfig:/50-argo"}
	r.Create(owned, tracked)
	r.Must(r.Client.Create(t.Context(), sim.Directory("50-acm", "acm"), client.FieldOwner("config-policy-controller")))
	r.Edit(edited, func() { edited.Spec = sim.Directory("", "").Spec })

	for pool, why := range map[string]string{
		"operator": "PerformanceProfile low-latency", "argo": "Argo CD (application nodes)", "acm": "ACM", "edited": "last complete rollout",
	} {
		repair := r.AwaitRepair("pool-"+pool+"-1", human, v1alpha1.ReasonNoSafeAction)
		r.Expect(repair.Status.Message).To(ContainSubstring(why))
		r.Expect(repair.Status.Finding.Culprits).To(HaveLen(1))
	}
	r.Expect(r.Changes()).To(BeEmpty())
}

func TestRevertedQuarantineIsNotTriedAgain(t *testing.T) {
	r := start(t, v420, workers(1))
	r.StartOperator()
	r.Policy(quarantineAutomatically)
	bad := sim.Directory("50-extra-dir", "worker")
	r.Create(bad.DeepCopy())
	r.AwaitSuccess("pool-worker-1")
	changes := r.Changes()

	// As oc replace does, this wipes our annotation too.
	config := rig.Get[mcfgv1.MachineConfig](r, bad.Name)
	r.Edit(config, func() { config.Labels, config.Annotations = bad.Labels, nil })
	r.AwaitRepair("pool-worker-2", human, v1alpha1.ReasonReverted)
	r.Expect(r.Changes()).To(Equal(changes))
}

func TestUndoOfAQuarantine(t *testing.T) {
	t.Parallel()
	for _, target := range []string{"pool-worker-1", "machineconfig/50-extra-dir"} {
		t.Run(target, func(t *testing.T) {
			r := start(t, v420, workers(1))
			r.StartOperator()
			r.Policy(quarantineAutomatically)
			bad := sim.Directory("50-extra-dir", "worker")
			bad.Labels["team"] = "storage"
			r.Create(bad)
			r.AwaitSuccess("pool-worker-1")
			r.Expect(rig.Get[mcfgv1.MachineConfig](r, bad.Name).Labels).To(Equal(map[string]string{"team": "storage"}))
			stdout, _ := r.CLI(0, "", "status")
			r.Expect(stdout).To(ContainSubstring("oc mcr undo machineconfig/50-extra-dir"))

			r.CLI(2, "n\n", "undo", target)
			repairer := lease.Keeper{Client: r.Client, Holder: lease.CLIHolder + "-a"}
			r.Must(repairer.TakeTurn(t.Context(), time.Now()))
			_, stderr := r.CLI(2, "y\n", "undo", "machineconfig/"+bad.Name)
			r.Expect(stderr).To(ContainSubstring("somebody is running oc mcr repair"))
			r.Must(repairer.EndTurn(t.Context()))
			r.CLI(0, "y\n", "undo", target)
			r.AwaitRepair("pool-worker-2", human, v1alpha1.ReasonReverted)
			r.Eventually(func() map[string]string { return rig.Get[mcfgv1.MachineConfig](r, bad.Name).Annotations }).Should(BeEmpty())
			r.Expect(rig.Get[mcfgv1.MachineConfig](r, bad.Name).Labels).To(Equal(bad.Labels))
			r.Eventually(func() bool {
				return rig.Get[v1alpha1.MCRepair](r, "pool-worker-1").Status.UndoneAt != nil
			}).Should(Equal(target == "pool-worker-1"))
			r.CLI(2, "y\n", "undo", target)
		})
	}
}

func TestUndoWaitsOutAConflictAndCanBeAskedForAgain(t *testing.T) {
	const name, role = "pool-worker-1", "machineconfiguration.openshift.io/role"
	r := start(t, v420, workers(1))
	r.StartOperator()
	r.Policy(quarantineAutomatically)
	r.Create(sim.Directory("50-extra-dir", "worker"))
	r.AwaitSuccess(name)
	changes := r.Changes()
	config := rig.Get[mcfgv1.MachineConfig](r, "50-extra-dir")
	r.Edit(config, func() { config.Labels = map[string]string{role: "other"} })

	second := &v1alpha1.MCRemediation{ObjectMeta: metav1.ObjectMeta{Name: "second"}}
	r.Create(second)
	r.CLI(0, "", "undo", "--yes", name)
	awaitRepairCondition(r, name, v1alpha1.ConditionUndone, metav1.ConditionFalse, v1alpha1.ReasonPolicyConflict)
	r.Delete(second)
	awaitRepairCondition(r, name, v1alpha1.ConditionUndone, metav1.ConditionFalse, v1alpha1.ReasonUndoFailed)

	r.Edit(config, func() { config.Labels = nil })
	r.Poke()
	r.Expect(r.Changes()).To(Equal(changes), "a failed undo is not tried again by itself")
	r.CLI(0, "", "undo", "--yes", name)
	awaitRepairCondition(r, name, v1alpha1.ConditionUndone, metav1.ConditionTrue, v1alpha1.ReasonUndone)
	r.Expect(rig.Get[mcfgv1.MachineConfig](r, config.Name).Labels).To(HaveKeyWithValue(role, "worker"))
}
