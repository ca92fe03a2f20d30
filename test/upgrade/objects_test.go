package upgrade_test

import (
	"testing"

	. "github.com/onsi/gomega"
	"github.com/onsi/gomega/gcustom"
	"github.com/onsi/gomega/types"
	machinev1 "github.com/openshift/api/machine/v1"
	mcfgv1 "github.com/openshift/api/machineconfiguration/v1"
	"k8s.io/apimachinery/pkg/api/equality"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"mcremediation.io/operator/api/v1alpha1"
	"mcremediation.io/operator/test/machines"
	"mcremediation.io/operator/test/rig"
	"mcremediation.io/operator/test/sim"
)

// keep matches a value that has all that was stored. It may have gained fields.
func keep[T any](stored T) types.GomegaMatcher {
	return gcustom.MakeMatcher(func(present T) (bool, error) {
		return equality.Semantic.DeepDerivative(stored, present), nil
	}).WithTemplate("Expected\n{{.FormattedActual}}\n{{.To}} keep all of\n{{format .Data 1}}", stored)
}

func TestEveryObjectOpensWhole(t *testing.T) {
	r, _ := upgrading(t)
	for _, name := range captureNames(t) {
		c := readCapture(t, name)
		r.Expect(c.Policies).NotTo(BeEmpty(), name)
		for _, stored := range c.Policies {
			policy := storePolicy(r, stored)
			r.Expect(rig.Get[v1alpha1.MCRemediation](r, stored.Name)).To(And(HaveField("Spec", keep(stored.Spec)), HaveField("Status", keep(stored.Status))), name)
			r.Delete(policy)
		}
		for _, stored := range c.Repairs {
			createEmpty(r, stored)
			repair := fillRepair(r, stored)
			r.Expect(rig.Get[v1alpha1.MCRepair](r, stored.Name)).To(And(HaveField("Spec", keep(stored.Spec)), HaveField("Status", keep(stored.Status))), name)
			r.Delete(repair)
		}
	}
}

func TestHistoryIsKeptAndStillCounts(t *testing.T) {
	r, captures := upgrading(t, "restored", "forced", "resolved", "failed", "undone", "fips")
	finishUpgrade(r)
	r.AwaitRepair("node-failed-0-3", v1alpha1.PhaseNeedsHuman, v1alpha1.ReasonAttemptsExhausted)
	r.AwaitRepair("pool-undone-2", v1alpha1.PhaseNeedsHuman, v1alpha1.ReasonReverted)
	r.AwaitCondition("fips", v1alpha1.ConditionFIPSProtected, v1alpha1.ConditionReasonAsExpected)
	for _, c := range captures {
		for _, stored := range c.Repairs {
			if stored.Status.Phase.Finished() {
				status := rig.Get[v1alpha1.MCRepair](r, stored.Name).Status
				status.ObservedGeneration = 0 // it is gained too, but keep cannot tell an unset number from 0
				r.Expect(status).To(keep(stored.Status))
			}
		}
	}
	r.Expect(r.Changes()).To(BeEmpty())
}

func TestQuarantineCanBeUndone(t *testing.T) {
	r, _ := upgrading(t, "quarantined", "undo-failed")
	finishUpgrade(r)
	r.Expect(r.Changes()).To(BeEmpty())

	r.CLI(0, "y\n", "undo", "pool-quarantined-1")
	r.AwaitRepair("pool-quarantined-1", v1alpha1.PhaseSucceeded, v1alpha1.ReasonUndone)
	expectReleased(r, "quarantined")

	// The label that the undo would have overwritten goes.
	config := rig.Get[mcfgv1.MachineConfig](r, "50-undo-failed-dir")
	r.Edit(config, func() { config.Labels = map[string]string{"team": "storage"} })
	r.CLI(0, "y\n", "undo", "machineconfig/"+config.Name)
	expectReleased(r, "undo-failed")
}

func expectReleased(r *rig.Rig, pool string) {
	r.T.Helper()
	original := sim.Directory("50-"+pool+"-dir", pool)
	original.Labels["team"] = "storage"
	r.Expect(rig.Get[mcfgv1.MachineConfig](r, original.Name)).To(And(HaveField("Labels", original.Labels), HaveField("Annotations", BeEmpty())))
}

func TestHoldAndSyncCanBeUndone(t *testing.T) {
	for _, name := range []string{"held", "synced"} {
		t.Run(name, func(t *testing.T) {
			r, _ := upgrading(t, name)
			finishUpgrade(r)
			r.Expect(r.Changes()).To(BeEmpty())

			r.CLI(0, "y\n", "undo", "control-plane-1")
			r.AwaitRepair("control-plane-1", v1alpha1.PhaseSucceeded, v1alpha1.ReasonUndone)
			original, set := machines.AWSSet(), &machinev1.ControlPlaneMachineSet{}
			r.Must(r.Client.Get(t.Context(), client.ObjectKeyFromObject(original), set))
			r.Expect(set.Spec.Strategy.Type).To(Equal(machinev1.RollingUpdate))
			r.Expect(providerSpec(set)).To(MatchJSON(providerSpec(original)))
		})
	}
}

func providerSpec(set *machinev1.ControlPlaneMachineSet) []byte {
	return set.Spec.Template.OpenShiftMachineV1Beta1Machine.Spec.ProviderSpec.Value.Raw
}
