package dump_test

import (
	"strings"
	"testing"
	"time"

	. "github.com/onsi/gomega"
	"golang.org/x/text/encoding/unicode"

	"mcremediation.io/operator/internal/cluster"
)

func logLine(message string) string {
	return "E0102 03:04:05.678901    2417 file.go:12] " + message + "\n"
}

func osError(cause string) []byte {
	return []byte(logLine("Failed to update OS to registry.example/os:1 (will retry): " + cause))
}

var drainLog = []byte(logLine(`node w2: Drain failed. Error message from drain: error when evicting pods/"db-0" -n "shop": global timeout reached: 1m30s`))

func logPath(pod, container, name string) string {
	return "mg/" + mcoPods + pod + "/" + container + "/" + container + "/logs/" + name + ".log"
}

const daemon, controller = "machine-config-daemon", "machine-config-controller"

func TestDaemonLogsFindTheirNode(t *testing.T) {
	const pod2 = daemon + "-abc"
	log := osError("no such host")
	named := append([]byte(logLine("Starting to manage node: w2")), log...)
	withPod := healthy(degraded("w2", 1, render1), degraded("w3", 1, render1), pod(mcoNamespace, pod2, "w2", "True"))
	bare := healthy(degraded("w2", 1, render1), degraded("w3", 1, render1))
	for name, f := range map[string]files{
		"must-gather":           tree("mg", withPod).with(files{logPath(pod2, daemon, "current"): log, logPath(pod2, "kube-rbac-proxy", "current"): osError("proxy")}),
		"only the previous":     tree("mg", withPod).with(files{logPath(pod2, daemon, "current"): nil, logPath(pod2, daemon, "previous"): log}),
		"an outdated previous":  tree("mg", withPod).with(files{logPath(pod2, daemon, "current"): log, logPath(pod2, daemon, "previous"): osError("earlier")}),
		"no pod":                tree("mg", bare).with(files{logPath(pod2, daemon, "current"): named}),
		"Insights":              {"cluster.yaml": withPod, "in/config/pod/" + mcoNamespace + "/logs/" + pod2 + "/" + daemon + "_current.log": log},
		"Insights, conditional": {"cluster.yaml": withPod, "in/conditional/" + mcoPods + pod2 + "/containers/" + daemon + "/logs/last-50-lines.log": log},
		"named after the pod":   {"cluster.yaml": withPod, pod2 + ".log": log},
		"named after the node":  {"cluster.yaml": bare, "mcd-w2.txt": log},
		"named anything":        {"cluster.yaml": bare, "output": named},
		"compressed":            {"cluster.yaml": bare, "mcd.log.gz": gz(named)},
		"saved by PowerShell":   {"cluster.yaml": bare, "mcd.log": must(unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().Bytes(named))},
		"one node in trouble":   {"cluster.yaml": healthy(degraded("w2", 1, render1)), "mcd.log": log},
	} {
		t.Run(name, func(t *testing.T) {
			f.inEachForm(t, func(t *testing.T, o outcome) {
				g := NewWithT(t)
				g.Expect(o.Snapshot, o.warnings, o.err).To(HaveField("Logs.Daemon", And(HaveLen(1),
					HaveKeyWithValue("w2", ConsistOf(And(HaveField("Node", "w2"), HaveField("Text", HaveSuffix("no such host"))))))))
				g.Expect(o.Unread).NotTo(HaveKey(cluster.PartLogs))
			})
		})
	}
	files{"cluster.yaml": bare, "mcd.log": log}.inEachForm(t, func(t *testing.T, o outcome) {
		NewWithT(t).Expect(o.warnings, o.err, o.Logs).To(ConsistOf(ContainSubstring("which node")))
	})
}

func TestControllerLogIsReadForADrain(t *testing.T) {
	stamped := append([]byte("2026-03-01T00:00:00.000000000Z "), drainLog...)
	for _, name := range []string{logPath(controller+"-5d-x", controller, "current"), "mcc.log"} {
		tree("mg", healthy(drainingNode)).with(files{name: stamped}).inEachForm(t, func(t *testing.T, o outcome) {
			NewWithT(t).Expect(o.Snapshot, o.warnings, o.err).To(And(
				HaveField("Logs.Controller", ConsistOf(HaveField("Pod", "shop/db-0"))), HaveField("Now", time.Date(2026, 3, 1, 0, 0, 0, 0, time.UTC))))
		})
	}
}

func TestOnlyNeededLogsAreOpened(t *testing.T) {
	g := NewWithT(t)
	pods := []string{pod(mcoNamespace, daemon+"-a", "w0", "True"), pod(mcoNamespace, daemon+"-b", "w2", "True")}
	logs := files{
		logPath(daemon+"-a", daemon, "current"): osError("a"), logPath(daemon+"-b", daemon, "current"): osError("b"),
		logPath(controller+"-c", controller, "current"): drainLog,
	}
	for w2, want := range map[string]int{node("w2", 1, render1): 0, degraded("w2", 1, render1): 1} {
		objects := tree("mg", healthy(append(pods, w2)...))
		without, with := readPaths(t, objects.write(t)), readPaths(t, objects.with(logs).write(t))
		g.Expect(with.opened - without.opened).To(BeEquivalentTo(want))
		objects.with(logs).inEachForm(t, func(t *testing.T, o outcome) {
			NewWithT(t).Expect(o.Logs, o.err).To(And(HaveField("Daemon", HaveLen(want)), HaveField("Controller", BeEmpty())))
		})
	}
}

func TestObjectsThatQuoteALogAreNoLog(t *testing.T) {
	quoting := object("v1", "ConfigMap", "c", "", "data:\n  log: |\n    "+strings.Repeat(logLine("x")+"    ", 200))
	files{"cluster.txt": append([]byte(quoting+"\n---\n"), healthy()...)}.inEachForm(t, func(t *testing.T, o outcome) {
		NewWithT(t).Expect(o.Snapshot, o.warnings, o.err).To(HaveField("Nodes", HaveLen(2)))
	})
}
