package plan_test

import (
	"testing"

	. "github.com/onsi/gomega"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"mcremediation.io/operator/api/v1alpha1"
	"mcremediation.io/operator/internal/cluster"
	"mcremediation.io/operator/internal/repair/plan"
)

func TestAPlanSaysWhatItCosts(t *testing.T) {
	step := func(action v1alpha1.Action, config string) v1alpha1.Step {
		return v1alpha1.Step{Action: action, Node: "n", Config: config}
	}
	restore, force := step(v1alpha1.ActionRestoreFiles, "a"), step(v1alpha1.ActionForceReapply, "b")
	back, onward := step(v1alpha1.ActionRetargetNode, "a"), step(v1alpha1.ActionRetargetNode, "b")
	for name, tc := range map[string]struct {
		version, desired string
		steps            []v1alpha1.Step
		disruptive       bool
		cost             string
	}{
		"restore":                    {"4.20.0", "a", []v1alpha1.Step{restore}, false, "No drain and no reboot."},
		"restore before an update":   {"4.20.0", "b", []v1alpha1.Step{restore}, true, "drains and reboots n. It changes the OS image to os:2."},
		"retarget back":              {"4.20.0", "b", []v1alpha1.Step{back}, true, "should finish without a reboot."},
		"retarget back, on 4.6":      {"4.6.0", "b", []v1alpha1.Step{back}, true, "as a rule drains and reboots n."},
		"retarget and force":         {"4.20.0", "a", []v1alpha1.Step{onward, force}, true, "first. This drains and reboots n. It changes the OS image to os:2."},
		"harmless after disruptive":  {"4.20.0", "a", []v1alpha1.Step{force, restore}, true, "This drains and reboots n. It changes the OS image to os:2."},
		"an action with no row":      {"4.20.0", "a", []v1alpha1.Step{step("Undeclared", "a")}, true, "expect a drain and a reboot."},
		"a node that cannot be seen": {"4.20.0", "a", []v1alpha1.Step{{Action: v1alpha1.ActionRestoreFiles, Node: "gone"}}, true, "expect a drain and a reboot."},
	} {
		t.Run(name, func(t *testing.T) {
			s := &cluster.Snapshot{
				Version: tc.version, Nodes: map[string]*cluster.Node{"n": {Name: "n", CurrentConfig: "a", DesiredConfig: tc.desired}},
				Configs: map[string]*cluster.Config{"a": {OSImageURL: "os:1"}, "b": {OSImageURL: "os:2"}},
			}
			NewWithT(t).Expect(plan.Make(s, tc.steps, nil).Plan).To(And(HaveField("Disruptive", tc.disruptive), HaveField("Description", HaveSuffix(tc.cost))))
		})
	}
}

func TestAPlanKnowsAnUpdateThatNeedsNoReboot(t *testing.T) {
	file := func(path string) *cluster.Config {
		return &cluster.Config{Entries: []cluster.Entry{{Key: path, Content: cluster.EmptyContent}}}
	}
	const reload, reboot = "reloads crio.service on n, with no reboot", "drains and reboots n"
	for name, tc := range map[string]struct {
		change func(*cluster.Snapshot)
		cost   string
	}{
		"a file with a rule":       {func(*cluster.Snapshot) {}, reload},
		"a file with none":         {func(s *cluster.Snapshot) { s.Configs["b"] = file("/etc/motd") }, reboot},
		"a policy that is unread":  {func(s *cluster.Snapshot) { s.Live = false }, reboot},
		"a release that is unread": {func(s *cluster.Snapshot) { s.Version = "" }, reboot},
		"hidden contents":          {func(s *cluster.Snapshot) { s.Configs["a"].Redacted = true }, reboot},
		"a costly update under way": {func(s *cluster.Snapshot) {
			s.Configs["c"], s.Nodes["n"].DesiredConfig, s.Nodes["n"].State = file("/etc/motd"), "c", cluster.StateWorking
		}, reboot},
	} {
		s := &cluster.Snapshot{
			Live: true, Version: "4.20.0", Nodes: map[string]*cluster.Node{"n": {Name: "n", CurrentConfig: "a", DesiredConfig: "a"}},
			Configs: map[string]*cluster.Config{"a": {}, "b": file("/etc/containers/policy.json")},
		}
		tc.change(s)
		made := plan.Make(s, []v1alpha1.Step{{Action: v1alpha1.ActionRetargetNode, Node: "n", Config: "b"}}, nil).Plan
		NewWithT(t).Expect(made).To(And(HaveField("Disruptive", true), HaveField("Description", ContainSubstring(tc.cost))), name)
	}
}

func TestIDChangesWithAllThatItStandsFor(t *testing.T) {
	g := NewWithT(t)
	r := &v1alpha1.MCRepair{ObjectMeta: metav1.ObjectMeta{UID: "a"}}
	g.Expect(plan.ID(r)).To(BeEmpty())
	seen := map[string]bool{"": true}
	for _, change := range []func(){
		func() { r.Status.Plan = &v1alpha1.Plan{} },
		func() { r.UID = "b" },
		func() { r.Status.PlanRevision++ },
		func() { r.Status.Finding.Cause = v1alpha1.CauseFileDrift },
		func() { r.Status.Plan.Steps = []v1alpha1.Step{{}} },
		func() { r.Status.Plan.FollowUps = []v1alpha1.Step{{}} },
	} {
		change()
		g.Expect(seen).NotTo(HaveKey(plan.ID(r)))
		seen[plan.ID(r)] = true
	}
}
