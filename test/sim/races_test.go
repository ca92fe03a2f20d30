package sim_test

import (
	"context"
	"errors"
	"sync/atomic"
	"testing"
	"time"

	. "github.com/onsi/gomega"
	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/client/interceptor"

	"mcremediation.io/operator/test/sim"
)

// A daemon knows only what the API server has stored.
func TestDaemonDoesNotSeeARefusedRetarget(t *testing.T) {
	g, ctx, env := NewWithT(t), t.Context(), *servers.Borrow(t)
	var refusing atomic.Bool
	var refusals atomic.Int32
	env.Client = interceptor.NewClient(env.Client, interceptor.Funcs{
		Patch: func(ctx context.Context, c client.WithWatch, object client.Object, patch client.Patch, options ...client.PatchOption) error {
			owner := new(client.PatchOptions).ApplyOptions(options).FieldManager
			if _, isNode := object.(*corev1.Node); isNode && owner == "machine-config-controller" && refusing.Load() {
				refusals.Add(1)
				return apierrors.NewConflict(corev1.Resource("nodes"), object.GetName(), errors.New("injected"))
			}
			return c.Patch(ctx, object, patch, options...)
		},
	})
	cluster, err := sim.Start(ctx, &env, sim.Options{Profile: sim.OpenShift410, Dir: t.TempDir(), Retry: 10 * time.Millisecond})
	g.Expect(err).NotTo(HaveOccurred())
	t.Cleanup(func() { g.Expect(cluster.Stop()).To(Succeed()) })
	g.SetDefaultEventuallyTimeout(2 * time.Minute)
	g.Expect(cluster.AddPool(ctx, sim.Pool{Name: "worker", Nodes: 1})).To(Succeed())
	state := func() (string, error) {
		var node corev1.Node
		err := env.Client.Get(ctx, client.ObjectKey{Name: "worker-0"}, &node)
		return node.Annotations[sim.State], err
	}
	bad := sim.Directory("50-directory", "worker")
	g.Expect(env.Client.Create(ctx, bad)).To(Succeed())
	g.Eventually(state).Should(Equal(sim.Unreconcilable))

	refusing.Store(true)
	g.Expect(env.Client.Delete(ctx, bad)).To(Succeed())
	g.Eventually(refusals.Load).Should(BeNumerically(">", 20))
	g.Expect(state()).To(Equal(sim.Unreconcilable))
	refusing.Store(false)
	g.Eventually(state).Should(Equal(sim.Done))
}
