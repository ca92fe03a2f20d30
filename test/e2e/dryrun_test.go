package e2e_test

import (
	"testing"

	. "github.com/onsi/gomega"

	"mcremediation.io/operator/internal/pick"
	"mcremediation.io/operator/test/sim"
	"mcremediation.io/operator/test/testenv"
)

func TestDiagnoseTriesAFailedDrainsEvictionAsADryRun(t *testing.T) {
	r := start(t, v420, workers(1))
	r.Create(sim.Budget("default", "db", 1))
	r.Must(r.Sim.RunWorkload(t.Context(), "default", "db", "worker-0"))
	r.Create(sim.File("50-motd", "worker", "/etc/motd", "hello"))
	r.Eventually(func() bool { return r.Node("worker-0").Spec.Unschedulable }).Should(BeTrue())
	r.Sim.TimeOutDrain("worker-0")
	r.AwaitFailed("worker-0", "failed to drain node")

	diagnose := r.StartCLI("", "diagnose", "-o", "json")
	r.Expect(diagnose.Wait()).To(Equal(1))
	r.Expect(diagnose.Stdout.String()).To(ContainSubstring("dry run of the eviction of Pod/default/db-0"))
	r.Eventually(func() ([]testenv.Write, error) {
		writes, err := r.Writes()
		return pick.Where(writes, func(w testenv.Write) bool { return w.User == diagnose.User }), err
	}).Should(HaveExactElements(And(HaveField("Subresource", "eviction"), HaveField("DryRun", true))))
}
