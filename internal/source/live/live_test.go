package live_test

import (
	"context"
	"os"
	"sync"
	"testing"

	. "github.com/onsi/gomega"
	mcfgv1 "github.com/openshift/api/machineconfiguration/v1"
	corev1 "k8s.io/api/core/v1"
	rbacv1 "k8s.io/api/rbac/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/rest"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"mcremediation.io/operator/internal/cluster"
	"mcremediation.io/operator/internal/diagnosis"
	"mcremediation.io/operator/internal/source/live"
	"mcremediation.io/operator/test/load"
	"mcremediation.io/operator/test/testenv"
)

var servers = testenv.NewPool(1, testenv.Options{MachineAPI: true, WithoutOperatorCRDs: true})

func TestMain(m *testing.M) { os.Exit(testenv.Run(m, servers)) }

// size has more than a page of nodes, and of configs.
var size = load.Size{Nodes: 105, Pools: 2, RendersPerPool: 3}

func TestReaderRefreshAndWatcherAgree(t *testing.T) {
	g, env := NewWithT(t), servers.Borrow(t)
	g.Expect(load.Fill(t.Context(), env.Client, size)).To(Succeed())
	reader, err := live.NewReader(env.Config)
	g.Expect(err).NotTo(HaveOccurred())
	before, err := reader.Snapshot(t.Context())
	g.Expect(err).NotTo(HaveOccurred())
	g.Expect([]int{len(before.Nodes), len(before.Configs)}).To(Equal([]int{105, 12}))
	g.Expect(before.Unread).To(BeEmpty())
	g.Expect(diagnosis.Diagnose(before).Findings).To(BeEmpty())

	watcher := live.NewWatcher(reader, func() {})
	ctx, stop := context.WithCancel(t.Context())
	var running sync.WaitGroup
	running.Go(func() { _ = watcher.Start(ctx) }) // it ends without an error
	defer running.Wait()
	defer stop()
	g.Expect(watcher.WaitForSync(ctx)).To(Succeed())

	node := func(i int) *corev1.Node { return &corev1.Node{ObjectMeta: metav1.ObjectMeta{Name: load.NodeName(i)}} }
	g.Expect(env.Client.Delete(ctx, node(7))).To(Succeed())
	g.Expect(env.Client.Patch(ctx, node(8), client.RawPatch("application/merge-patch+json", []byte(`{"spec":{"unschedulable":true}}`)))).To(Succeed())
	g.Expect(env.Client.Create(ctx, &mcfgv1.MachineConfig{ObjectMeta: metav1.ObjectMeta{Name: "99-new"}})).To(Succeed())
	timeless := func(s *cluster.Snapshot, err error) (*cluster.Snapshot, error) {
		if err == nil {
			s.Now = before.Now
		}
		return s, err
	}
	after, err := timeless(reader.Snapshot(ctx))
	g.Expect(after.Nodes[load.NodeName(8)].Cordoned, err).To(BeTrue())
	g.Expect(timeless(reader.Refresh(ctx, before))).To(Equal(after))
	g.Eventually(func() (*cluster.Snapshot, error) { return timeless(watcher.Snapshot(ctx)) }, "1m", "200ms").Should(Equal(after))
}

// A cluster-reader may not read MachineConfigs, and must not be told that they have all been deleted.
func TestForbiddenConfigsAreUnknown(t *testing.T) {
	g, env := NewWithT(t), servers.Borrow(t)
	g.Expect(load.Fill(t.Context(), env.Client, load.Size{Nodes: 4, Pools: 2, RendersPerPool: 1})).To(Succeed())
	name := metav1.ObjectMeta{Name: "reader"}
	g.Expect(env.Client.Create(t.Context(), &rbacv1.ClusterRole{ObjectMeta: name, Rules: []rbacv1.PolicyRule{
		{APIGroups: []string{"", mcfgv1.GroupName}, Resources: []string{"nodes", "machineconfigpools"}, Verbs: []string{"list"}},
	}})).To(Succeed())
	g.Expect(env.Client.Create(t.Context(), &rbacv1.ClusterRoleBinding{
		ObjectMeta: name, RoleRef: rbacv1.RoleRef{Kind: "ClusterRole", Name: name.Name}, Subjects: []rbacv1.Subject{{Kind: "User", Name: name.Name}},
	})).To(Succeed())
	config := rest.CopyConfig(env.Config)
	config.Impersonate.UserName = name.Name
	reader, err := live.NewReader(config)
	g.Expect(err).NotTo(HaveOccurred())
	var s *cluster.Snapshot
	g.Eventually(func() (err error) { s, err = reader.Snapshot(t.Context()); return err }, "1m").Should(Succeed())
	g.Expect(s.Unread).To(HaveKeyWithValue(cluster.PartConfigs, cluster.GapForbidden))
	g.Expect(diagnosis.Diagnose(s).Findings).To(BeEmpty())
	for _, part := range []cluster.Part{
		cluster.PartOperator, cluster.PartOperatorPods, cluster.PartGenerators, cluster.PartNodeReports, cluster.PartImageBuilds,
	} {
		g.Expect(s.Unread).To(HaveKeyWithValue(part, cluster.GapForbidden))
	}
}

func TestOldRendersAreSkippedOnlyAtRest(t *testing.T) {
	g, env := NewWithT(t), servers.Borrow(t)
	small := load.Size{Nodes: 5, Pools: 2, RendersPerPool: 3}
	g.Expect(load.Fill(t.Context(), env.Client, small)).To(Succeed())
	reader, err := live.NewReader(env.Config)
	g.Expect(err).NotTo(HaveOccurred())
	reader.SkipsOldRenders = true
	s, err := reader.Snapshot(t.Context())
	g.Expect(s, err).To(And(HaveField("Live", true), HaveField("Configs", And(HaveLen(8), HaveKey(small.Target("worker"))))))
	g.Expect(diagnosis.Diagnose(s)).To(And(HaveField("Findings", BeEmpty()), HaveField("Unjudged", BeEmpty())))

	g.Expect(env.Client.Delete(t.Context(), &mcfgv1.MachineConfig{ObjectMeta: metav1.ObjectMeta{Name: small.Target("worker")}})).To(Succeed())
	g.Expect(reader.Snapshot(t.Context())).To(HaveField("Configs", HaveLen(11)))
}
