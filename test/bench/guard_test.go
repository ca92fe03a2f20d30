package bench_test

import (
	"fmt"
	"slices"
	"testing"
	"time"

	. "github.com/onsi/gomega"
	mcfgv1 "github.com/openshift/api/machineconfiguration/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"mcremediation.io/operator/api/v1alpha1"
	"mcremediation.io/operator/test/manager"
	"mcremediation.io/operator/test/sim"
)

// BenchmarkGuard times whole dry runs through the API server, of configs that reach every pool but the masters'.
func BenchmarkGuard(b *testing.B) {
	c, ctx := fill(b, 2000), b.Context()
	c.must(c.Client.Patch(ctx, &v1alpha1.MCRemediation{ObjectMeta: metav1.ObjectMeta{Name: "default"}}, client.RawPatch(types.MergePatchType, []byte(`{"spec":{"changeGuard":"Deny"}}`))))
	guard, err := manager.NewGuard(b.TempDir())
	c.must(err)
	c.manager, err = manager.Start(ctx, c.Env, b.TempDir(), guard.Flags()...)
	c.must(err)
	b.Cleanup(func() { c.must(c.manager.Stop()) })
	c.must(guard.Install(ctx, c.Env))
	user, err := manager.NewWarnedClient(c.Config, c.Env)
	c.must(err)

	measure := func(name string, config *mcfgv1.MachineConfig, expect func(error)) {
		const requests, limit = 500, 50 * time.Millisecond
		var took []time.Duration
		for range requests {
			began := time.Now()
			err := user.Create(ctx, config.DeepCopy(), client.DryRunAll)
			took = append(took, time.Since(began))
			expect(err)
		}
		slices.Sort(took)
		for _, percentile := range []int{50, 99} {
			b.ReportMetric(took[requests*percentile/100].Seconds()*1000, fmt.Sprintf("%s-p%d-ms", name, percentile))
		}
		c.Expect(took[requests*99/100]).To(BeNumerically("<=", limit), name)
	}
	measure("warning", sim.File("50-motd", "worker", "/etc/motd", "hello"), func(err error) {
		c.Expect(user.Warnings(), err).To(ContainElement(MatchRegexp(`reboots 22\d nodes of`)))
	})
	measure("refusal", sim.Directory("50-dir", "worker"), func(err error) { c.Expect(err).To(MatchError(ContainSubstring("UnsupportedChange"))) })
	b.ReportMetric(memory(c.WithT, c.manager.PID(), "VmHWM"), "peak-MiB")
	b.ReportMetric(0, "ns/op")
}
