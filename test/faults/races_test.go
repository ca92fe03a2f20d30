package faults_test

import (
	"errors"
	"net/http"
	"path"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	. "github.com/onsi/gomega"
	mcfgv1 "github.com/openshift/api/machineconfiguration/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"mcremediation.io/operator/api/v1alpha1"
	"mcremediation.io/operator/test/manager"
	"mcremediation.io/operator/test/rig"
	"mcremediation.io/operator/test/sim"
)

// interruptQuarantine has the operator quarantine a config, and returns once atRequest has dealt with its request for a render.
func interruptQuarantine(t *testing.T, bad *mcfgv1.MachineConfig, atRequest func(*rig.Rig, *http.Request, http.RoundTripper) (*http.Response, error)) *rig.Rig {
	t.Helper()
	r := rig.New(t, servers.Borrow(t), sim.Options{Profile: sim.OpenShift420}, sim.Pool{Name: "worker", Nodes: 1})
	r.Create(bad)
	r.AwaitFailed("worker-0", "content mismatch")
	r.Must(r.Sim.Settle(t.Context())) // any late change of the pool's status would start a render too
	var interrupted atomic.Bool
	r.StartOperator(rig.Operator{Wrap: func(next http.RoundTripper) http.RoundTripper {
		return rig.RoundTripper(func(request *http.Request) (*http.Response, error) {
			if request.Method != http.MethodPatch || !strings.Contains(request.URL.Path, "machineconfigpools") {
				return next.RoundTrip(request)
			}
			defer interrupted.Store(true)
			return atRequest(r, request, next)
		})
	}})
	r.Policy(rig.Automatic, func(s *v1alpha1.MCRemediationSpec) { s.Actions.QuarantineConfig = v1alpha1.PermissionAutomatic })
	r.Eventually(interrupted.Load).Should(BeTrue())
	return r
}

// The MCO notices neither a config's loss of its labels, nor the deletion of a config that has none.
func TestConfigDeletedBetweenItsQuarantineAndTheRenderRequest(t *testing.T) {
	t.Parallel()
	bad := sim.HalfWritten("99-half", "worker")
	var deleted atomic.Bool
	r := interruptQuarantine(t, bad, func(r *rig.Rig, request *http.Request, next http.RoundTripper) (*http.Response, error) {
		if deleted.Swap(true) {
			return next.RoundTrip(request)
		}
		// The simulation has to see the config without its labels, as a watch would.
		return refusal("500"), errors.Join(r.Sim.Settle(request.Context()), r.Client.Delete(request.Context(), bad))
	})
	r.AwaitRendered("worker", bad.Name, false)
	r.AwaitUpdated("worker")
}

func TestQuarantineThatLosesItsRepairAndItsConfigWaitsForTheResync(t *testing.T) {
	t.Parallel()
	bad := sim.HalfWritten("99-half", "worker")
	r := interruptQuarantine(t, bad, func(r *rig.Rig, request *http.Request, _ http.RoundTripper) (*http.Response, error) {
		ctx := request.Context()
		return nil, errors.Join(errConnection, r.Sim.Settle(ctx), r.Client.Delete(ctx, bad.DeepCopy()), r.Client.DeleteAllOf(ctx, &v1alpha1.MCRepair{}))
	})
	r.Eventually(func() []v1alpha1.MCRepair { r.Advance(11 * time.Minute); return r.Repairs() }).Should(ContainElement(HaveField("Status.Finding", And(
		HaveField("Cause", v1alpha1.CauseRenderBlocked),
		HaveField("Advice", ContainSubstring("oc annotate --overwrite machineconfigpool/worker "+v1alpha1.RenderRequestAnnotation)),
	))))
	r.Sim.Resync()
	r.AwaitRendered("worker", bad.Name, false)
	r.AwaitUpdated("worker")
}

// After a forced reboot a node keeps its old reason for a while. With the repair deleted, only the disk tells.
func TestReasonThatOutlivesAForcedUpdateForcesNoSecond(t *testing.T) {
	t.Parallel()
	r := rig.New(t, servers.Borrow(t), sim.Options{Profile: sim.OpenShift420}, sim.Pool{Name: "worker", Nodes: 1})
	r.Withdraw("worker", r.Clash("worker", sim.OpenShift420))
	r.Sim.SetFaults("worker-0", sim.Faults{DaemonDown: true})
	r.Must(r.Sim.Disk("worker-0").StoreCurrentConfig(rig.Get[mcfgv1.MachineConfig](r, r.Pool("worker").Spec.Configuration.Name)))
	r.StartOperator()
	r.Policy(rig.Automatic)
	r.Eventually(func() []string {
		r.AnswerForDaemon("worker-0")
		return r.Changes()
	}).Should(ContainElement(HavePrefix("create pods/")))
	r.Expect(r.AwaitRepair("node-worker-0-1", v1alpha1.PhaseFailed, v1alpha1.ReasonInterrupted).Status.Message).To(ContainSubstring("the disk holds"))
	r.Expect(r.Sim.Disk("worker-0").Exists(rig.ForceFile)).To(BeFalse())
}

func TestAgentEvictedAfterALostReplyIsNotStartedAgain(t *testing.T) {
	t.Parallel()
	r := rig.New(t, servers.Borrow(t), sim.Options{Profile: sim.OpenShift420}, sim.Pool{Name: "worker", Nodes: 1})
	r.WrongImage("worker-0")
	r.Sim.SetFaults("worker-0", sim.Faults{DaemonDown: true})
	var created atomic.Int32
	r.StartOperator(rig.Operator{Wrap: func(next http.RoundTripper) http.RoundTripper {
		return rig.RoundTripper(func(request *http.Request) (*http.Response, error) {
			response, err := next.RoundTrip(request)
			switch url := request.URL; {
			case err != nil:
			case request.Method == http.MethodPost && path.Base(url.Path) == "pods" && !url.Query().Has("dryRun") && created.Add(1) == 1:
				return nil, errors.Join(errConnection, response.Body.Close())
			case request.Method == http.MethodGet && path.Base(path.Dir(url.Path)) == "pods":
				pod := &corev1.Pod{ObjectMeta: metav1.ObjectMeta{Namespace: manager.Namespace, Name: path.Base(url.Path)}}
				err = client.IgnoreNotFound(r.Client.Delete(request.Context(), pod, client.GracePeriodSeconds(0)))
			}
			return response, err
		})
	}})
	r.Policy(rig.Automatic, func(s *v1alpha1.MCRemediationSpec) { s.MaxAttempts = new(int32(1)) })
	r.Expect(r.AwaitRepair("node-worker-0-1", v1alpha1.PhaseFailed, v1alpha1.ReasonInterrupted).Status.Message).To(ContainSubstring("has been withdrawn"))
	r.AwaitTidy()
	r.Expect(created.Load()).To(BeEquivalentTo(2), "one agent to force, and one to withdraw")
	r.Expect(r.Changes()).To(ContainElement(MatchRegexp("^create pods/.*-withdraw$")))
}
