package policy_test

import (
	"testing"

	. "github.com/onsi/gomega"

	"mcremediation.io/operator/api/v1alpha1"
	"mcremediation.io/operator/internal/repair/policy"
)

func TestGatesOfANodeThatIsNotReady(t *testing.T) {
	cautious := []v1alpha1.Caution{v1alpha1.CautionNodeNotReady}
	for name, c := range map[string]struct {
		facts
		cautions    []v1alpha1.Caution
		unreachable bool
		want        v1alpha1.Reason
	}{
		"planned for a Ready node":  {facts: facts{approved: true}, want: v1alpha1.ReasonNodeNotReady},
		"automatic":                 {cautions: cautious, want: v1alpha1.ReasonApprovalRequired},
		"approved":                  {facts: facts{approved: true}, cautions: cautious},
		"unreachable since":         {facts: facts{approved: true}, cautions: cautious, unreachable: true, want: v1alpha1.ReasonNodeNotReady},
		"budget spent":              {facts: facts{approved: true, otherDown: true}, cautions: cautious},
		"another master is down":    {facts: facts{approved: true, master: true, otherDown: true}, cautions: cautious, want: v1alpha1.ReasonControlPlane},
		"another remediator has it": {facts: facts{approved: true, leased: true}, cautions: cautious, want: v1alpha1.ReasonNodeLeased},
	} {
		s := c.situation()
		s.Nodes["n0"].Ready, s.Nodes["n0"].Unreachable = false, c.unreachable
		s.Findings[0].Steps = []v1alpha1.Step{{Action: v1alpha1.ActionRetargetNode, Node: "n0", Config: "next", Cautions: c.cautions}}
		judge := policy.NewJudge(s)
		NewWithT(t).Expect(judge.Start(c.caseFor(judge)).Reason).To(Equal(c.want), name)
	}
}
