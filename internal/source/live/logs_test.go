package live_test

import (
	"context"
	"fmt"
	"net"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"time"

	. "github.com/onsi/gomega"
	corev1 "k8s.io/api/core/v1"
	rbacv1 "k8s.io/api/rbac/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"mcremediation.io/operator/internal/cluster"
	"mcremediation.io/operator/internal/mco"
	"mcremediation.io/operator/test/load"
)

const (
	logHeader = "2026-01-02T03:04:05.000000000Z E0102 03:04:05.000000    7 update.go:1] "
	pullError = logHeader + "Failed to update OS to registry.example/os (will retry): lookup registry.example: no such host\n"
	drainLine = logHeader + `error when evicting pods/"web-1" -n "shop" (will retry after 5s): Cannot evict pod as it would violate the pod's disruption budget.` + "\n"
)

// serveLogs gives every node a daemon, and node 0 the controller. One server on loopback is the kubelet of them all.
func (f *fixture) serveLogs(daemon func(index int, w http.ResponseWriter, r *http.Request)) (asked *journal) {
	asked = &journal{}
	kubelet := httptest.NewTLSServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		asked.add(r.URL.RequestURI())
		var index int
		if _, err := fmt.Sscanf(r.URL.Path, "/containerLogs/"+mco.Namespace+"/machine-config-daemon-%d/machine-config-daemon", &index); err == nil {
			daemon(index, w, r)
		} else if strings.HasSuffix(r.URL.Path, "/controller/"+mco.ComponentController) {
			fmt.Fprint(w, drainLine)
		}
	}))
	f.t.Cleanup(func() { kubelet.CloseClientConnections(); kubelet.Close() })
	address := kubelet.Listener.Addr().(*net.TCPAddr)
	for i := range small.Nodes {
		f.editNode(i, func(n *corev1.Node) {
			n.Status.Addresses = []corev1.NodeAddress{{Type: corev1.NodeInternalIP, Address: address.IP.String()}}
			n.Status.DaemonEndpoints.KubeletEndpoint.Port = int32(address.Port)
		})
		pod := load.DaemonPod(i)
		pod.Status.ContainerStatuses[0].LastTerminationState.Terminated = &corev1.ContainerStateTerminated{ExitCode: 255}
		f.create(pod)
	}
	controller := load.DaemonPod(0)
	controller.Name, controller.Labels[mco.ComponentLabel], controller.Spec.Containers[0].Name = "controller", mco.ComponentController, mco.ComponentController
	controller.Status.ContainerStatuses = nil
	f.create(controller)
	return asked
}

func failed(node *corev1.Node) {
	node.Annotations[mco.StateAnnotation], node.Annotations[mco.ReasonAnnotation] = string(cluster.StateDegraded), "timed out waiting for the condition"
}

func tellsOfDNS() OmegaMatcher {
	return HaveExactElements(And(
		HaveField("Text", ContainSubstring("no such host")), HaveField("At", time.Date(2026, time.January, 2, 3, 4, 5, 0, time.UTC))))
}

