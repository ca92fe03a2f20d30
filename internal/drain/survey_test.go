package drain_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	. "github.com/onsi/gomega"
	"k8s.io/apimachinery/pkg/labels"

	"mcremediation.io/operator/internal/cluster"
	"mcremediation.io/operator/internal/drain"
	"mcremediation.io/operator/internal/pick"
)

const closed = `{spec: {maxUnavailable: 0}, status: {expectedPods: 1, currentHealthy: 1, desiredHealthy: 1}}`

func labelled(pairs string) string { return "{metadata: {labels: {" + pairs + "}}}" }

func selecting(pairs string) string { return "{spec: {selector: {matchLabels: {" + pairs + "}}}}" }

func (s *scene) survey(instances ...*cluster.Instance) *drain.Survey {
	survey := drain.NewSurvey(s.Budgets)
	for _, pod := range slices.Concat(s.DrainingPods, s.Peers) {
		survey.Add(pod, now)
	}
	for _, instance := range instances {
		survey.AddInstance(instance)
	}
	return survey
}

// surveyByGlances adds only the pods that their metadata calls for. Bystanders keep that from being the whole namespace.
func (s *scene) surveyByGlances() *drain.Survey {
	survey, pods := drain.NewSurvey(s.Budgets), slices.Concat(s.DrainingPods, s.Peers)
	for _, pod := range pick.Where(pods, func(pod *cluster.Pod) bool { return pod.Node != "" }) {
		survey.Glance(&cluster.Pod{
			Namespace: pod.Namespace, Name: pod.Name, Labels: pod.Labels, Owner: pod.Owner, Evictable: pod.Evictable, Terminating: pod.Terminating, GraceEnds: pod.GraceEnds,
		}, now)
		survey.Glance(&cluster.Pod{Namespace: pod.Namespace, Name: "bystander"}, now)
	}
	for _, query := range survey.Queries() {
		for _, pod := range pods {
			matches := func(text string) bool {
				selector, err := labels.Parse(text)
				return err == nil && selector.Matches(pod.Labels)
			}
			if pod.Namespace == query.Namespace && (len(query.Selectors) == 0 || slices.ContainsFunc(query.Selectors, matches)) {
				survey.Add(pod, now)
			}
		}
	}
	return survey
}

// prospects gives each held pod as "kind pod", with a question mark if it may well go.
func prospects(survey *drain.Survey) string {
	var all []string
	for _, p := range survey.Outlook().Held {
		if all = append(all, fmt.Sprint(p.Kind(), " ", p.Pod.Name)); p.Doubt != "" {
			all[len(all)-1] += "?"
		}
	}
	return strings.Join(all, ", ")
}

func (s *scene) osd(id, zone string, parts ...string) *scene {
	return s.pod("odf/rook-ceph-osd-"+id+"-x", append(parts, labelled("app: rook-ceph-osd, id: o"+id+", zone: "+zone))...)
}

func (s *scene) zoneBudgets(zones ...string) *scene {
	for _, zone := range zones {
		s.budget("odf/rook-ceph-osd-zone-"+zone, closed, selecting("zone: "+zone))
	}
	return s
}

