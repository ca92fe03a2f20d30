package drain_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	. "github.com/onsi/gomega"

	"mcremediation.io/operator/internal/cluster"
	"mcremediation.io/operator/internal/drain"
)

const (
	db, pdb = "shop/db-0", "shop/db"
	vm      = "vms/virt-launcher-win-x7k2p"

	byBudget     = "Cannot evict pod as it would violate the pod's disruption budget."
	byWebhook    = `admission webhook "drain.example.com" denied the request: not now, see the pod's disruption budget`
	byKubeVirt   = `admission webhook "virt-launcher-eviction-interceptor.kubevirt.io" denied the request: `
	evacuating   = byKubeVirt + `Eviction triggered evacuation of VMI "vms/win"`
	unmigratable = byKubeVirt + "VMI win is configured with an eviction strategy but is not live-migratable"
	timeout      = "global timeout reached: 1m30s"
)

func evicting(key string) string {
	namespace, name, _ := strings.Cut(key, "/")
	return fmt.Sprintf("error when evicting pods/%q -n %q", name, namespace)
}

func refused(key, why string) string { return evicting(key) + " (will retry after 5s): " + why }

func attempt(node string, errs ...string) string {
	return "node " + node + ": Drain failed. Waiting 1 minute then retrying. Error message from drain: [" + strings.Join(errs, ", ") + "]"
}

func TestKindsFromObjects(t *testing.T) {
	s := func() *scene { return newScene(t) }
	const (
		never = "BudgetNeverAllows shop/db-0 shop/db"
		ofWeb = `{metadata: {labels: {pod-template-hash: 5d8f}, ownerReferences: [{kind: ReplicaSet, name: web-5d8f, controller: true}]}}`
	)
	for name, c := range map[string]struct {
		*scene
		want string
	}{
		"no budget":                  {s().pod(db), ""},
		"another namespace's":        {s().pod(db).budget("other/db", strict), ""},
		"one to spare":               {s().pod(db).budget(pdb, spare), ""},
		"none to spare":              {s().pod(db, ofSet).budget(pdb, spent), "Budget shop/db-0 shop/db StatefulSet/db"},
		"needs all":                  {s().pod(db, ofWeb).budget(pdb, strict), never + " Deployment/web"},
		"the budget's owner wins":    {s().pod(db, ofSet).budget(pdb, strict, `{metadata: {ownerReferences: [{kind: Kafka, name: bus}]}}`), never + " Kafka/bus"},
		"no status, none spared":     {s().pod(db).budget(pdb, `{spec: {maxUnavailable: 0}}`), never},
		"no status, 0%":              {s().pod(db).budget(pdb, `{spec: {maxUnavailable: 0%}}`), never},
		"no status, 100%":            {s().pod(db).budget(pdb, `{spec: {minAvailable: 100%}}`), never},
		"no status, one spared":      {s().pod(db).budget(pdb, `{spec: {maxUnavailable: 1}}`), "Budget shop/db-0 shop/db"},
		"a percentage rounds up":     {s().pod(db).budget(pdb, `{spec: {minAvailable: 80%}, status: {expectedPods: 3}}`), never},
		"no phase and no conditions": {s().pod(db, `{status: {phase: "", conditions: []}}`).budget(pdb, strict), never},
		"no observed generation":     {s().pod(db).budget(pdb, spare, `{metadata: {generation: 4}}`), ""},
		"stale":                      {s().pod(db).budget(pdb, strict, `{metadata: {generation: 2}, status: {observedGeneration: 1}}`), "Budget shop/db-0 shop/db"},
		"cannot be counted":          {s().pod(db).budget(pdb, `{spec: {maxUnavailable: 1}, status: {conditions: [{type: DisruptionAllowed, reason: SyncFailed}]}}`), never},
		"a pod with no controller":   {s().pod(db).budget(pdb, `{spec: {maxUnavailable: 1}, status: {currentHealthy: 1}}`), never},
		"an empty selector":          {s().pod(db).budget(pdb, strict, `{spec: {selector: null}}`, `{spec: {selector: {}}}`), never},
		"an empty one in v1beta1":    {s().pod(db).budget(pdb, strict, `{spec: {selector: null}}`, `{apiVersion: policy/v1beta1, spec: {selector: {}}}`), ""},
		"two budgets":                {s().pod(db).budget(pdb, spare).budget("shop/more", spare), "OverlappingBudgets shop/db-0 shop/db"},
		"unready, too few healthy":   {s().pod(db, unready).budget(pdb, short), "UnhealthyPod shop/db-0 shop/db"},
		"unready, enough healthy":    {s().pod(db, unready).budget(pdb, spent), ""},
		"unready, AlwaysAllow":       {s().pod(db, unready).budget(pdb, short, `{spec: {unhealthyPodEvictionPolicy: AlwaysAllow}}`), ""},
		"pending":                    {s().pod(db, `{status: {phase: Pending}}`).budget(pdb, strict), ""},
		"finished":                   {s().pod(db, failed, finalizer).budget(pdb, strict), ""},
		"a DaemonSet's":              {s().pod(db, ofDaemonSet, overdue).budget(pdb, strict), ""},
		"a DaemonSet's, finished":    {s().pod(db, ofDaemonSet, overdue, failed, finalizer), "Finalizer shop/db-0 DaemonSet/db"},
		"static":                     {s().pod(db, `{metadata: {annotations: {kubernetes.io/config.mirror: x}}}`).budget(pdb, strict), ""},
		"within its grace":           {s().pod(db, inGrace, finalizer).budget(pdb, strict), ""},
		"past its grace":             {s().pod(db, overdue).budget(pdb, strict), "Terminating shop/db-0"},
		"running, with a finalizer":  {s().pod(db, overdue, finalizer), "Terminating shop/db-0"},
		"a finalizer before 4.14":    {s().pod(db, overdue, finalizer, `{metadata: {deletionGracePeriodSeconds: 0}}`), "Finalizer shop/db-0"},
		"containers have ended":      {s().pod(db, overdue, finalizer, `{status: {containerStatuses: [{state: {terminated: {}}}]}}`), "Finalizer shop/db-0"},
		"on a node that is down":     {s().pod(db, overdue, finalizer, unready, `{status: {containerStatuses: [{state: {running: {}}}]}}`), "Terminating shop/db-0"},
		"a machine with no budget":   {s().pod("vms/x", `{metadata: {labels: {kubevirt.io: virt-launcher}}}`), "VirtualMachine vms/x"},
		"a machine with a budget":    {s().pod(vm).budget("vms/b", strict), "VirtualMachine " + vm + " vms/b"},
		"a machine that has moved":   {s().pod(vm, `{status: {phase: Succeeded}}`), ""},
		"storage that is not held":   {s().pod("rook/rook-ceph-osd-1-a").budget("rook/osd", spare), ""},
		"a role beats a hold":        {s().pod("rook/rook-ceph-osd-1-a", overdue), "Storage rook/rook-ceph-osd-1-a"},
		"a guard": {
			s().pod("openshift-kube-apiserver/g", `{metadata: {labels: {app: guard}}}`).budget("openshift-kube-apiserver/b", strict),
			"Budget openshift-kube-apiserver/g openshift-kube-apiserver/b",
		},
		"in the order of kinds": {
			s().pod("a/x").budget("a/b", spent).pod("b/x", overdue).pod("c/etcd-0").budget("c/b", spent), "Etcd c/etcd-0 c/b, Terminating b/x, Budget a/x a/b",
		},
	} {
		if got := c.held(); got != c.want {
			t.Errorf("%s: got %q, want %q", name, got, c.want)
		}
	}
}

