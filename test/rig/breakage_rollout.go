package rig

import (
	"time"

	"github.com/onsi/gomega"
	mcfgv1 "github.com/openshift/api/machineconfiguration/v1"
	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"mcremediation.io/operator/test/sim"
)

// MissingExtension applies a config with an extension whose package no node of the pool can find.
func (r *Rig) MissingExtension(pool string) *mcfgv1.MachineConfig {
	r.T.Helper()
	var nodes corev1.NodeList
	r.Must(r.Client.List(r.T.Context(), &nodes, client.HasLabels{sim.NodeRole + pool}))
	for _, node := range nodes.Items {
		r.Sim.ChangeFaults(node.Name, func(f *sim.Faults) { f.MissingPackage = "usbguard" })
	}
	bad := sim.Extensions("80-"+pool+"-extension", pool, "usbguard")
	r.Create(bad)
	r.AwaitFailed(pool+"-0", "Packages not found")
	return bad
}

// BreakNetwork applies a config that the pool's first node completes, and that has left it NotReady for an hour.
func (r *Rig) BreakNetwork(pool string) *mcfgv1.MachineConfig {
	r.T.Helper()
	const path = "/etc/sysctl.d/no-network.conf"
	name, bad := pool+"-0", sim.File("80-"+pool+"-network", pool, path, "1")
	r.Sim.ChangeFaults(name, func(f *sim.Faults) { f.NotReadyWith = path })
	r.Create(bad)
	r.AwaitRendered(pool, bad.Name, true)
	r.Eventually(func() map[string]string { return r.Node(name).Annotations }).
		Should(gomega.And(gomega.HaveKeyWithValue(sim.CurrentConfig, r.Pool(pool).Spec.Configuration.Name), gomega.HaveKeyWithValue(sim.State, sim.Done)))
	r.Eventually(func() bool { return r.AgeNotReady(name) }).Should(gomega.BeTrue())
	return bad
}

// AgeNotReady dates back to an hour ago the condition of a node whose kubelet says that it is not ready. It reports whether that is so now.
func (r *Rig) AgeNotReady(name string) bool {
	r.T.Helper()
	node := &corev1.Node{}
	r.Must(client.IgnoreNotFound(r.Client.Get(r.T.Context(), client.ObjectKey{Name: name}, node)))
	for i, c := range node.Status.Conditions {
		if c.Type != corev1.NodeReady || c.Status != corev1.ConditionFalse {
			continue
		}
		if time.Since(c.LastTransitionTime.Time) >= time.Hour {
			return true
		}
		node.Status.Conditions[i].LastTransitionTime = metav1.NewTime(time.Now().Add(-time.Hour))
		err := r.Client.Status().Update(r.T.Context(), node)
		if !apierrors.IsConflict(err) {
			r.Must(client.IgnoreNotFound(err))
		}
		return err == nil
	}
	return false
}
