package e2e_test

import (
	"fmt"
	"testing"

	. "github.com/onsi/gomega"
	eventsv1 "k8s.io/api/events/v1"

	"mcremediation.io/operator/api/v1alpha1"
	"mcremediation.io/operator/test/invariants"
)

func TestCredentialsInAnImageReachNoStatusEventOrLog(t *testing.T) {
	r := start(t, v420, workers(1))
	r.Must(r.Sim.BootImage("worker-0", "me:"+invariants.Secret+"@registry.example/other:1"))
	r.AwaitFailed("worker-0", invariants.Secret)
	r.StartOperator()
	r.Policy(func(s *spec) { s.Mode = v1alpha1.ModeObserve })

	r.Eventually(r.Repairs).Should(HaveExactElements(HaveField("Status.Finding.Summary", ContainSubstring("registry.example/other:1"))))
	var events eventsv1.EventList
	r.Eventually(func() ([]eventsv1.Event, error) { err := r.Client.List(t.Context(), &events); return events.Items, err }).
		Should(ContainElement(HaveField("Note", ContainSubstring("registry.example/other:1"))))
	r.Expect(fmt.Sprint(r.Repairs(), events.Items, r.Log(), r.Metrics())).NotTo(ContainSubstring(invariants.Secret))
}