func TestKindsFromWhatWasSaid(t *testing.T) {
	s := func() *scene { return newScene(t) }
	live := func(s *scene) { s.Live = true }
	timedOut := attempt("n0", evicting(db)+": "+timeout)
	reason := func(text string) func(*scene) {
		return func(s *scene) { s.node.State, s.node.Reason = cluster.StateDegraded, text }
	}
	for name, c := range map[string]struct {
		*scene
		want string
	}{
		"a timeout shows no kind":     {s().logs(timedOut), db},
		"a budget's refusal":          {s().logs(refused(db, byBudget), timedOut), "Budget shop/db-0"},
		"the only budget that could":  {s().budget(pdb, strict).budget("shop/web", spare).logs(refused(db, byBudget), timedOut), "BudgetNeverAllows shop/db-0 shop/db"},
		"a webhook's refusal":         {s().logs(refused(db, byWebhook), timedOut), "Webhook shop/db-0"},
		"two budgets":                 {s().logs(attempt("n0", evicting(db)+": This pod has more than one PodDisruptionBudget, which")), "OverlappingBudgets shop/db-0"},
		"a pod that does not end":     {s().logs(attempt("n0", `error when waiting for pod "db-0" in namespace "shop" to terminate: x`)), "Terminating shop/db-0"},
		"another node's pod":          {s().logs(attempt("n1", evicting(db)+": "+timeout)), ""},
		"a refusal alone":             {s().logs(refused("clusters-a/etcd-0", byBudget)), "Etcd clusters-a/etcd-0"},
		"a refusal, and two drains":   {s().logs(refused(db, byBudget)).with(func(s *scene) { s.Nodes["n1"].DesiredDrain = s.node.DesiredDrain }), ""},
		"a pod that has gone":         {s().logs(timedOut).with(live), ""},
		"a pod that a dump lacks":     {s().pod("shop/web", ofDaemonSet).logs(timedOut), ""},
		"a pod that has moved":        {s().pod(db, elsewhere, unready).logs(timedOut), ""},
		"a budget that was relieved":  {s().pod(db).budget(pdb, spare).logs(refused(db, byBudget), timedOut), ""},
		"a budget that was deleted":   {s().pod(db).logs(refused(db, byBudget), timedOut).with(live), ""},
		"a budget that a dump lacks":  {s().pod(db).logs(refused(db, byBudget), timedOut), "Budget shop/db-0"},
		"a webhook precedes a budget": {s().pod(db).budget(pdb, strict).dryRun(db, byWebhook), "Webhook shop/db-0"},
		"a dry run beats the log":     {s().pod(db).logs(refused(db, byWebhook), timedOut).dryRun(db, ""), ""},
		"a dry run and the objects":   {s().pod(db).budget(pdb, strict).dryRun(db, byBudget), "BudgetNeverAllows shop/db-0 shop/db"},
		"a machine that may stop":     {s().pod(vm).dryRun(vm, ""), ""},
		"a machine that migrates":     {s().pod(vm).dryRun(vm, evacuating), ""},
		"a machine's disk":            {s().pod("vms/hp-volume-a").dryRun("vms/hp-volume-a", byKubeVirt+"cannot evict hotplug pod"), ""},
		"a machine that cannot":       {s().pod(vm).dryRun(vm, unmigratable), "VirtualMachine " + vm},
		"an earlier drain's line": {
			s().logs(timedOut).with(func(s *scene) { s.Logs.Controller[0].At, s.node.CordonedSince = now.Add(-time.Hour), now }), "",
		},
		"the daemon's log": {
			s().logs(refused(db, byBudget)).with(func(s *scene) { s.Logs = cluster.Logs{Daemon: map[string][]cluster.LogLine{"n0": s.Logs.Controller}} }), "Budget shop/db-0",
		},
		"a MachineConfigNode": {s().with(func(s *scene) {
			s.NodeReports = map[string]*cluster.NodeReport{"n0": {DrainError: "Error is: " + evicting(db) + `: failed calling webhook "a.b": EOF The drain will not be complete until`}}
		}), "Webhook shop/db-0"},
		"a reason": {
			s().with(reason("failed to drain node (5 tries): [" + evicting(db) + ": " + timeout + ", " + evicting("openshift-etcd/etcd-quorum-guard-7d-x") + ": " + timeout + "]")),
			"Etcd openshift-etcd/etcd-quorum-guard-7d-x, shop/db-0",
		},
		"a reason with no namespace": {s().with(reason(`error when evicting pod "rook-ceph-mon-a-1": ` + timeout)), "Storage rook-ceph-mon-a-1"},
	} {
		if got := c.held(); got != c.want {
			t.Errorf("%s: got %q, want %q", name, got, c.want)
		}
	}
}

