package faults_test

import (
	"slices"
	"time"

	. "github.com/onsi/gomega"
	coordinationv1 "k8s.io/api/coordination/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"mcremediation.io/operator/internal/repair/lease"
	"mcremediation.io/operator/test/manager"
	"mcremediation.io/operator/test/rig"
)

// A look is counted in the repairer's own passes and not in seconds, so a busy machine only makes it take longer.
const (
	operatorPasses = 8
	cliReads       = 4
)

// await waits for a condition, and meanwhile keeps an operator running.
func (s *schedule) await(what string, holds func() bool) {
	s.T.Helper()
	s.Eventually(func() bool {
		s.replaceKilledOperator()
		return holds()
	}).Should(BeTrue(), what)
}

// replaceKilledOperator starts another. With leader election that is another replica, once the old Lease has run out.
func (s *schedule) replaceKilledOperator() {
	if !s.injector.killed.Load() {
		return
	}
	s.StopOperator()
	if s.operator.LeaderElect {
		s.injector.record("change of leader")
		expired := &coordinationv1.Lease{ObjectMeta: metav1.ObjectMeta{Namespace: manager.Namespace, Name: lease.LeaderName}}
		s.Must(client.IgnoreNotFound(s.Client.Delete(s.T.Context(), expired)))
	}
	s.injector.killed.Store(false)
	s.StartOperator(s.operator)
}

// letOperatorLook returns once the operator has finished several passes in a row with nothing in its way,
// and tells the checker so. It returns early, and tells nothing, once the operator has acted.
func (s *schedule) letOperatorLook(acted func() bool) {
	s.injector.setSteady(true)
	defer s.injector.setSteady(false)
	var (
		began            time.Time
		passes, injected int
		diagnoses        float64
	)
	s.await("the operator's look", func() bool {
		// Twice in a look the kubelets catch up, since the operator may be waiting for one.
		if passes%(operatorPasses/2) == 0 {
			s.Must(s.Sim.Settle(s.T.Context()))
		}
		s.ringBell()
		counted := s.Metric("mcremediation_diagnoses_total")
		switch connected, now := s.injector.connected(); {
		case !connected || now != injected || counted < diagnoses:
			passes, injected = 0, now
		case counted > diagnoses:
			if passes++; passes == 1 {
				began = time.Now()
			}
		}
		diagnoses = counted
		return passes > operatorPasses || acted()
	})
	if passes > operatorPasses {
		s.injector.record("operator has looked")
		s.NoteLook(rig.User, began)
	}
}

// ringBell makes the operator take a pass, by a change to a Lease that it watches and has no use for.
func (s *schedule) ringBell() {
	ctx := s.T.Context()
	bell := &coordinationv1.Lease{
		ObjectMeta: metav1.ObjectMeta{Namespace: lease.Namespace, Name: "bell"},
		Spec:       coordinationv1.LeaseSpec{HolderIdentity: new("test"), RenewTime: new(metav1.NowMicro())},
	}
	if s.Client.Patch(ctx, bell, client.MergeFrom(&coordinationv1.Lease{})) != nil {
		s.Must(s.EnsureNamespace(ctx, lease.Namespace))
		s.Create(bell)
	}
}

// letCLILook is letOperatorLook for a command, which reads the cluster afresh for each pass.
func (s *schedule) letCLILook(command *rig.Command, acted func() bool) {
	s.Must(s.Sim.Settle(s.T.Context()))
	var reads []time.Time
	began := time.Now()
	s.Eventually(func() bool {
		all, err := s.Looks(command.User)
		s.Must(err)
		reads = slices.DeleteFunc(all, began.After)
		return len(reads) >= cliReads || command.Ended() || acted()
	}).WithPolling(time.Second/2).Should(BeTrue(), "the command's look")
	if len(reads) >= cliReads {
		s.injector.record("command has looked")
		s.NoteLook(command.User, reads[0])
	}
}

func never() bool { return false }
