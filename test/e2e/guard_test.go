package e2e_test

import (
	"context"
	"net"
	"syscall"
	"testing"

	. "github.com/onsi/gomega"
	"github.com/onsi/gomega/types"
	mcfgv1 "github.com/openshift/api/machineconfiguration/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/rest"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"mcremediation.io/operator/api/v1alpha1"
	"mcremediation.io/operator/test/manager"
	"mcremediation.io/operator/test/rig"
	"mcremediation.io/operator/test/sim"
	"mcremediation.io/operator/test/testenv"
)

// guarded is a cluster whose guard is served by the replica that does not lead.
type guarded struct {
	*rig.Rig
	ctx     context.Context
	user    *manager.WarnedClient
	standby *manager.Process
	policy  *v1alpha1.MCRemediation
}

func startGuarded(t *testing.T, profile sim.Profile, pools ...sim.Pool) *guarded {
	r := start(t, profile, pools...)
	g := &guarded{Rig: r, ctx: t.Context(), policy: r.Policy()}
	r.StartOperator(rig.Operator{LeaderElect: true})
	r.Eventually(r.Metric).WithArguments("mcremediation_diagnoses_total").Should(BeNumerically(">", 0))
	guard, err := manager.NewGuard(t.TempDir())
	r.Must(err)
	g.standby, err = manager.Start(g.ctx, r.Env, t.TempDir(), append(guard.Flags(), "--leader-elect")...)
	r.Must(err)
	t.Cleanup(func() { r.Must(g.standby.Stop()) })
	_, err = net.Dial("tcp", guard.Address)
	r.Expect(err).To(MatchError(syscall.ECONNREFUSED), "nothing listens until the guard is installed")
	r.Must(guard.Install(g.ctx, r.Env))
	g.user = g.as(r.Config)
	return g
}

func (g *guarded) as(config *rest.Config) *manager.WarnedClient {
	c, err := manager.NewWarnedClient(config, g.Env)
	g.Must(err)
	return c
}

// account may do anything.
func (g *guarded) account(namespace, name string) *manager.WarnedClient {
	config := rest.CopyConfig(g.Config)
	config.Impersonate = rest.ImpersonationConfig{UserName: testenv.ServiceAccountUser(namespace, name), Groups: []string{"system:masters"}}
	return g.as(config)
}

// try returns what oc apply --dry-run=server would print.
func (g *guarded) try(object client.Object) ([]string, error) {
	err := g.user.Create(g.ctx, object.DeepCopyObject().(client.Object), client.DryRunAll)
	return g.user.Warnings(), err
}

func (g *guarded) refusal(object client.Object) error {
	_, err := g.try(object)
	return err
}

func (g *guarded) setMode(mode v1alpha1.ChangeGuard) {
	g.Edit(g.policy, func() { g.policy.Spec.ChangeGuard = mode })
}

func refuse(cause v1alpha1.Cause) types.GomegaMatcher {
	return MatchError(And(ContainSubstring("denied the request: "+string(cause)), ContainSubstring(v1alpha1.AllowChangeAnnotation+"=true")))
}

var allowed = map[string]string{v1alpha1.AllowChangeAnnotation: "true"}