func TestRolesByName(t *testing.T) {
	for role, keys := range map[drain.Role][]string{
		drain.EtcdGuard:      {"openshift-etcd/etcd-guard-m0", "openshift-machine-config-operator/etcd-quorum-guard-5f-x"},
		drain.EtcdMember:     {"clusters-a/etcd-2"},
		drain.Guard:          {"openshift-kube-scheduler/openshift-kube-scheduler-guard-m0", "openshift-kube-controller-manager/kube-controller-manager-guard-m0"},
		drain.Storage:        {"a/rook-ceph-mds-fs-a-1", "a/noobaa-db-pg-0", "longhorn-system/instance-manager-r-78f5", "portworx/portworx-kvdb-x"},
		drain.VirtualMachine: {vm},
		drain.Ordinary:       {"a/rook-ceph-operator-1", "a/rook-ceph-osd-prepare-x", "a/instance-manager-1", "openshift-etcd/installer-3-m0", "a/etcd-operator-1", "a/door-guard-1"},
	} {
		for _, key := range keys {
			if got := drain.RoleOf(newScene(t).pod(key).DrainingPods[0]); got != role {
				t.Errorf("%s has role %d, not %d", key, got, role)
			}
		}
	}
}

func TestAdvice(t *testing.T) {
	s := func() *scene { return newScene(t) }
	const (
		guard, guards = "openshift-etcd/etcd-guard-n0", "openshift-etcd/guards"
		relax, remove = "relax the budget", "delete pod"
	)
	for name, c := range map[string]struct {
		*scene
		says, never []string
	}{
		"etcd": {
			s().pod(guard).pod("openshift-etcd/etcd-guard-n1", elsewhere, unready).budget(guards, spent), []string{"etcd-guard-n1 on n1 is not Ready"}, []string{relax, remove},
		},
		"etcd, a cordoned master": {
			s().pod(guard).budget(guards, strict).with(func(s *scene) { s.Nodes["n2"].Cordoned = true }), []string{"n2 is cordoned"}, []string{relax, remove, "n1"},
		},
		"etcd, two budgets": {s().pod(guard).budget(guards, spare).budget("openshift-etcd/old", spare), []string{"openshift-etcd/old", "quorum"}, []string{relax, remove}},
		"a hosted member":   {s().pod("c/etcd-0").pod("c/etcd-1", unscheduled).budget("c/etcd", spent), []string{"c/etcd-1 has no node"}, []string{relax, remove}},
		"a lone member":     {s().pod("c/etcd-0").budget("c/etcd", strict), []string{"only one member"}, []string{relax}},
		"a guard": {
			s().logs(refused("openshift-kube-apiserver/kube-apiserver-guard-n0", byBudget)).with(func(s *scene) { s.Nodes["n1"].Ready, s.Nodes["n1"].Unreachable = false, true }),
			[]string{"n1 is NotReady"}, []string{relax, remove},
		},
		"Ceph, another domain": {
			s().pod("r/rook-ceph-osd-0-a").pod("r/rook-ceph-osd-1-a", elsewhere, unready, `{metadata: {labels: {part: other}}}`).budget("r/zone", `{spec: {maxUnavailable: 0}}`),
			[]string{"rook-ceph-osd-1-a on n1", "active+clean"}, []string{relax, remove},
		},
		"a machine that migrates": {s().pod(vm).dryRun(vm, evacuating), []string{"get vmim"}, []string{"virtctl", remove}},
		"a machine that cannot":   {s().pod(vm).dryRun(vm, unmigratable), []string{"`virtctl -n vms stop win`"}, []string{relax, remove}},
		"a replica":               {s().pod(db).pod("shop/db-1", elsewhere, unready).budget(pdb, spent), []string{"shop/db-1 on n1 is not Ready", "-l part=db"}, []string{relax, remove}},
		"one replica":             {s().pod(db, ofSet).budget(pdb, strict), []string{"`oc -n shop scale StatefulSet/db --replicas=2`", relax}, nil},
		"none spared":             {s().pod(db, ofSet).budget(pdb, `{spec: {maxUnavailable: 0}}`), []string{relax}, []string{"scale"}},
		"no controller":           {s().pod(db).budget(pdb, strict), []string{"edit pdb db"}, []string{remove}},
		"an owned budget": {
			s().pod(db, ofSet).budget(pdb, strict, `{metadata: {ownerReferences: [{kind: LokiStack, name: logs}]}}`), []string{"`oc -n shop edit LokiStack/logs`"}, []string{relax, "scale"},
		},
		"a budget from Git": {
			s().pod(db, unready).budget(pdb, short, `{metadata: {labels: {argocd.argoproj.io/instance: shop}}}`), []string{"Argo CD"}, []string{"patch pdb"},
		},
		"a platform's budget": {s().pod("openshift-x/a", ofSet).budget("openshift-x/a", strict), []string{"the operator of openshift-x"}, []string{relax}},
		"an unready pod":      {s().pod(db, unready, ofSet).budget(pdb, short), []string{"AlwaysAllow", "Unless it is recovering"}, nil},
		"a webhook that fails": {
			s().pod(db).dryRun(db, `failed calling webhook "a.example.com": EOF`), []string{"does not answer. Find a.example.com"}, []string{"budget"},
		},
		"a long grace":     {s().pod(db, inGrace), []string{"2026-01-01T13:00:00Z"}, nil},
		"a name is a word": {s().pod("shop/a; reboot", overdue), []string{"describe pod 'a; reboot'"}, nil},
	} {
		g, words := NewWithT(t), c.words()
		for _, part := range c.says {
			g.Expect(words).To(ContainSubstring(part), name)
		}
		for _, part := range append(c.never, "%!", "n0 is", "on n0") {
			g.Expect(strings.ToLower(words)).NotTo(ContainSubstring(part), name)
		}
	}
}

func TestWordsDependOnNeitherOrderNorTime(t *testing.T) {
	s := newScene(t)
	for i := range 30 {
		s.pod(fmt.Sprint("a", i, "/x"), ofSet).budget(fmt.Sprint("a", i, "/b"), []string{strict, spent}[i%2]).pod(fmt.Sprint("b/x", i), overdue)
	}
	before := s.words()
	slices.Reverse(s.DrainingPods)
	slices.Reverse(s.Budgets)
	s.Now = s.Now.Add(time.Hour)
	NewWithT(t).Expect(s.words()).To(And(Equal(before), WithTransform(func(words string) int { return len(words) }, BeNumerically("<", 3000))))
}
