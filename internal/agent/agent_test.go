package agent_test

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"mcremediation.io/operator/internal/agent"
)

func TestPodPassesEachTaskOnlyWhatItNeeds(t *testing.T) {
	common := []string{"--root=/host", "--termination-log=/dev/termination-log", "--boot-id=boot", "--timeout=1m30s"}
	for _, tc := range []struct {
		task    agent.Task
		flags   []string
		usesAPI bool
	}{
		{agent.RestoreFiles, []string{"--step-id=step", "--config=rendered"}, false},
		{agent.ForceReapply, []string{"--step-id=step", "--config=rendered"}, false},
		{agent.ExportConfig, []string{"--config=rendered", "--secret=ns/name"}, true},
	} {
		t.Run(string(tc.task), func(t *testing.T) {
			spec := agent.Pod("pod", "ns", "image", agent.Request{
				Task: tc.task, Node: "worker-1", BootID: "boot", StepID: "step", Config: "rendered", Secret: "ns/name", Timeout: 90 * time.Second,
			}).Spec
			container := spec.Containers[0]
			if diff := cmp.Diff(append(append([]string{string(tc.task)}, common...), tc.flags...), container.Args); diff != "" {
				t.Errorf("args (-want +got):\n%s", diff)
			}
			if *spec.AutomountServiceAccountToken != tc.usesAPI || container.VolumeMounts[0].ReadOnly != tc.usesAPI {
				t.Error("a pod must have either a token or a writable host, never both")
			}
			if spec.NodeName != "worker-1" || spec.RestartPolicy != "Never" || *spec.ActiveDeadlineSeconds != 390 {
				t.Errorf("node %q, restart policy %q, deadline %d", spec.NodeName, spec.RestartPolicy, *spec.ActiveDeadlineSeconds)
			}
		})
	}
}

// A kubelet makes room for a critical pod by evicting others, whatever their disruption budgets.
func TestPodRequestsNothingThatWouldEvictAWorkload(t *testing.T) {
	resources := agent.Pod("pod", "ns", "image", agent.Request{Task: agent.RestoreFiles}).Spec.Containers[0].Resources
	if len(resources.Requests) > 0 || len(resources.Limits) > 0 {
		t.Errorf("got %v, want no requests, and no limits to stand in for them", resources)
	}
}

func TestValidate(t *testing.T) {
	for name, tc := range map[string]struct {
		request agent.Request
		want    string
	}{
		"restore":             {agent.Request{Task: agent.RestoreFiles, BootID: "b", StepID: "a.1_B-2", Config: "c"}, ""},
		"force":               {agent.Request{Task: agent.ForceReapply, BootID: "b", StepID: "s"}, ""},
		"export":              {agent.Request{Task: agent.ExportConfig, BootID: "b", Config: "c", Secret: "ns/name"}, ""},
		"unknown task":        {agent.Request{Task: "reboot", BootID: "b"}, "unknown task"},
		"no boot":             {agent.Request{Task: agent.ForceReapply, StepID: "s"}, "--boot-id"},
		"no step":             {agent.Request{Task: agent.ForceReapply, BootID: "b"}, "--step-id"},
		"step with a slash":   {agent.Request{Task: agent.ForceReapply, BootID: "b", StepID: "a/b"}, "--step-id"},
		"step of dots":        {agent.Request{Task: agent.ForceReapply, BootID: "b", StepID: ".."}, "--step-id"},
		"negative timeout":    {agent.Request{Task: agent.ForceReapply, BootID: "b", StepID: "s", Timeout: -1}, "--timeout"},
		"no config":           {agent.Request{Task: agent.RestoreFiles, BootID: "b", StepID: "s"}, "--config"},
		"secret without home": {agent.Request{Task: agent.ExportConfig, BootID: "b", Config: "c", Secret: "name"}, "--secret"},
	} {
		err := tc.request.Validate()
		if (err == nil) != (tc.want == "") || !strings.Contains(fmt.Sprint(err), tc.want) {
			t.Errorf("%s: got %v, want %q", name, err, tc.want)
		}
	}
}

func TestResultSurvivesTheRoundTrip(t *testing.T) {
	want := agent.Result{
		Outcome: agent.Done, Message: "restored", Repeated: true, Config: "rendered",
		Checked: 9, Restored: 2, Paths: []string{"/a", "/b"}, BackupDir: "/backup",
	}
	got, err := agent.ParseResult(string(want.Encode()))
	if diff := cmp.Diff(want, got); err != nil || diff != "" {
		t.Errorf("error %v (-want +got):\n%s", err, diff)
	}
}

func TestResultAlwaysFitsATerminationMessage(t *testing.T) {
	for _, filler := range []string{"x", `"`, `\`, "<", "\x00", "\u2028", "\xff", "語"} {
		long := strings.Repeat(filler, 5000)
		paths := make([]string, 1000)
		for i := range paths {
			paths[i] = long
		}
		message := agent.Result{Outcome: agent.Failed, Message: long, Config: long, BackupDir: long, Restored: len(paths), Paths: paths}.Encode()
		got, err := agent.ParseResult(string(message))
		if err != nil || len(message) >= agent.MaxResultSize || got.Restored != len(paths) || len(got.Paths) == 0 {
			t.Errorf("%q: %d bytes, %d of %d paths, error %v", filler, len(message), len(got.Paths), got.Restored, err)
		}
	}
}

func TestParseResultRejectsOtherMessages(t *testing.T) {
	for _, message := range []string{"", "exec format error", "{}", `{"outcome":"Maybe"}`, `{"outcome":"Done"`} {
		if result, err := agent.ParseResult(message); err == nil {
			t.Errorf("%q: got %+v, want an error", message, result)
		}
	}
}

func TestUndeclaredTaskGetsAReadOnlyHostAndNoToken(t *testing.T) {
	spec := agent.Pod("pod", "ns", "image", agent.Request{Task: "undeclared"}).Spec
	if *spec.AutomountServiceAccountToken || !spec.Containers[0].VolumeMounts[0].ReadOnly {
		t.Errorf("got %+v", spec)
	}
}
