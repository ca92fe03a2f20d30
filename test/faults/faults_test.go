// Package faults_test drives random clusters and failures through the simulation, with faults injected between
// the operator and the API server. The rig checks the invariants for every write.
package faults_test

import (
	"bytes"
	"flag"
	"fmt"
	"io"
	"math/rand/v2"
	"net/http"
	"strings"
	"sync"
	"testing"
	"time"

	. "github.com/onsi/gomega"
	coordinationv1 "k8s.io/api/coordination/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/intstr"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"mcremediation.io/operator/api/v1alpha1"
	"mcremediation.io/operator/internal/repair"
	"mcremediation.io/operator/internal/repair/lease"
	"mcremediation.io/operator/test/manager"
	"mcremediation.io/operator/test/rig"
	"mcremediation.io/operator/test/sim"
	"mcremediation.io/operator/test/testenv"
)

var (
	schedules = flag.Uint64("schedules", 12, "How many schedules to run")
	firstSeed = flag.Uint64("seed", 1, "The seed of the first schedule")

	servers = testenv.NewPool(4, testenv.Options{Audit: true})
	// timeouts are as much shorter than the real ones as the simulation is quicker, with room for a busy machine.
	timeouts = repair.Timeouts{Step: 40 * time.Second, Reaction: 10 * time.Second, Settle: 5 * time.Second, Update: 15 * time.Second, Recovery: 45 * time.Second}
)

func TestMain(m *testing.M) { rig.Main(m, servers) }

func TestFaults(t *testing.T) {
	var mu sync.Mutex
	tally := map[string]int{}
	t.Cleanup(func() { t.Log("tally:", tally) })
	for seed := *firstSeed; seed < *firstSeed+*schedules; seed++ {
		t.Run(fmt.Sprint("seed=", seed), func(t *testing.T) {
			t.Parallel()
			events := run(t, seed)
			mu.Lock()
			defer mu.Unlock()
			for _, event := range events {
				tally[strings.TrimSpace(event[:strings.IndexAny(event+":", ":(")])]++
			}
		})
	}
}

// run returns the faults that were injected, and the outcome.
func run(t *testing.T, seed uint64) []string {
	s := drawSchedule(seed)
	s.Rig = rig.New(t, servers.Borrow(t), s.options, s.pools...)
	s.Install()
	var failures []string
	for _, pool := range s.pools {
		failures = append(failures, s.breakPool(pool))
	}
	s.Must(s.Sim.Settle(t.Context()))
	in := &injector{
		random: rand.New(rand.NewPCG(seed, 1)), budget: 2 + s.random.IntN(6), lag: pick(s.random, 0, 300*time.Millisecond), interfere: s.interfere,
		outage: func() bool { return s.options.SingleNode && s.Sim.Rebooting("master-0") },
	}
	defer func() {
		if t.Failed() {
			t.Logf("%+v %+v\n%v\n%s", s.options, s.pools, failures, strings.Join(in.history(), "\n"))
		}
	}()
	how := rig.Operator{Wrap: in.wrap, Timeouts: &timeouts, Installed: true, LeaderElect: !s.options.SingleNode && s.random.IntN(3) == 0}
	s.StartOperator(how)
	var outcome string
	s.Eventually(func() []string {
		if in.killed.Load() {
			s.takeOver(in, how)
		}
		if acted := s.administer(); acted {
			return []string{"the administrator"}
		}
		if outcome = s.outcome(); outcome == "" {
			return []string{"a repair or a rollout"}
		}
		return s.Leftovers()
	}).MustPassRepeatedly(3).WithTimeout(3*time.Minute).Should(BeEmpty(), "what is still going on")

	for _, pool := range s.pools {
		for i := range pool.Nodes {
			s.Expect(s.Sim.Counts(fmt.Sprintf("%s-%d", pool.Name, i)).Forced).To(BeNumerically("<=", 1), "forced reboots of %s-%d", pool.Name, i)
		}
	}
	return append(in.history(), outcome)
}

// takeOver replaces a killed operator. With leader election the new one is another replica, once the old Lease has run out.
func (s *schedule) takeOver(in *injector, how rig.Operator) {
	s.StopOperator()
	if how.LeaderElect {
		in.record("change of leader")
		expired := &coordinationv1.Lease{ObjectMeta: metav1.ObjectMeta{Namespace: manager.Namespace, Name: lease.LeaderName}}
		s.Must(client.IgnoreNotFound(s.Client.Delete(s.T.Context(), expired)))
	}
	in.killed.Store(false)
	s.StartOperator(how)
}

// An operator that is told of a larger budget than the pool has breaks the real one, and the checker must see that.
func TestCheckerCatchesABrokenBudget(t *testing.T) {
	t.Parallel()
	r := rig.New(t, servers.Borrow(t), sim.Options{Profile: sim.OpenShift420}, sim.Pool{Name: "worker", Nodes: 3, MaxUnavailable: 1})
	r.Unchecked = true
	for i := range 3 {
		r.WrongImage(fmt.Sprint("worker-", i))
	}
	r.StartOperator(rig.Operator{Wrap: func(next http.RoundTripper) http.RoundTripper {
		return roundTripper(func(request *http.Request) (*http.Response, error) {
			response, err := next.RoundTrip(request)
			if err != nil || request.URL.Query().Has("watch") || !strings.Contains(request.URL.Path, "machineconfigpools") {
				return response, err
			}
			defer response.Body.Close()
			body, err := io.ReadAll(response.Body)
			lie := *response
			lie.Body = io.NopCloser(bytes.NewReader(bytes.ReplaceAll(body, []byte(`"maxUnavailable":1`), []byte(`"maxUnavailable":9`))))
			return &lie, err
		})
	}})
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