func TestWhatASurveyForesees(t *testing.T) {
	const (
		static   = `{metadata: {annotations: {kubernetes.io/config.mirror: x}}}`
		lenient  = `{spec: {unhealthyPodEvictionPolicy: AlwaysAllow}}`
		stale    = `{metadata: {generation: 2}, status: {observedGeneration: 1}}`
		either   = `{spec: {selector: {matchLabels: null, matchExpressions: [{key: part, operator: In, values: [db, web]}]}}}`
		database = "cnpg.io/cluster: pg, cnpg.io/instanceRole: "
	)
	in := func() *scene { return newScene(t) }
	primary := func() *scene {
		return in().pod("a/pg-1", labelled(database+"primary")).budget("a/pg-primary", strict, selecting(database+"primary"))
	}
	for name, c := range map[string]struct {
		*scene
		want string
	}{
		"a budget with room":             {in().pod("a/db").budget("a/db", spare), ""},
		"a budget that needs every pod":  {in().pod("a/db").budget("a/db", strict), "BudgetNeverAllows db"},
		"one in another namespace":       {in().pod("a/db").budget("b/db", strict), ""},
		"one for other pods":             {in().pod("a/db").budget("a/web", strict, selecting("tier: web")), ""},
		"one with a set of values":       {in().pod("a/db").budget("a/db", strict, either), "BudgetNeverAllows db"},
		"two budgets with room":          {in().pod("a/db").budget("a/db", spare).budget("a/all", spare, either), "OverlappingBudgets db"},
		"a budget that is used up":       {in().pod("a/db-0").pod("a/db-1", unready).budget("a/db", spent), "Budget db-0"},
		"too few healthy pods":           {in().pod("a/db", unready).budget("a/db", short), "UnhealthyPod db"},
		"a budget that lets those go":    {in().pod("a/db", unready).budget("a/db", short, lenient), ""},
		"a status that lags":             {in().pod("a/db").budget("a/db", spare, stale), "Budget db?"},
		"pods that no budget holds":      {in().pod("a/1", failed).pod("a/2", unscheduled).pod("a/3", ofDaemonSet).pod("a/4", static).pod("a/5", inGrace).budget("a/db", closed), ""},
		"pods that never go":             {in().pod("a/1", overdue).pod("a/2", overdue, failed, finalizer), "Terminating 1, Finalizer 2"},
		"Ceph at rest":                   {in().osd("0", "a").osd("1", "b").budget("odf/rook-ceph-osd", spare), ""},
		"Ceph at rest before Rook 1.5":   {in().osd("0", "a").budget("odf/rook-ceph-osd-0", closed, selecting("id: o0")), ""},
		"the same with a disk down":      {in().osd("0", "a").osd("1", "b", unscheduled).budget("odf/rook-ceph-osd-0", closed, selecting("id: o0")), "Storage rook-ceph-osd-0-x"},
		"Ceph with a zone down":          {in().osd("0", "a", unready).osd("1", "b").zoneBudgets("b"), "Storage rook-ceph-osd-1-x"},
		"Ceph waiting for a zone":        {in().osd("0", "a").osd("1", "b").zoneBudgets("b"), "Storage rook-ceph-osd-1-x"},
		"Ceph with no sign of trouble":   {in().osd("1", "b").zoneBudgets("b"), "Storage rook-ceph-osd-1-x?"},
		"a user's budget over Ceph":      {in().osd("0", "a").budget("odf/everything", closed), "Storage rook-ceph-osd-0-x"},
		"Longhorn at rest":               {in().pod("longhorn/instance-manager-a").budget("longhorn/a", strict), "Storage instance-manager-a?"},
		"a database of one instance":     {primary(), "BudgetNeverAllows pg-1"},
		"a database that can switch":     {primary().pod("a/pg-2", labelled(database+"replica")), "BudgetNeverAllows pg-1?"},
		"one whose replica is not Ready": {primary().pod("a/pg-2", labelled(database+"replica"), unready), "BudgetNeverAllows pg-1"},
	} {
		NewWithT(t).Expect(prospects(c.survey())).To(Equal(c.want), name)
		NewWithT(t).Expect(prospects(c.surveyByGlances())).To(Equal(c.want), "by glances: "+name)
	}
}

func TestAFinalizerGetsAMomentInARunningCluster(t *testing.T) {
	const justDeleted = `{metadata: {deletionTimestamp: "2026-01-01T11:59:50Z"}}`
	survey := drain.NewSurvey(nil)
	survey.Live = true
	for _, pod := range newScene(t).pod("a/new", justDeleted, failed, finalizer).pod("a/old", overdue, failed, finalizer).DrainingPods {
		survey.Add(pod, now)
	}
	NewWithT(t).Expect(prospects(survey)).To(Equal("Finalizer old"))
}

