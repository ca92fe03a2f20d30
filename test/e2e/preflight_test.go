package e2e_test

import (
	"encoding/json"
	"errors"
	"net/http"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	. "github.com/onsi/gomega"
	corev1 "k8s.io/api/core/v1"
	rbacv1 "k8s.io/api/rbac/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"mcremediation.io/operator/internal/inspection"
	"mcremediation.io/operator/internal/mco"
	"mcremediation.io/operator/internal/preflight"
	"mcremediation.io/operator/internal/report"
	"mcremediation.io/operator/test/manager"
	"mcremediation.io/operator/test/rig"
	"mcremediation.io/operator/test/sim"
)

func preflightOf(r *rig.Rig, code int, args ...string) (answer report.Preflight) {
	r.T.Helper()
	stdout, _ := r.CLI(code, "", append([]string{"preflight", "-o", "json"}, args...)...)
	r.Must(json.Unmarshal([]byte(stdout), &answer))
	return answer
}

func runUnderBudget(r *rig.Rig, name string, minAvailable int, nodes ...string) {
	r.Create(sim.Budget(metav1.NamespaceDefault, name, minAvailable))
	r.Must(r.Sim.RunWorkload(r.T.Context(), metav1.NamespaceDefault, name, nodes...))
}

func TestPreflightAndTheOperatorAgree(t *testing.T) {
	r := start(t, v420, masters, workers(2))
	var outage atomic.Bool
	r.StartOperator(rig.Operator{Wrap: func(next http.RoundTripper) http.RoundTripper {
		return rig.RoundTripper(func(request *http.Request) (*http.Response, error) {
			if outage.Load() && strings.HasSuffix(request.URL.Path, "/poddisruptionbudgets") {
				return nil, errors.New("the line is down")
			}
			return next.RoundTrip(request)
		})
	}})
	r.Policy()
	awaitBlocking := func(kind preflight.Kind, count int) {
		t.Helper()
		r.Eventually(r.Metric).WithArguments(`mcremediation_upgrade_risks{risk="` + string(kind) + `",severity="Blocks"}`).Should(BeEquivalentTo(count))
	}
	runUnderBudget(r, "router", 1, "worker-0", "worker-1")
	r.Expect(preflightOf(r, 0).Risks).To(BeEmpty())
	awaitBlocking(preflight.DrainWillBlock, 0)

	runUnderBudget(r, "db", 1, "worker-0")
	pause(r, "master", true)
	node := r.Node("worker-1")
	r.Edit(node, func() { node.Spec.Unschedulable = true })
	r.Expect(preflightOf(r, 1).Risks).To(HaveExactElements(
		HaveField("Kind", preflight.PoolPaused), HaveField("Kind", preflight.PoolBudgetSpent), HaveField("Subject.Name", "default/db-0")))
	r.Advance(time.Minute)
	for _, kind := range []preflight.Kind{preflight.PoolPaused, preflight.PoolBudgetSpent, preflight.DrainWillBlock} {
		awaitBlocking(kind, 1)
	}

	outage.Store(true)
	r.Advance(time.Minute)
	awaitBlocking(preflight.DrainWillBlock, -1)
	awaitBlocking(preflight.PoolPaused, 1)
	outage.Store(false)
	r.Advance(5 * time.Minute)
	awaitBlocking(preflight.DrainWillBlock, 1)
}

func TestPreflightReadsTheHostsAndLeavesNothing(t *testing.T) {
	r := startBare(t, v420, workers(3))
	disks := []string{"--disks", "--agent-image", manager.Image}
	r.Expect(preflightOf(r, 0, disks...).NotExamined).NotTo(ContainElement(ContainSubstring("--disks")))
	r.Expect(preflightOf(r, 2, "--disks").Unjudged).To(ConsistOf(ContainSubstring("--agent-image")))

	r.Sim.SetFaults("worker-0", sim.Faults{CannotPull: true})
	r.Must(r.Sim.Disk("worker-1").Write(mco.ForceFile, nil))
	r.Expect(preflightOf(r, 0).NotExamined).To(ContainElement(ContainSubstring("--disks")))
	answer := preflightOf(r, 1, disks...)
	r.Expect(answer.Risks).To(ConsistOf(And(HaveField("Kind", preflight.LatentDrift), HaveField("Subject.Name", "worker-1"), HaveField("Problem", inspection.ForcefilePresent))))
	r.Expect(answer.Unjudged).To(ConsistOf(And(HavePrefix("The host of worker-0"), ContainSubstring("ErrImagePull"))))
	r.Must(r.Sim.Disk("worker-1").Remove(mco.ForceFile))
	expectNothingLeftByInspect(r)

	// No kubelet serves this one, so its agent waits.
	r.Create(&corev1.Node{ObjectMeta: metav1.ObjectMeta{Name: "slow", Labels: r.Node("worker-2").Labels}, Status: r.Node("worker-2").Status})
	agentsOfSlow := func() ([]corev1.Pod, error) {
		var pods corev1.PodList
		err := r.Client.List(t.Context(), &pods, client.MatchingFields{"spec.nodeName": "slow"})
		return pods.Items, err
	}
	waiting := r.StartCLI("", append([]string{"preflight"}, disks...)...)
	r.Eventually(agentsOfSlow).Should(HaveLen(1))
	waiting.Interrupt()
	r.Expect(waiting.Wait()).To(Equal(2))
	r.Expect(waiting.Stdout.String() + waiting.Stderr.String()).To(Equal("error: interrupted\n"))
	left, err := agentsOfSlow()
	r.Expect(left, err).To(HaveExactElements(HaveField("DeletionTimestamp", Not(BeNil()))))
	r.Must(r.Client.Delete(t.Context(), &left[0], client.GracePeriodSeconds(0))) // as its kubelet would
	expectNothingLeftByInspect(r)
}

func TestPreflightWithoutTheRightToListPodsCannotTell(t *testing.T) {
	r := startBare(t, v420, workers(1))
	reader := metav1.ObjectMeta{Name: "reads-no-pods"}
	r.Create(
		&rbacv1.ClusterRole{ObjectMeta: reader, Rules: []rbacv1.PolicyRule{
			{APIGroups: []string{""}, Resources: []string{"nodes"}, Verbs: []string{"list"}},
			{APIGroups: []string{"policy", "config.openshift.io", "machine.openshift.io", "machineconfiguration.openshift.io"}, Resources: []string{"*"}, Verbs: []string{"list"}},
		}},
		&rbacv1.ClusterRoleBinding{
			ObjectMeta: reader, RoleRef: rbacv1.RoleRef{Kind: "ClusterRole", Name: reader.Name}, Subjects: []rbacv1.Subject{{Kind: rbacv1.UserKind, Name: reader.Name}},
		})
	r.Eventually(func() string {
		stdout, _ := r.CLI(2, "", "preflight", "--as", reader.Name)
		return stdout
	}).Should(ContainSubstring("judged:\n  Whether every drain would finish: the right to read the pods is missing.\n\n"))
}
