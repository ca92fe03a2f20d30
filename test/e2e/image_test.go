package e2e_test

import (
	"encoding/json"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"testing"

	. "github.com/onsi/gomega"

	"mcremediation.io/operator/api/v1alpha1"
	"mcremediation.io/operator/internal/report"
	"mcremediation.io/operator/test/rig"
	"mcremediation.io/operator/test/sim"
)

var layeredWorker = sim.Pool{Name: "worker", Nodes: 1, ImageMode: true}

func awaitImage(r *rig.Rig, image string) {
	r.T.Helper()
	r.Eventually(func() map[string]string { return r.Node("worker-0").Annotations }).Should(HaveKeyWithValue(sim.CurrentImage, image))
	r.AwaitUpdated("worker")
}

func TestAFailedBuildIsRepeatedOnce(t *testing.T) {
	r := start(t, v420, layeredWorker)
	r.FailBuild("worker", "first")
	r.Drift("worker-0")
	r.StartOperator()
	policy := r.Policy(rig.Automatic)
	r.Expect(r.AwaitRepair("pool-worker-1", human, v1alpha1.ReasonNoSafeAction).Status.Finding.Advice).To(ContainSubstring("degraded (worker-0)"))

	r.Approve(r.AwaitRepair(firstRepair, awaiting, v1alpha1.ReasonApprovalRequired))
	r.Expect(rig.Actions(r.AwaitSuccess(firstRepair))).To(Equal("RestoreFiles"))
	r.Expect(r.Sim.Counts("worker-0")).To(BeZero())

	r.Sim.SetBuildOutcome(sim.BuildsSucceed)
	r.Approve(r.AwaitRepair("pool-worker-1", awaiting, v1alpha1.ReasonApprovalRequired))
	r.Expect(rig.Actions(r.AwaitSuccess("pool-worker-1"))).To(Equal("RebuildImage"))
	r.Expect(r.Metric(`mcremediation_actions_total{action="RebuildImage",result="Succeeded"}`)).To(BeEquivalentTo(1))
	awaitImage(r, sim.BuiltImage(2))

	r.Edit(policy, func() { policy.Spec.Actions.RebuildImage = v1alpha1.PermissionAutomatic })
	before := r.Sim.BuildsStarted()
	r.FailBuild("worker", "second")
	r.AwaitRepair("pool-worker-2", failed, v1alpha1.ReasonStillStuck)
	r.AwaitRepair("pool-worker-3", human, v1alpha1.ReasonNoSafeAction)
	r.StopOperator()
	r.Must(r.Client.DeleteAllOf(t.Context(), &v1alpha1.MCRepair{}))
	r.StartOperator(rig.Operator{Installed: true})
	r.Expect(r.AwaitRepair("pool-worker-1", human, v1alpha1.ReasonNoSafeAction).Status.Finding.Advice).To(ContainSubstring("once more already"))
	r.CLI(1, "", "repair", "--yes", "--beside-operator")
	r.Expect(r.Sim.BuildsStarted()).To(Equal(before + 2))
}

func TestTheCommandRetargetsToAPairAndRebuilds(t *testing.T) {
	r := start(t, v420, layeredWorker)
	good := r.StaleImage("worker")
	r.StartOperator()
	r.Policy(rig.Automatic)
	r.Expect(r.AwaitRepair(firstRepair, awaiting, v1alpha1.ReasonApprovalRequired).Status.Plan.Steps).To(ConsistOf(HaveField("Image", good)))
	r.StopOperator()

	r.CLI(0, "", "repair", "--yes")
	awaitImage(r, good)
	r.Expect(r.Sim.Counts("worker-0")).To(Equal(sim.Counts{Reboots: 2}))

	r.FailBuild("worker", "next")
	r.Sim.SetBuildOutcome(sim.BuildsSucceed)
	stdout, _ := r.CLI(0, "", "repair", "--yes")
	r.Expect(stdout).To(ContainSubstring("has succeeded"))
	awaitImage(r, sim.BuiltImage(4))
}

func TestImageModeIsRepairedByHand(t *testing.T) {
	r := start(t, v420, layeredWorker)
	tools := t.TempDir()
	r.Must(os.Symlink(filepath.Join(os.Getenv("KUBEBUILDER_ASSETS"), "kubectl"), filepath.Join(tools, "oc")))
	paste := func(command string) (string, error) {
		shell := exec.CommandContext(t.Context(), "sh", "-c", command)
		shell.Env = []string{"PATH=" + tools, "HOME=" + tools, "KUBECONFIG=" + r.Kubeconfig()}
		output, err := shell.CombinedOutput()
		return string(output), err
	}
	finding := func() report.Finding {
		var answer report.Diagnosis
		stdout, _ := r.CLI(1, "", "diagnose", "-o", "json")
		r.Must(json.Unmarshal([]byte(stdout), &answer))
		return answer.Findings[0]
	}

	r.BadImage("worker")
	wayOut := regexp.MustCompile("`(oc [^`]*)`").FindAllStringSubmatch(finding().Advice, -1)
	r.Expect(wayOut).To(HaveLen(3), "pause, turn back, unpause")
	r.Expect(paste(wayOut[0][1])).To(ContainSubstring("patched"))
	r.Expect(paste(wayOut[1][1])).To(ContainSubstring("annotated"))
	r.FailBuild("worker", "correction")

	r.Sim.SetBuildOutcome(sim.BuildsSucceed)
	rebuild := finding().Commands[0]
	r.Expect(paste(rebuild)).To(ContainSubstring("annotated"))
	r.Eventually(r.PoolImage).WithArguments("worker").Should(Equal(sim.BuiltImage(3)))
	_, err := paste(rebuild)
	r.Expect(err).To(HaveOccurred(), "a build that has succeeded is not deleted")
	r.Expect(paste(wayOut[2][1])).To(ContainSubstring("patched"))
	awaitImage(r, sim.BuiltImage(3))
}
