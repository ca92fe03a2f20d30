package faults_test

import (
	"errors"
	"net/http"
	"strings"
	"sync/atomic"
	"testing"

	. "github.com/onsi/gomega"

	"mcremediation.io/operator/api/v1alpha1"
	"mcremediation.io/operator/test/rig"
	"mcremediation.io/operator/test/sim"
)

// The MCO notices neither a config's loss of its labels, nor the deletion of a config that has none.
func TestConfigDeletedBetweenItsQuarantineAndTheRenderRequest(t *testing.T) {
	t.Parallel()
	r := rig.New(t, servers.Borrow(t), sim.Options{Profile: sim.OpenShift420}, sim.Pool{Name: "worker", Nodes: 1})
	bad := sim.HalfWritten("99-half", "worker")
	r.Create(bad)
	r.AwaitFailed("worker-0", "content mismatch")
	r.Must(r.Sim.Settle(t.Context())) // any late change of the pool's status would start a render too
	var deleted atomic.Bool
	r.StartOperator(rig.Operator{Wrap: func(next http.RoundTripper) http.RoundTripper {
		return roundTripper(func(request *http.Request) (*http.Response, error) {
			if request.Method != http.MethodPatch || !strings.Contains(request.URL.Path, "machineconfigpools") || deleted.Swap(true) {
				return next.RoundTrip(request)
			}
			// The simulation has to see the config without its labels, as a watch would.
			return refusal("500"), errors.Join(r.Sim.Settle(request.Context()), r.Client.Delete(request.Context(), bad))
		})
	}})
	r.Policy(rig.Automatic, func(s *v1alpha1.MCRemediationSpec) { s.Actions.QuarantineConfig = v1alpha1.PermissionAutomatic })
	r.Eventually(deleted.Load).Should(BeTrue())
	r.AwaitRendered("worker", bad.Name, false)
	r.AwaitUpdated("worker")
}
