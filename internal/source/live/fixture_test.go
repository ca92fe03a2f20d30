package live_test

import (
	"context"
	"net/http"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/go-logr/logr/funcr"
	. "github.com/onsi/gomega"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/client-go/rest"
	"k8s.io/klog/v2"
	clocktesting "k8s.io/utils/clock/testing"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"mcremediation.io/operator/internal/cluster"
	"mcremediation.io/operator/internal/mco"
	"mcremediation.io/operator/internal/source/live"
	"mcremediation.io/operator/test/load"
	"mcremediation.io/operator/test/manager"
	"mcremediation.io/operator/test/testenv"
)

var small = load.Size{Nodes: 6, Pools: 2, RendersPerPool: 1}

// fixture is a small healthy cluster that has the operator's rights installed.
type fixture struct {
	*WithT
	*testenv.Env
	t     *testing.T
	clock *clocktesting.FakePassiveClock
	// requests has the path and query of each request of the fixture's readers, and log what its watchers have logged.
	requests, log journal
}

func newFixture(t *testing.T, from *testenv.Pool) *fixture {
	f := &fixture{WithT: NewWithT(t), Env: from.Borrow(t), t: t, clock: clocktesting.NewFakePassiveClock(time.Now())}
	f.SetDefaultEventuallyTimeout(time.Minute)
	f.SetDefaultEventuallyPollingInterval(50 * time.Millisecond)
	f.must(load.Fill(t.Context(), f.Client, small))
	f.must(manager.Install(t.Context(), f.Env))
	f.must(f.EnsureNamespace(t.Context(), mco.Namespace))
	return f
}

func (f *fixture) must(err error) {
	f.t.Helper()
	f.Expect(err).NotTo(HaveOccurred())
}

func (f *fixture) create(objects ...client.Object) {
	f.t.Helper()
	for _, object := range objects {
		if namespace := object.GetNamespace(); namespace != "" {
			f.must(f.EnsureNamespace(f.t.Context(), namespace))
		}
		f.must(load.CreateWithStatus(f.t.Context(), f.Client, object))
	}
}

func (f *fixture) editNode(index int, edit func(*corev1.Node)) {
	f.t.Helper()
	node := &corev1.Node{}
	f.must(f.Client.Get(f.t.Context(), client.ObjectKey{Name: load.NodeName(index)}, node))
	edit(node)
	status := *node.Status.DeepCopy()
	f.must(f.Client.Update(f.t.Context(), node))
	node.Status = status
	f.must(f.Client.Status().Update(f.t.Context(), node))
}

func draining(node *corev1.Node) {
	node.Spec.Unschedulable = true
	node.Annotations[mco.StateAnnotation] = string(cluster.StateWorking)
	node.Annotations[mco.DesiredDrainAnnotation] = mco.DrainRequest(node.Annotations[mco.DesiredConfigAnnotation])
}

func (f *fixture) skipAnHour() { f.clock.SetTime(f.clock.Now().Add(time.Hour)) }

// operatorConfig has only the rights of a default install.
func (f *fixture) operatorConfig() *rest.Config {
	config, err := f.ServiceAccountConfig(f.t.Context(), manager.Namespace, manager.Account)
	f.must(err)
	return config
}

type roundTripper func(*http.Request) (*http.Response, error)

func (r roundTripper) RoundTrip(request *http.Request) (*http.Response, error) { return r(request) }

func (f *fixture) reader(config *rest.Config) *live.Reader {
	config = rest.CopyConfig(config)
	config.Wrap(func(next http.RoundTripper) http.RoundTripper {
		return roundTripper(func(request *http.Request) (*http.Response, error) {
			f.requests.add(request.URL.RequestURI())
			return next.RoundTrip(request)
		})
	})
	reader, err := live.NewReader(config)
	f.must(err)
	reader.Clock = f.clock
	return reader
}

func (f *fixture) snapshot(reader *live.Reader) *cluster.Snapshot {
	f.t.Helper()
	s, err := reader.Snapshot(f.t.Context())
	f.must(err)
	return s
}

// watch returns once a watcher has synced. As the operator does, it takes a snapshot only when it is told of a change, or is poked.
func (f *fixture) watch(reader *live.Reader) *watched {
	w := &watched{due: make(chan struct{}, 1)}
	watcher := live.NewWatcher(reader, func() { w.changes.Add(1); w.poke() })
	w.Watcher = watcher
	logger := funcr.New(func(_, line string) { f.log.add(line) }, funcr.Options{})
	ctx, stop := context.WithCancel(klog.NewContext(context.Background(), logger))
	var running sync.WaitGroup
	f.t.Cleanup(func() { stop(); running.Wait() })
	running.Go(func() { _ = watcher.Start(ctx) }) // it ends without an error
	running.Go(func() {
		for {
			select {
			case <-ctx.Done():
				return
			case <-w.due:
				if s, err := watcher.Snapshot(ctx); err == nil {
					w.last.Store(s)
				}
			}
		}
	})
	f.Eventually(w.latest).ShouldNot(BeNil())
	return w
}

type watched struct {
	*live.Watcher
	due     chan struct{}
	changes atomic.Int64
	last    atomic.Pointer[cluster.Snapshot]
}

func (w *watched) latest() *cluster.Snapshot { return w.last.Load() }

func (w *watched) unread() map[cluster.Part]cluster.Gap { return w.latest().Unread }

func (w *watched) poke() {
	select {
	case w.due <- struct{}{}:
	default:
	}
}

type journal struct {
	mu    sync.Mutex
	lines []string
}

func (j *journal) add(line string) {
	j.mu.Lock()
	defer j.mu.Unlock()
	j.lines = append(j.lines, line)
}

// with returns the lines that contain the text.
func (j *journal) with(text string) []string {
	j.mu.Lock()
	defer j.mu.Unlock()
	return slices.DeleteFunc(slices.Clone(j.lines), func(line string) bool { return !strings.Contains(line, text) })
}

func (j *journal) clear() {
	j.mu.Lock()
	defer j.mu.Unlock()
	j.lines = nil
}
