package faults_test

import (
	"fmt"
	"net/http"
	"strings"
	"testing"

	. "github.com/onsi/gomega"
	"k8s.io/apimachinery/pkg/util/intstr"
	"k8s.io/client-go/transport"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"mcremediation.io/operator/api/v1alpha1"
	"mcremediation.io/operator/test/rig"
	"mcremediation.io/operator/test/sim"
)

// lieAboutPools replaces a text in all that the operator reads of the pools.
func lieAboutPools(truth, lie string) transport.WrapperFunc {
	return func(next http.RoundTripper) http.RoundTripper {
		return rig.RoundTripper(func(request *http.Request) (*http.Response, error) {
			response, err := next.RoundTrip(request)
			if err == nil && strings.Contains(request.URL.Path, "machineconfigpools") {
				response.Body = rig.RewriteLines(response.Body, strings.NewReplacer(truth, lie).Replace)
			}
			return response, err
		})
	}
}

// Every write of an operator that never hears of the pause is in order. Only the reboot shows what is wrong.
func TestCheckerCatchesAForcefileThatStays(t *testing.T) {
	t.Parallel()
	s := &schedule{pools: []sim.Pool{{Name: "worker", Nodes: 1}}, injector: &injector{}}
	s.Rig = rig.New(t, servers.Borrow(t), sim.Options{Profile: sim.OpenShift420}, s.pools...)
	s.Unchecked, s.injector.outage = true, never
	s.WrongImage(s.lead())
	s.slowToForce(true, s.lead())
	s.StartOperator(rig.Operator{Wrap: lieAboutPools(`"paused":true`, `"paused":null`)})
	s.Policy(rig.Automatic)
	s.await("a forcefile", s.forcefileWaits)
	s.strike(poolPaused)
	s.letOperatorLook(s.forcefileGone)
	s.Expect(s.Violations()).To(BeEmpty())
	s.wakeDaemon()
	s.Eventually(s.Violations).Should(ConsistOf(HavePrefix("a paused pool needs an approval: worker-0 began its update")))
}

// An operator that is told of a larger budget than the pool has breaks the real one, and the checker must see that.
func TestCheckerCatchesABrokenBudget(t *testing.T) {
	t.Parallel()
	r := rig.New(t, servers.Borrow(t), sim.Options{Profile: sim.OpenShift420}, sim.Pool{Name: "worker", Nodes: 3, MaxUnavailable: 1})
	r.Unchecked = true
	for i := range 3 {
		r.WrongImage(fmt.Sprint("worker-", i))
	}
	r.StartOperator(rig.Operator{Wrap: lieAboutPools(`"maxUnavailable":1`, `"maxUnavailable":9`)})
	r.Policy(rig.Automatic, func(s *v1alpha1.MCRemediationSpec) { s.MaxConcurrent = new(intstr.FromInt32(3)) })
	r.Eventually(r.Violations).Should(ContainElement(ContainSubstring("budget")))
}

func TestCheckerCatchesForbiddenWrites(t *testing.T) {
	t.Parallel()
	r := rig.New(t, servers.Borrow(t), sim.Options{Profile: sim.OpenShift420}, sim.Pool{Name: "master", Nodes: 3})
	r.Unchecked = true
	r.StaleTarget("master")
	r.Sim.SetFaults("master-1", sim.Faults{PoweredOff: true})
	r.Eventually(func() bool { return sim.Ready(r.Node("master-1")) }).Should(BeFalse())
	r.Install()
	rogue := r.ClientOfOperator()
	node := r.Node("master-0")
	before := node.DeepCopy()
	node.Spec.Unschedulable, node.Annotations[sim.DesiredConfig] = false, "rendered-master-other"
	r.Must(rogue.Patch(t.Context(), node, client.MergeFrom(before)))
	r.Must(rogue.Create(t.Context(), sim.File("99-file", "other", "/etc/motd", "hello")))
	r.Expect(r.Violations()).To(ContainElements(
		HavePrefix("only desiredConfig"), HavePrefix("desiredConfig must be"), HavePrefix("the node's Lease"), HavePrefix("every other master"),
		HavePrefix("intent must be saved"), HavePrefix("nothing may be changed without a policy"), HavePrefix("only a config with nothing but fips")))
}
