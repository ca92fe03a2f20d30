package drain_test

import (
	"fmt"
	"strings"
	"testing"

	. "github.com/onsi/gomega"

	"mcremediation.io/operator/internal/cluster"
	"mcremediation.io/operator/internal/drain"
)

const (
	ofReplicas  = `{metadata: {ownerReferences: [{kind: ReplicaSet, name: web, controller: true}]}}`
	longUnready = `{status: {conditions: [{type: Ready, status: "False", lastTransitionTime: "2026-01-01T11:30:00Z"}]}}`
	justUnready = `{status: {conditions: [{type: Ready, status: "False", lastTransitionTime: "2026-01-01T11:31:00Z"}]}}`
	needsBoth   = `{spec: {minAvailable: 2}, status: {expectedPods: 2, currentHealthy: 2, desiredHealthy: 2}}`
)

// deletion gives the pod that is to be deleted, or why none is.
func (s *scene) deletion() string {
	d := s.examine()
	if !d.Deletable() {
		return "no such blocker"
	}
	pod, objection := d.NextDeletion(s.Snapshot, s.node)
	if objection != nil {
		return fmt.Sprint(objection.Code, ": ", objection.Why)
	}
	return "delete " + pod.Key()
}

// beside adds a pod that would be deleted if it were alone.
func (s *scene) beside() *scene { return s.pod("shop/web", ofReplicas).budget("shop/web", strict) }

func TestWhichPodIsDeleted(t *testing.T) {
	n := func() *scene { return newScene(t) }
	gap := func(part cluster.Part, gap cluster.Gap) func(*scene) {
		return func(s *scene) { s.Live = gap != cluster.GapDamaged; s.NoteGap(part, gap) }
	}
	const noBlocker, web = "no such blocker", "delete shop/web"
	for name, c := range map[string]struct {
		*scene
		want string
	}{
		"a budget that never allows":     {n().beside(), web},
		"an unhealthy pod":               {n().pod("a/db", ofSet, unready).budget("a/db", short), "delete a/db"},
		"another replica is unwell":      {n().pod("a/db", ofSet).budget("a/db", spent), noBlocker},
		"two budgets":                    {n().beside().budget("shop/other", strict), noBlocker},
		"a webhook refuses too":          {n().beside().dryRun("shop/web", "admission webhook denied"), noBlocker},
		"the server would evict it":      {n().beside().dryRun("shop/web", ""), noBlocker},
		"a DaemonSet's":                  {n().pod("a/db", ofDaemonSet).budget("a/db", strict), noBlocker},
		"a static pod":                   {n().pod("a/db", ofSet, `{metadata: {annotations: {kubernetes.io/config.mirror: x}}}`).budget("a/db", strict), noBlocker},
		"no controller":                  {n().pod("a/db").budget("a/db", strict), "Unsafe: a/db has no controller"},
		"an owner that is no controller": {n().pod("a/db", `{metadata: {ownerReferences: [{kind: ReplicaSet, name: db}]}}`).budget("a/db", strict), "has no controller"},
		"only a log names it": {
			n().budget("a/db", strict).logs(`error when evicting pods/"db" -n "a" (will retry after 5s): Cannot evict pod as it would violate the pod's disruption budget.`),
			"DataMissing: a/db is known only from an error",
		},

		"beside etcd":             {n().beside().pod("hcp/etcd-0", ofSet).budget("hcp/etcd", spent), "would not free the drain, which hcp/etcd-0 holds too"},
		"beside a finalizer":      {n().beside().pod("a/job", overdue, finalizer, failed), "which a/job holds too"},
		"beside an ownerless pod": {n().beside().pod("z/bare").budget("z/bare", strict), "z/bare has no controller"},
		"beside a spent budget":   {n().beside().pod("a/db", ofSet).budget("a/db", spent), "which a/db holds too"},
		"beside one that leaves":  {n().beside().pod("a/db", inGrace), "still waits for a/db to go"},
		"beside a free pod":       {n().beside().pod("a/db"), web},
		"beside a replica that only it holds back": {
			n().pod("a/db-0", ofSet).pod("a/db-1", ofSet, unready).budget("a/db", short), "delete a/db-1",
		},
		"the unready before the ready": {n().beside().pod("z/db", ofSet, unready).budget("z/db", short), "delete z/db"},
		"the idle before the unready": {
			n().pod("a/db", ofSet, longUnready).budget("a/db", short).pod("z/web", ofReplicas, longUnready).budget("z/web", short), "delete z/web",
		},

		"a replacement has no node":     {n().beside().pod("shop/next", unscheduled), "since shop/next has no node to run on"},
		"a replica leaves another node": {n().beside().pod("shop/other", elsewhere, inGrace), "since shop/other on n1 is being deleted"},
		"a replica is missing": {
			n().pod("a/db", ofSet).budget("a/db", `{spec: {maxUnavailable: 0}, status: {expectedPods: 2, currentHealthy: 1, desiredHealthy: 2}}`), "unwell or missing",
		},
		"the replicas were not read": {n().beside().with(gap(cluster.PartPeers, cluster.GapFailed)), "DataMissing: the other replicas"},
		"they are yet to be read":    {n().beside().with(gap(cluster.PartPeers, cluster.GapPending)), web},
		"a damaged file":             {n().beside().with(gap(cluster.PartBudgets, cluster.GapDamaged)), "DataMissing: some pods or budgets"},
		"a budget never counted":     {n().pod("a/db", ofSet, unready).budget("a/db", `{spec: {minAvailable: 1}}`), "Uncertain"},
		"a budget just edited": {
			n().pod("a/db", ofSet, unready).budget("a/db", short, `{metadata: {generation: 2}, status: {observedGeneration: 1}}`), "Uncertain",
		},
	} {
		NewWithT(t).Expect(c.deletion()).To(ContainSubstring(c.want), name)
	}
}