func TestAVirtualMachineIsJudgedByItsInstance(t *testing.T) {
	g := NewWithT(t)
	bare := newScene(t).pod("vms/virt-launcher-win-abcde")
	budgeted := newScene(t).pod("vms/virt-launcher-win-abcde").pod("vms/hp-volume-a").budget("vms/kubevirt-disruption-budget-x", strict)
	for _, s := range []*scene{bare, budgeted} {
		g.Expect(prospects(s.survey(&cluster.Instance{Namespace: "vms", Name: "win", Moves: true}))).To(BeEmpty())
		g.Expect(prospects(s.survey(&cluster.Instance{Namespace: "vms", Name: "win", Pinned: true}))).To(Equal("VirtualMachine virt-launcher-win-abcde"))
		g.Expect(s.survey().Outlook()).To(And(HaveField("Held", BeEmpty()), HaveField("UnknownMachines", HaveLen(1))))
	}
	stopped := &cluster.Instance{Namespace: "vms", Name: "win"}
	g.Expect(prospects(bare.survey(stopped))).To(BeEmpty())
	held := budgeted.survey(stopped).Outlook().Held
	g.Expect(held).To(HaveLen(1))
	g.Expect(drain.Foretell([]drain.Verdict{held[0].Verdict})).To(ContainSubstring("kubevirt-disruption-budget-x allows no eviction"))
}

func TestAdviceAheadOfADrain(t *testing.T) {
	advise := func(s *scene) string {
		survey := s.survey()
		return survey.Advise(s.Snapshot, survey.Outlook().Held[0].Verdict)
	}
	g := NewWithT(t)
	g.Expect(advise(newScene(t).pod("a/db-0").pod("a/db-1", unready).budget("a/db", spent))).To(HavePrefix("At present a/db-1 on n0 is not Ready."))
	g.Expect(advise(newScene(t).osd("0", "a", unready).osd("1", "b").zoneBudgets("b"))).To(ContainSubstring("odf/rook-ceph-osd-0-x on n0 is not Ready"))
	g.Expect(advise(newScene(t).pod("a/db-0", ofSet).budget("a/db", strict))).To(And(ContainSubstring("--replicas=2"), Not(ContainSubstring("this drain"))))
}

func TestOnlyNamespacesWhoseBudgetsChangedAreReadAgain(t *testing.T) {
	const roomier = `{status: {currentHealthy: 4, disruptionsAllowed: 2}}`
	g := NewWithT(t)
	earlier := newScene(t).pod("kept/a").pod("mended/b").pod("gone/c").
		budget("kept/db", strict).budget("mended/db", strict).budget("gone/db", strict).budget("busy/db", spare).survey()
	later := newScene(t).pod("mended/b").pod("new/d").
		budget("kept/db", strict).budget("mended/db", spare).budget("new/db", strict).budget("busy/db", spare, roomier).survey()
	g.Expect(later.ChangedSince(earlier)).To(Equal([]string{"gone", "mended", "new"}))

	later.TakeOver(earlier, []string{"gone", "new"})
	g.Expect(prospects(later)).To(Equal("BudgetNeverAllows a, BudgetNeverAllows b, BudgetNeverAllows d"))
	g.Expect(later.ChangedSince(earlier)).To(Equal([]string{"gone", "new"}), "the namespace that was put off is still as it was")
}

func TestHoldsThatCanEndByThemselvesAreReadAgain(t *testing.T) {
	s := newScene(t).pod("going/a", overdue).pod("held/b").budget("held/db", strict).pod("pinned/virt-launcher-win-abcde").pod("vms/virt-launcher-win-abcde")
	survey := s.survey(&cluster.Instance{Namespace: "pinned", Name: "win", Pinned: true}, &cluster.Instance{Namespace: "vms", Name: "win", Moves: true})
	NewWithT(t).Expect(survey.Fleeting()).To(Equal([]string{"going", "pinned"}))
}

func TestABudgetWhosePodsAreAllUnreadyAndUnseenIsUnmatched(t *testing.T) {
	survey := newScene(t).budget("a/db", closed, `{status: {currentHealthy: 0}}`).budget("a/idle", closed, `{status: {currentHealthy: 0, expectedPods: 0}}`).survey()
	NewWithT(t).Expect(survey.Outlook().Unmatched).To(ConsistOf(HaveField("Name", "db")))
}
