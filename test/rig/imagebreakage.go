package rig

import (
	"github.com/onsi/gomega"
	mcfgv1 "github.com/openshift/api/machineconfiguration/v1"
	"k8s.io/apimachinery/pkg/api/meta"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"mcremediation.io/operator/test/sim"
)

// These breakages are for a pool that was made with ImageMode.

// PoolImage returns the image that the pool's MachineOSConfig has as its current one.
func (r *Rig) PoolImage(pool string) string {
	return string(Get[mcfgv1.MachineOSConfig](r, pool).Status.CurrentImagePullSpec)
}

// FailBuild applies a config with a kernel argument, and waits until its build has failed. So do later builds, until another outcome is set.
func (r *Rig) FailBuild(pool, argument string) {
	r.T.Helper()
	r.Sim.SetBuildOutcome(sim.BuildsFail)
	config := sim.KernelArguments("50-"+argument+"-"+pool, pool, argument)
	r.Create(config)
	r.AwaitRendered(pool, config.Name, true)
	r.Eventually(func() (bool, error) {
		build := &mcfgv1.MachineOSBuild{}
		err := r.Client.Get(r.T.Context(), client.ObjectKey{Name: Get[mcfgv1.MachineOSConfig](r, pool).Annotations[sim.CurrentBuild]}, build)
		return build.Spec.MachineConfig.Name == r.Pool(pool).Spec.Configuration.Name &&
			meta.IsStatusConditionTrue(build.Status.Conditions, string(mcfgv1.MachineOSBuildFailed)), err
	}).Should(gomega.BeTrue(), "the build of %s has failed", pool)
}

// BadImage leaves the pool in the deadlock: its first node has booted an image that lacks its config's extension.
func (r *Rig) BadImage(pool string) {
	r.T.Helper()
	r.Sim.SetBuildOutcome(sim.BuildsOmitExtensions)
	r.Create(sim.Extensions("50-usbguard-"+pool, pool, "usbguard"))
	r.AwaitFailed(pool+"-0", "missing from the RPM database")
	r.Must(r.Sim.Settle(r.T.Context()))
	r.Sim.SetBuildOutcome(sim.BuildsSucceed)
}

// StaleImage leaves the pool's first node failed on a bad image, while the pool has a good one. It returns the good one.
// The second build must start before the node fails, so its drain is held up until then.
func (r *Rig) StaleImage(pool string) string {
	r.T.Helper()
	node := pool + "-0"
	r.Sim.ChangeFaults(node, func(f *sim.Faults) { f.CannotEvict = true })
	r.Sim.SetBuildOutcome(sim.BuildsOmitExtensions)
	r.Create(sim.Extensions("50-usbguard-"+pool, pool, "usbguard"))
	r.Eventually(func() bool { return r.Node(node).Spec.Unschedulable }).Should(gomega.BeTrue(), "%s is being drained", node)

	r.Sim.SetBuildOutcome(sim.BuildsSucceed)
	r.Create(sim.KernelArguments("51-mended-"+pool, pool, "mended"))
	r.Eventually(r.PoolImage).WithArguments(pool).ShouldNot(gomega.Equal(r.Node(node).Annotations[sim.DesiredImage]))
	r.Sim.ChangeFaults(node, func(f *sim.Faults) { f.CannotEvict = false })
	r.AwaitFailed(node, "missing from the RPM database")
	return r.PoolImage(pool)
}
