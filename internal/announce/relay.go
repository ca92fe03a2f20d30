package announce

import (
	"context"
	"fmt"
	"math"
	"sync"
	"time"

	eventsv1 "k8s.io/api/events/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"mcremediation.io/operator/api/v1alpha1"
	"mcremediation.io/operator/internal/cluster"
	"mcremediation.io/operator/internal/text"
)

// +kubebuilder:rbac:groups=events.k8s.io,resources=events,verbs=create

const (
	// In each interval, the nodes get about nodeEvents events between them. A pool's wait for poolIntervals, to gather its nodes.
	interval      = time.Second
	nodeEvents    = 5
	poolIntervals = 2
	// writeTimeout bounds the writes of one interval, and lastTimeout those that hold up the program's end.
	writeTimeout = 10 * time.Second
	lastTimeout  = 3 * time.Second
)

// Relay writes the events in the background and at an even pace, so that a fault on hundreds of nodes delays no repair
// and floods no API server. client-go's recorder would start a request for each at once.
type Relay struct {
	Client client.Writer
	// Reporter names the program in the events.
	Reporter string
	// Failed is told of a write that failed. Its event is dropped: the repair's status is the record.
	Failed func(error)

	mu    sync.Mutex
	queue queue
}

// Add takes a repair's change, and the snapshot that led to it. It is safe for concurrent use, and does not wait.
func (r *Relay) Add(s *cluster.Snapshot, before, after *v1alpha1.MCRepair) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.queue.add(s, &before.Status, &after.Status, time.Now())
}

// Start writes until the context ends, and then what is left, for a few seconds at most.
func (r *Relay) Start(ctx context.Context) error {
	ticker := time.NewTicker(interval)
	defer ticker.Stop()
	for i := 1; ; i++ {
		select {
		case <-ticker.C:
			r.write(ctx, r.take(i%poolIntervals == 0, nodeEvents), writeTimeout)
		case <-ctx.Done():
			r.write(ctx, r.take(true, math.MaxInt), lastTimeout)
			return nil
		}
	}
}

func (r *Relay) take(withPools bool, forNodes int) (taken []*notice) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if withPools {
		taken = r.queue.takeForPools()
	}
	return append(taken, r.queue.takeForNodes(forNodes)...)
}

func (r *Relay) write(ctx context.Context, notices []*notice, timeout time.Duration) {
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), timeout)
	defer cancel()
	var failure error
	for _, n := range notices {
		// The API server takes events about objects that have no namespace in the default one.
		// oc describe lists them by name, so that starts with the time.
		if err := r.Client.Create(ctx, &eventsv1.Event{
			ObjectMeta: metav1.ObjectMeta{Namespace: metav1.NamespaceDefault, GenerateName: fmt.Sprintf("%s-%x-", r.Reporter, n.at.UnixNano())},
			EventTime:  metav1.NewMicroTime(n.at), ReportingController: r.Reporter, ReportingInstance: r.Reporter,
			Regarding: n.regarding, Type: n.Type, Reason: n.Reason, Action: n.Action, Note: text.Clip(n.Note, MaxNote),
		}); err != nil {
			failure = fmt.Errorf("writing an event on %s %s: %w", n.regarding.Kind, n.regarding.Name, err)
		}
	}
	if failure != nil {
		r.Failed(failure)
	}
}
