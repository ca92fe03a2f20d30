package lease_test

import (
	"testing"
	"time"

	. "github.com/onsi/gomega"
	"sigs.k8s.io/controller-runtime/pkg/client/fake"

	"mcremediation.io/operator/api/v1alpha1"
	"mcremediation.io/operator/internal/cluster"
	"mcremediation.io/operator/internal/repair/lease"
)

var (
	now  = time.Date(2026, 1, 1, 12, 0, 0, 0, time.UTC)
	node = &cluster.Node{Name: "a", BootID: "boot"}
)

func keepers() (us, other lease.Keeper) {
	c := fake.NewClientBuilder().Build()
	return lease.Keeper{Client: c, Holder: lease.OperatorHolder}, lease.Keeper{Client: c, Holder: "other"}
}

func list(t *testing.T, k lease.Keeper) lease.Leases {
	leases, err := lease.List(t.Context(), k.Client)
	NewWithT(t).Expect(err).NotTo(HaveOccurred())
	return leases
}

func TestAnotherPartysLeaseBindsUntilItExpiresByOurClock(t *testing.T) {
	for renewed, binds := range map[time.Duration]bool{-30 * time.Minute: false, -29 * time.Minute: true, 3 * time.Minute: true, 24 * time.Hour: true} {
		g := NewWithT(t)
		us, other := keepers()
		g.Expect(other.Hold(t.Context(), node, now.Add(renewed), nil)).To(Succeed())
		if binds {
			g.Expect(us.Hold(t.Context(), node, now, nil)).To(MatchError(lease.ErrHeld), "renewed at %v", renewed)
		} else {
			g.Expect(us.Hold(t.Context(), node, now, nil)).To(Succeed())
		}
		g.Expect(us.Release(t.Context(), node.Name)).To(Succeed())
		g.Expect(len(list(t, us).Nodes) == 1).To(Equal(binds), "only our own is released")
	}
}

func TestForceStaysOnRecordUntilItsOwnStepIsSettled(t *testing.T) {
	g := NewWithT(t)
	us, other := keepers()
	pending := func(n *cluster.Node) bool { return list(t, us).Nodes[node.Name].MayHaveForcefile(n) }
	g.Expect(us.Hold(t.Context(), node, now, &lease.Force{ForcedReport: v1alpha1.ForcedReport{BootID: "boot", StepID: "step"}})).To(Succeed())
	g.Expect(us.Hold(t.Context(), node, now.Add(time.Minute), nil)).To(Succeed())
	g.Expect(us.SettleForce(t.Context(), node.Name, "earlier", lease.Taken)).To(Succeed())
	g.Expect(other.SettleForce(t.Context(), node.Name, "step", lease.Taken)).To(Succeed())
	g.Expect(pending(node)).To(BeTrue())
	g.Expect(pending(&cluster.Node{BootID: "next"})).To(BeFalse())
	g.Expect(pending(nil)).To(BeFalse())

	g.Expect(us.SettleForce(t.Context(), node.Name, "step", lease.Taken)).To(Succeed())
	g.Expect(pending(node)).To(BeFalse())
	g.Expect(list(t, us).Nodes[node.Name].Renewed).To(BeTemporally("==", now.Add(time.Minute)))
}

func TestOneRepairerHasTheTurn(t *testing.T) {
	g := NewWithT(t)
	us, other := keepers()
	g.Expect(us.CheckTurn(t.Context(), now)).To(Succeed())
	g.Expect(other.TakeTurn(t.Context(), now)).To(Succeed())
	g.Expect(other.CheckTurn(t.Context(), now)).To(Succeed())
	g.Expect(us.EndTurn(t.Context())).To(Succeed())
	g.Expect(list(t, us)).To(And(HaveField("Turn.Holder", "other"), HaveField("Nodes", BeEmpty())))
	for _, at := range []time.Duration{-time.Hour, 0, 9 * time.Minute} {
		g.Expect(us.CheckTurn(t.Context(), now.Add(at))).To(MatchError(lease.ErrHeld))
		g.Expect(us.TakeTurn(t.Context(), now.Add(at))).To(MatchError(lease.ErrHeld))
	}
	g.Expect(us.TakeTurn(t.Context(), now.Add(10*time.Minute))).To(Succeed())
	g.Expect(us.EndTurn(t.Context())).To(Succeed())
	g.Expect(list(t, us).Turn).To(BeZero())
}
