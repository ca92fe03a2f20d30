package controllers

import (
	"testing"

	. "github.com/onsi/gomega"
	"k8s.io/client-go/tools/events"

	"mcremediation.io/operator/api/v1alpha1"
	"mcremediation.io/operator/internal/operator/metrics"
)

func TestNewFindingIsAnnouncedWithItsSummaryOnce(t *testing.T) {
	for message, note := range map[string]string{
		"It is on the mend.": "Normal Pending Recovering: It is on the mend.",
		"Wait for it.":       "Normal Pending Recovering: It is on the mend. Wait for it.",
	} {
		recorder := events.NewFakeRecorder(1)
		r := &Reconciler{Metrics: metrics.New(), events: recorder}
		r.announce(&v1alpha1.MCRepair{}, &v1alpha1.MCRepair{Status: v1alpha1.MCRepairStatus{
			Phase: v1alpha1.PhasePending, Message: message, Finding: v1alpha1.Finding{Cause: v1alpha1.CauseRecovering, Summary: "It is on the mend."},
		}})
		NewWithT(t).Expect(recorder.Events).To(Receive(Equal(note)))
	}
}