func TestReaderReadsOnlyTheLogsOfWhatIsInTrouble(t *testing.T) {
	f := newFixture(t, servers)
	asked := f.serveLogs(func(index int, w http.ResponseWriter, r *http.Request) {
		switch {
		case index == 1:
			http.Error(w, "Forbidden (user=system:kube-apiserver, verb=get, resource=nodes, subresource=proxy)", http.StatusForbidden)
		case index == 2:
			<-r.Context().Done()
		case index == 3, index == 4 && r.URL.Query().Get("previous") == "true":
			fmt.Fprint(w, logHeader+"the password is hunter2\n"+pullError)
		}
	})
	reader := f.reader(f.Config)
	f.editNode(5, draining)
	f.Expect(f.snapshot(reader).Unread).To(BeEmpty())
	f.Expect(asked.with("")).To(BeEmpty(), "the drain is an ordinary one")

	f.skipAnHour()
	f.editNode(3, failed)
	f.editNode(4, failed)
	s := f.snapshot(reader)
	f.Expect(s.Unread).To(BeEmpty())
	f.Expect(s.Logs.Daemon).To(And(HaveLen(2), HaveKeyWithValue(load.NodeName(3), tellsOfDNS()), HaveKeyWithValue(load.NodeName(4), tellsOfDNS())))
	f.Expect(s.Logs.Controller).To(HaveExactElements(HaveField("Pod", "shop/web-1")))
	f.Expect(asked.with("")).To(HaveEach(And(ContainSubstring("tailLines="), ContainSubstring("limitBytes="))))
	f.Expect(asked.with("daemon-00003")).To(HaveLen(1), "its present log is enough")

	f.editNode(3, func(n *corev1.Node) { n.Annotations[mco.ReasonAnnotation] = "another error" })
	f.Expect(reader.Refresh(t.Context(), s)).To(And(HaveField("Logs.Daemon", And(HaveLen(1), HaveKey(load.NodeName(4)))),
		HaveField("Unread", Equal(map[cluster.Part]cluster.Gap{cluster.PartLogs: cluster.GapPending}))))
	f.Expect(s.Logs.Daemon).To(HaveLen(2))

	f.editNode(1, failed)
	f.Expect(f.snapshot(reader).Unread).To(Equal(map[cluster.Part]cluster.Gap{cluster.PartLogs: cluster.GapFailed}), "a kubelet's refusal is not for lack of our rights")
	f.editNode(2, failed)
	reader.LookupTimeout = 3 * time.Second
	f.Eventually(reader.Snapshot).WithArguments(t.Context()).Should(HaveField("Logs.Daemon", HaveLen(2)), "although one kubelet hangs")
}

func TestWatcherReadsLogsOnlyUnderTheOptionalRole(t *testing.T) {
	f := newFixture(t, servers)
	release := make(chan struct{})
	asked := f.serveLogs(func(_ int, w http.ResponseWriter, r *http.Request) {
		select {
		case <-release:
			fmt.Fprint(w, pullError)
		case <-r.Context().Done():
		}
	})
	w := f.watch(f.reader(f.operatorConfig()))
	f.editNode(3, failed)
	forbidden := map[cluster.Part]cluster.Gap{cluster.PartLogs: cluster.GapForbidden}
	f.Eventually(w.unread).Should(Equal(forbidden))
	f.editNode(4, failed)
	f.Eventually(func() bool { return w.latest().Nodes[load.NodeName(4)].Failed() }).Should(BeTrue())
	f.Expect(w.unread()).To(Equal(forbidden))
	f.Expect(f.requests.with("/log?")).To(HaveLen(1), "one refusal answers for every node")

	f.must(f.Apply(t.Context(), "config/logs"))
	t.Cleanup(func() {
		name := metav1.ObjectMeta{Namespace: mco.Namespace, Name: "mcremediation-log-reader"}
		f.must(f.Client.Delete(context.Background(), &rbacv1.RoleBinding{ObjectMeta: name}))
	})
	f.Eventually(func() []string { f.skipAnHour(); w.poke(); return asked.with("daemon-00004") }).ShouldNot(BeEmpty())
	f.editNode(5, func(n *corev1.Node) { n.Labels["seen"] = "true" })
	f.Eventually(func() bool { return w.latest().Nodes[load.NodeName(5)].Labels.Has("seen") }).Should(BeTrue(), "while the kubelets hang")
	close(release)
	f.skipAnHour() // the right may have come between the requests for two nodes
	w.poke()
	f.Eventually(w.latest).Should(And(HaveField("Unread", BeEmpty()), HaveField("Logs.Daemon", HaveKeyWithValue(load.NodeName(4), tellsOfDNS()))))
	f.Expect(f.log.with("MCO's logs")).To(HaveLen(1))
}
