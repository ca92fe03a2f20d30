package main

import (
	"bytes"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/onsi/gomega"

	"mcremediation.io/operator/internal/agent"
	"mcremediation.io/operator/test/testenv"
)

const (
	forcefile  = "run/machine-config-daemon-force"
	configFile = "etc/machine-config-daemon/currentconfig"
	secret     = "hunter2"
)

var servers = testenv.NewPool(1, testenv.Options{WithoutOperatorCRDs: true})

func TestMain(m *testing.M) { os.Exit(testenv.Run(m, servers)) }

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func write(t *testing.T, root, name, contents string) {
	t.Helper()
	must(t, os.MkdirAll(filepath.Dir(filepath.Join(root, name)), 0o755))
	must(t, os.WriteFile(filepath.Join(root, name), []byte(contents), 0o644))
}

func exists(root, name string) bool {
	_, err := os.Lstat(filepath.Join(root, name))
	return err == nil
}

// newHost returns a root whose config has files that hold the secret, and were all edited.
func newHost(t *testing.T, files int) string {
	t.Helper()
	root := t.TempDir()
	var entries []string
	for i := range files {
		name := fmt.Sprintf("etc/%s-%d", strings.Repeat("long", 50), i)
		entries = append(entries, fmt.Sprintf(`{"path":"/%s","contents":{"source":"data:,%s"}}`, name, secret))
		write(t, root, name, secret+" edited")
	}
	write(t, root, "proc/sys/kernel/random/boot_id", "boot-1\n")
	write(t, root, configFile, `{"metadata":{"name":"rendered-1"},"spec":{"config":{"ignition":{"version":"3.2.0"},"storage":{"files":[`+
		strings.Join(entries, ",")+`]}}}}`)
	return root
}

func request(task agent.Task) agent.Request {
	return agent.Request{Task: task, Node: "worker-1", BootID: "boot-1", StepID: "step", Config: "rendered-1", Secret: "export/config"}
}

// process is the real binary, run with a pod's arguments.
type process struct {
	*exec.Cmd
	t              *testing.T
	output         bytes.Buffer
	terminationLog string
}

// start gives the process no environment but env, so it can find no cluster by itself.
func start(t *testing.T, root string, r agent.Request, env ...string) *process {
	t.Helper()
	binary, err := testenv.Binary("node-agent")
	must(t, err)
	p := &process{t: t, terminationLog: filepath.Join(t.TempDir(), "termination-log")}
	paths := strings.NewReplacer("=/host", "="+root, "=/dev/termination-log", "="+p.terminationLog)
	p.Cmd = exec.CommandContext(t.Context(), binary)
	for _, arg := range agent.Pod("agent", "export", "image", r).Spec.Containers[0].Args {
		p.Args = append(p.Args, paths.Replace(arg))
	}
	p.Env = append([]string{}, env...)
	p.Stdout, p.Stderr = &p.output, &p.output
	must(t, p.Start())
	return p
}

// expect waits for the exit, and checks what holds for every run.
func (p *process) expect(outcome agent.Outcome, code int) agent.Result {
	p.t.Helper()
	_ = p.Wait() // The exit code is checked below.
	message, err := os.ReadFile(p.terminationLog)
	must(p.t, err)
	result, err := agent.ParseResult(string(message))
	must(p.t, err)
	if result.Outcome != outcome || p.ProcessState.ExitCode() != code {
		p.t.Fatalf("got exit code %d and %s, want %d and %s", p.ProcessState.ExitCode(), message, code, outcome)
	}
	if len(message) >= agent.MaxResultSize {
		p.t.Errorf("the termination message has %d bytes", len(message))
	}
	if all := p.output.String() + string(message); strings.Contains(all, secret) {
		p.t.Errorf("the output quotes a file: %s", all)
	}
	return result
}

func startForce(t *testing.T, root string) *process {
	t.Helper()
	p := start(t, root, request(agent.ForceReapply))
	gomega.NewWithT(t).Eventually(exists, time.Minute, time.Millisecond).WithArguments(root, forcefile).Should(gomega.BeTrue())
	return p
}

func TestRestoreManyFiles(t *testing.T) {
	root := newHost(t, 40)
	result := start(t, root, request(agent.RestoreFiles)).expect(agent.Done, exitSucceeded)
	if result.Restored != 40 || len(result.Paths) == 0 || !exists(root, result.BackupDir+"/files"+result.Paths[0]) {
		t.Errorf("got %+v", result)
	}
	next := request(agent.RestoreFiles)
	next.StepID = "next"
	start(t, root, next).expect(agent.NothingToDo, exitSucceeded)
}

func TestEveryTaskRefusesAnotherBoot(t *testing.T) {
	root := newHost(t, 1)
	for _, task := range []agent.Task{agent.RestoreFiles, agent.ForceReapply, agent.ExportConfig} {
		r := request(task)
		r.BootID = "boot-0"
		start(t, root, r).expect(agent.WrongBoot, exitFailed)
	}
	if exists(root, "var") || exists(root, "run") {
		t.Error("a refusal wrote to the host")
	}
}

func TestForceIsTakenAndThenEvicted(t *testing.T) {
	root := newHost(t, 0)
	p := startForce(t, root)
	must(t, os.Remove(filepath.Join(root, forcefile)))
	must(t, p.Process.Signal(syscall.SIGTERM))
	p.expect(agent.Done, exitSucceeded)
}

func TestSIGTERMRemovesTheForcefile(t *testing.T) {
	root := newHost(t, 0)
	p := startForce(t, root)
	must(t, p.Process.Signal(syscall.SIGTERM))
	p.expect(agent.Interrupted, exitFailed)
	if exists(root, forcefile) {
		t.Error("the forcefile is still there")
	}
}

func TestTheRunAfterSIGKILLRemovesTheForcefile(t *testing.T) {
	root := newHost(t, 0)
	p := startForce(t, root)
	must(t, p.Process.Kill())
	_ = p.Wait() // It reports the kill.

	again := request(agent.ForceReapply)
	again.Timeout = time.Millisecond
	if result := start(t, root, again).expect(agent.NotTaken, exitFailed); !result.Repeated || exists(root, forcefile) {
		t.Errorf("got %+v; the forcefile exists: %t", result, exists(root, forcefile))
	}
}

func TestBadArguments(t *testing.T) {
	root := "--root=" + t.TempDir()
	for want, args := range map[string][]string{
		"unknown task":        nil,
		"--root is required":  {"force-reapply", "--boot-id=b", "--step-id=s"},
		"--step-id must be":   {"force-reapply", root, "--boot-id=b", "--step-id=../s"},
		"not defined":         {"force-reapply", root, "--reboot"},
		"unexpected argument": {root, "force-reapply"},
	} {
		var stdout, stderr bytes.Buffer
		if code := run(t.Context(), args, &stdout, &stderr); code != exitUsage || !strings.Contains(stdout.String(), want) {
			t.Errorf("%q: got exit code %d and %s, want %q", args, code, &stdout, want)
		}
	}
}

func TestEveryTaskIsPerformed(t *testing.T) {
	for _, task := range agent.Tasks() {
		if performers[task] == nil {
			t.Errorf("%s has a row, and nothing that performs it", task)
		}
	}
}
