package rig

import (
	"context"

	"github.com/onsi/gomega"
	authorizationv1 "k8s.io/api/authorization/v1"
	rbacv1 "k8s.io/api/rbac/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"mcremediation.io/operator/test/sim"
)

// GrantPodDeletion gives the operator its optional ClusterRole until the test ends. A server keeps RBAC from test to test.
func (r *Rig) GrantPodDeletion() {
	r.T.Helper()
	mayDelete := func() (bool, error) {
		review := &authorizationv1.SubjectAccessReview{Spec: authorizationv1.SubjectAccessReviewSpec{
			User: User, ResourceAttributes: &authorizationv1.ResourceAttributes{Verb: "delete", Resource: "pods", Namespace: metav1.NamespaceDefault},
		}}
		err := r.Client.Create(context.Background(), review)
		return review.Status.Allowed, err
	}
	r.Must(r.Apply(r.T.Context(), "config/delete-pods"))
	r.T.Cleanup(func() {
		r.Must(r.Client.Delete(context.Background(), &rbacv1.ClusterRoleBinding{ObjectMeta: metav1.ObjectMeta{Name: "mcremediation-pod-deleter"}}))
		r.Eventually(mayDelete).Should(gomega.BeFalse())
	})
	r.Eventually(mayDelete).Should(gomega.BeTrue())
}

// BlockDrain has the only replica of a StatefulSet, default/db-0, hold the drain of a pool's first node until its daemon gives up.
func (r *Rig) BlockDrain(pool string) {
	r.T.Helper()
	r.Create(sim.Budget(metav1.NamespaceDefault, "db", 1))
	r.Must(r.Sim.RunWorkload(r.T.Context(), metav1.NamespaceDefault, "db", pool+"-0"))
	r.TimeOutDrains(pool, pool+"-0")
}

// TimeOutDrains begins an update of a pool, and has the daemons of these nodes give up waiting for their drains.
func (r *Rig) TimeOutDrains(pool string, nodes ...string) {
	r.T.Helper()
	r.Create(sim.File("50-drain-"+pool, pool, "/etc/drained", "hello"))
	for _, node := range nodes {
		r.Eventually(func() bool { return r.Node(node).Spec.Unschedulable }).Should(gomega.BeTrue())
		r.Sim.TimeOutDrain(node)
		r.AwaitFailed(node, "failed to drain node")
	}
}