func TestGuardWarnsDeniesAndIsOverridden(t *testing.T) {
	g := startGuarded(t, v410, withFIPS(masters), workers(3))
	clash, realtime := sim.Dropin("10-crio-default-env", "worker", "#foo"), sim.Realtime("50-realtime-kernel", "master")
	key := sim.Config("50-key", "worker", `"passwd":{"users":[{"name":"core","sshAuthorizedKeys":["ssh-ed25519 AAAA"]}]}`)

	g.Expect(g.policy.Spec.ChangeGuard).To(Equal(v1alpha1.ChangeGuardWarn))
	g.Expect(g.try(sim.File("50-motd", "worker", "/etc/motd", "hello"))).To(ConsistOf(ContainSubstring("reboots 3 nodes of worker. The file /etc/motd is added")))
	g.Expect(g.try(key)).To(ConsistOf(ContainSubstring("updates 3 nodes of worker in place")))
	g.Expect(g.try(clash)).To(ConsistOf(And(HavePrefix("PathConflict in pool worker"), ContainSubstring(sim.CrioDropin))))

	g.setMode(v1alpha1.ChangeGuardDeny)
	g.Eventually(g.refusal).WithArguments(clash).Should(refuse(v1alpha1.CausePathConflict))
	g.Expect(g.user.Create(g.ctx, realtime)).To(refuse(v1alpha1.CauseFIPSDropped))
	g.Expect(g.user.Delete(g.ctx, rig.Get[mcfgv1.MachineConfig](g.Rig, "99-master-fips"))).To(refuse(v1alpha1.CauseFIPSDropped))
	render := rig.Get[mcfgv1.MachineConfig](g.Rig, g.Pool("worker").Spec.Configuration.Name)
	g.Expect(g.user.Delete(g.ctx, render)).To(refuse(v1alpha1.CauseRenderedConfigMissing))
	pool := g.Pool("worker")
	mistyped := pool.DeepCopy()
	mistyped.Spec.MachineConfigSelector = &metav1.LabelSelector{MatchLabels: map[string]string{"machineconfiguration.openshift.io/role": "wroker"}}
	g.Expect(g.user.Patch(g.ctx, mistyped, client.MergeFrom(pool))).To(refuse(v1alpha1.CauseInvalidConfig))
	g.Expect(g.try(sim.File("50-motd", "infra", "/etc/motd", "hello"))).To(ConsistOf(ContainSubstring("No pool selects")), "its pool may come next")

	// The cluster's own operators and our repairs pass in silence. A GitOps tool is a user.
	for _, passes := range []*manager.WarnedClient{g.account("openshift-machine-config-operator", "machine-config-controller"), g.account(manager.Namespace, manager.Account)} {
		g.Must(passes.Create(g.ctx, clash.DeepCopy(), client.DryRunAll))
		g.Expect(passes.Warnings()).To(BeEmpty())
	}
	g.Must(g.user.Create(g.ctx, clash.DeepCopy(), client.DryRunAll, client.FieldOwner("mcremediation-cli")))
	g.Expect(g.account("openshift-gitops", "argocd").Create(g.ctx, clash.DeepCopy())).To(refuse(v1alpha1.CausePathConflict))

	g.Edit(render, func() { render.Annotations[v1alpha1.AllowChangeAnnotation] = "true" })
	g.Must(g.user.Delete(g.ctx, render, client.DryRunAll))
	g.Expect(g.user.Warnings()).To(ConsistOf(ContainSubstring("is in use by worker-0")))
	clash.Annotations = allowed
	g.Expect(g.try(clash)).To(ConsistOf(HavePrefix("PathConflict")))

	// What makes a change sound may be a moment old.
	g.Must(g.user.Create(g.ctx, sim.FIPS("01-fips-master", "master")))
	g.Must(g.user.Create(g.ctx, realtime, client.DryRunAll))

	g.setMode(v1alpha1.ChangeGuardOff)
	g.Eventually(g.try).WithArguments(sim.FIPS("50-fips", "worker")).Should(BeEmpty())
}

func TestGuardLetsAPoolBeMendedAndFailsOpen(t *testing.T) {
	g := startGuarded(t, v420, workers(1))
	g.Edit(g.policy, func() { g.policy.Spec.Mode = v1alpha1.ModeObserve })
	bad, fips := sim.Directory("50-dir", "worker"), sim.FIPS("50-fips", "worker")
	g.Create(bad)
	g.setMode(v1alpha1.ChangeGuardDeny)
	g.Eventually(g.refusal).WithArguments(fips).Should(refuse(v1alpha1.CauseFIPSAdded))

	g.Expect(g.refusal(sim.File("50-motd", "worker", "/etc/motd", "hello"))).To(Succeed())
	bad.Spec.KernelArguments = []string{"quiet"}
	g.Must(g.user.Update(g.ctx, bad))
	g.Expect(g.user.Warnings()).To(ConsistOf(HavePrefix("UnsupportedChange")))
	g.Must(g.user.Delete(g.ctx, bad))

	// A manager that hangs costs the two seconds, and one that is gone nothing.
	g.Must(syscall.Kill(g.standby.PID(), syscall.SIGSTOP))
	warnings, err := g.try(fips)
	g.Must(syscall.Kill(g.standby.PID(), syscall.SIGCONT))
	g.Expect(warnings, err).To(BeEmpty())
	g.Must(g.standby.Stop())
	g.Expect(g.try(fips)).To(BeEmpty())
	g.Must(g.user.Delete(g.ctx, rig.Get[mcfgv1.MachineConfig](g.Rig, "00-worker"), client.DryRunAll))
}
