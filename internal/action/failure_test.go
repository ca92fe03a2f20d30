package action_test

import (
	"os/exec"
	"strings"
	"testing"

	. "github.com/onsi/gomega"

	"mcremediation.io/operator/api/v1alpha1"
	"mcremediation.io/operator/internal/action"
	"mcremediation.io/operator/internal/mco"
)

const unmark = v1alpha1.AbandonedConfigsAnnotation + "-"

func TestNothingFollowsACommandThatFailed(t *testing.T) {
	var (
		force      = v1alpha1.Step{Action: v1alpha1.ActionForceReapply, Node: "n", Config: moveOn.Config}
		quarantine = v1alpha1.Step{Action: v1alpha1.ActionQuarantineConfig, Config: "99-bad", Labels: map[string]string{"a": "b"}, Pools: []string{"worker"}}
	)
	for name, c := range map[string]struct {
		steps   []v1alpha1.Step
		refused string
		writes  int
	}{
		"parking":            {[]v1alpha1.Step{park, undo, moveOn}, "annotate*parked*", 0},
		"reading the reason": {[]v1alpha1.Step{park, undo, moveOn}, "get*={.metadata.annotations.machineconfiguration??openshift??io/reason}", 1},
		"the note":           {[]v1alpha1.Step{park, undo, moveOn}, "annotate*/reason=*", 1},
		"the debug pod":      {[]v1alpha1.Step{park, undo, moveOn}, "debug*", 3},
		"retarget, force":    {[]v1alpha1.Step{moveOn, force}, "annotate*/desiredConfig=*", 0},
		"the note, force":    {[]v1alpha1.Step{force}, "annotate*/reason=*", 0},
		"saving the labels":  {[]v1alpha1.Step{quarantine}, "annotate*machineconfig/*", 0},
		"taking the labels":  {[]v1alpha1.Step{quarantine}, "label*", 1},
	} {
		t.Run(name, func(t *testing.T) {
			h := newHost(t, files(file("/etc/a", "good")))
			h.addConfig(bad, files())
			h.write("/../refused", c.refused, 0o600)
			output, err := h.paste(c.steps...)
			h.Expect(err).To(HaveOccurred())
			h.Expect(output).To(Equal("refused\n"))
			h.Expect(strings.Count(h.read("/../oc.log"), "\n")).To(Equal(c.writes))
			h.Expect(h.at("/etc/a")).To(Equal("absent"))
			for _, line := range action.Commands(h.Snapshot, c.steps) {
				h.Expect(exec.Command("/bin/sh", "-nc", line).Run()).To(Succeed(), "each line is a command of its own")
			}
		})
	}
}

func TestAnEchoOfTheScriptIsNoSuccess(t *testing.T) {
	h := newHost(t, files())
	h.write("/../bin/oc", "#!/bin/sh\nprintf %s \"$*\"\n", 0o700)
	output, err := h.paste(restore, moveOn)
	h.Expect(err).To(HaveOccurred())
	h.Expect(output).To(And(ContainSubstring("echo Succeeded."), Not(ContainSubstring(moveOn.Config))))
}

func TestTheMarkStaysIfAConfigIsLacking(t *testing.T) {
	const earlier = "rendered-worker-earlier"
	for _, lacking := range []string{good, bad, earlier, ""} {
		h := newHost(t, files(file("/etc/a", "good")))
		h.addConfig(bad, files())
		h.addConfig(earlier, files())
		h.Nodes["n"].Abandoned = []string{earlier, mco.ForcedName(good)}
		delete(h.Configs, lacking)
		h.mustPaste(undo)
		h.Expect(h.read("/etc/a")).To(Equal("good"))
		h.Expect(strings.Contains(h.read("/../oc.log"), unmark)).To(Equal(lacking == ""), lacking)
		h.Expect(strings.Contains(action.Commands(h.Snapshot, []v1alpha1.Step{undo})[1], "without "+lacking)).To(Equal(lacking != ""), lacking)
	}
}

func TestAFailedReadErasesNoMark(t *testing.T) {
	h := newHost(t, files())
	h.Nodes["n"].Abandoned = []string{"a", "b"}
	h.write("/../refused", "get*", 0o600)
	h.mustPaste(park)
	h.Expect(h.read("/../oc.log")).To(HaveSuffix("=a,b," + bad + "\n"))
}
