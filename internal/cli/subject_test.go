package cli_test

import (
	"fmt"
	"os"
	"strings"
	"testing"

	. "github.com/onsi/gomega"
)

// withNodes adds nodes to the pool storage of a recording, each Done on a config that the pool has left.
func withNodes(t *testing.T, recording string, names ...string) string {
	input := readRecording(t, recording)
	for _, name := range names {
		input += fmt.Sprintf(`{"kind":"Node","metadata":{"name":%q,"labels":{"node-role.kubernetes.io/storage":""},"annotations":{"%[2]sstate":"Done",`+
			`"%[2]scurrentConfig":"rendered-storage-a47351272ffb902cffe60904431fa6ff","%[2]sdesiredConfig":"rendered-storage-a47351272ffb902cffe60904431fa6ff"}},"status":{"conditions":[{"type":"Ready","status":"True"}]}}`,
			name, "machineconfiguration.openshift.io/")
	}
	return input
}

const staleTarget = "4.20/failed-after-drain/3-pool-annotated.json"

func TestDiagnoseTakesANodeOrAPool(t *testing.T) {
	g := NewWithT(t)
	for _, args := range []string{
		"storage-0", "node/storage-0", "nodes/storage-0", "Node/storage-0", "node storage-0", "storage", "pool/storage", "mcp/storage", "storage storage-0",
		"machineconfigpool.machineconfiguration.openshift.io/storage",
	} {
		result := run(t, append([]string{"diagnose", "-o", "json", "--from", recording(staleTarget)}, strings.Fields(args)...)...).expect(t, 1)
		g.Expect(result.findings(t)).To(ConsistOf(HaveField("Subject.Name", "storage-0")), args)
	}
	const refused = "4.20/dropin-conflict/1-render-refused.json"
	g.Expect(run(t, "diagnose", "-o", "json", "--from", recording(refused), "node/worker-0").expect(t, 1).findings(t)).To(
		ConsistOf(HaveField("Subject.Name", "worker")), "a pool that cannot render holds up each of its nodes")
}

func TestASoundSubjectIsNotASoundCluster(t *testing.T) {
	input := withNodes(t, staleTarget, "waiting")
	out := runWithInput(t, input, "diagnose", "--from", "-", "waiting").expect(t, 0, "held up by storage-0", "The rest of the cluster has 1 finding, on Node/storage-0")
	NewWithT(t).Expect(out.stdout).NotTo(ContainSubstring("Nothing is stuck"))
	runWithInput(t, input, "diagnose", "--from", "-", "waiting", "-o", "json").expect(t, 0, `"findings": []`, `"elsewhere"`)
}

func TestANameThatFitsNothingIsRefused(t *testing.T) {
	input := withNodes(t, staleTarget, "storage", "ip-10-0-1-7.ec2.internal")
	t.Chdir(t.TempDir())
	NewWithT(t).Expect(os.Mkdir("gathered", 0o700)).To(Succeed())
	for arg, message := range map[string]string{
		"storgae-0": `the dump has no node or pool "storgae-0": did you mean node/storage-0?`, "ip-10-0-1-7": "did you mean node/ip-10-0-1-7.ec2.internal?",
		"pool/storage-0": `has no pool "storage-0": did you mean node/storage-0?`, "storage": "write node/storage or pool/storage",
		"gathered": "its own --from", "./dumps/b.tar.gz": "its own --from", "node/": "neither node/NAME nor pool/NAME", "/storage-0": "neither",
	} {
		NewWithT(t).Expect(runWithInput(t, input, "diagnose", "--from", "-", arg).expect(t, 2, message).stdout).To(BeEmpty(), arg)
	}
}

func TestExplainNeedsNoCluster(t *testing.T) {
	t.Setenv("KUBECONFIG", os.DevNull)
	advice := run(t, "diagnose", "-o", "json", "--from", recording(staleTarget)).findings(t)[0].Advice
	_, command, _ := strings.Cut(advice, "To read more, run: oc mcr ")
	run(t, strings.Fields(command)...).expect(t, 0, "StaleTarget\n", "Looks like:", "Repair:")
	run(t, "explain", "filedrift").expect(t, 0, "FileDrift\n")
	run(t, "explain").expect(t, 0, "FIPSDropped", "OperatorDegraded", "BudgetNeverAllows", "RestoreFiles")
	run(t, "explain", "FileDirft").expect(t, 2, "did you mean FileDrift?")
	run(t, "explain", "FileDrift", "Stalled").expect(t, 2, "name one")
}
