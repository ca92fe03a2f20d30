package agent_test

import (
	"testing"

	. "github.com/onsi/gomega"

	"mcremediation.io/operator/internal/agent"
)

// Any result fits a termination message, and keeps its outcome.
func FuzzParseResult(f *testing.F) {
	f.Add(string(agent.Result{Outcome: agent.Done, Message: "é\"", Config: "a", Paths: []string{"/a", "/b"}}.Encode()))
	f.Fuzz(func(t *testing.T, message string) {
		result, err := agent.ParseResult(message)
		if err != nil {
			return
		}
		g, encoded := NewWithT(t), result.Encode()
		g.Expect(len(encoded)).To(BeNumerically("<", agent.MaxResultSize))
		g.Expect(agent.ParseResult(string(encoded))).To(HaveField("Outcome", result.Outcome))
	})
}