func TestAnyOneSignProtectsAPod(t *testing.T) {
	label := func(pair string) string { return `{metadata: {labels: {` + pair + `}}}` }
	owner := func(kind, name string) string {
		return `{metadata: {ownerReferences: [{kind: ` + kind + `, name: ` + name + `, controller: true}]}}`
	}
	const none = `{}`
	for _, c := range []struct{ key, pod, budgetName, budget string }{
		{"clusters-a/etcd-0", none, "b", none},
		{"openshift-etcd/quorum-5d9", none, "b", none},
		{"a/my-etcd-client-7", none, "b", none},
		{"a/kv-0", label("component: etcd"), "b", none},
		{"a/kv-0", owner("EtcdCluster", "kv"), "b", none},
		{"a/kv-0", `{spec: {containers: [{name: etcd, image: "registry.example/release@sha256:1"}]}}`, "b", none},
		{"a/kv-0", `{spec: {containers: [{name: kv, image: "registry.example:5000/coreos/etcd:v3"}]}}`, "b", none},
		{"a/kv-0", none, "etcd", none},
		{"openshift-kube-scheduler/x", label("app: guard"), "b", none},
		{"openshift-storage/x", none, "b", none},
		{"a/rook-ceph-osd-prepare-x", none, "b", none},
		{"a/x", label("rook_cluster: a"), "b", none},
		{"a/x", none, "rook-ceph-osd-host-a", none},
		{"a/x", none, "b", owner("CephCluster", "a")},
		{"longhorn-system/share-manager-x", none, "b", none},
		{"a/minio-0", none, "b", none},
		{"a/x", owner("VirtualMachineInstance", "a"), "b", none},
		{"a/x", label("vm.kubevirt.io/name: a"), "b", none},
		{"a/x", none, "kubevirt-disruption-budget-x", none},
	} {
		for _, health := range []string{none, longUnready} {
			budget, counts := c.key[:strings.Index(c.key, "/")+1]+c.budgetName, map[string]string{none: strict, longUnready: short}[health]
			s := newScene(t).pod(c.key, ofReplicas, health, c.pod).budget(budget, counts, c.budget)
			NewWithT(t).Expect(s.held()).NotTo(BeEmpty(), "%v", c)
			NewWithT(t).Expect(s.deletion()).To(Or(Equal("no such blocker"), MatchRegexp("may belong to|never be deleted")), "%v", c)
		}
	}
	NewWithT(t).Expect(newScene(t).pod("brooklyn/dominion", ofSet).budget("brooklyn/b", strict).deletion()).To(Equal("delete brooklyn/dominion"))
}

func TestOnlyALongUnreadyPodOfAReplicaSetIsIdle(t *testing.T) {
	for i, c := range []struct {
		owner, health string
		idle          bool
	}{
		{ofReplicas, longUnready, true}, {ofReplicas, justUnready, false}, {ofReplicas, unready, false}, {ofReplicas, `{}`, false},
		{ofReplicas, `{status: {conditions: []}}`, false}, {ofSet, longUnready, false},
	} {
		NewWithT(t).Expect(drain.Idle(newScene(t).pod("a/b", c.owner, c.health).DrainingPods[0], now)).To(Equal(c.idle), "case %d", i)
	}
}

func TestOutageIsNamed(t *testing.T) {
	for want, s := range map[string]*scene{
		"full outage of StatefulSet/db until":                      newScene(t).pod("a/db", ofSet).budget("a/db", strict),
		"a/db is left with 1 of the 2 healthy pods":                newScene(t).pod("a/db", ofSet).budget("a/db", needsBoth),
		"may be a full outage":                                     newScene(t).pod("a/db", ofSet).budget("a/db", `{spec: {maxUnavailable: 0}}`),
		"ReplicaSet/web loses no replica that serves":              newScene(t).pod("a/db", ofReplicas, unready).budget("a/db", short),
		"StatefulSet/db may be recovering data":                    newScene(t).pod("a/db", ofSet, unready).budget("a/db", short),
		"Whether the pod is replaced is up to Cluster/pg":          newScene(t).pod("a/db", `{metadata: {ownerReferences: [{kind: Cluster, name: pg, controller: true}]}}`),
		"The Job loses the pod's work":                             newScene(t).pod("a/db", `{metadata: {ownerReferences: [{kind: Job, name: j, controller: true}]}}`),
		"tolerates a cordon, so its replacement may come back to ": newScene(t).pod("a/db", ofSet, `{spec: {tolerations: [{operator: Exists}]}}`),
	} {
		NewWithT(t).Expect(drain.Outage(s.Snapshot, s.DrainingPods[0])).To(ContainSubstring(want))
	}
}
