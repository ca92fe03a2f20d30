// Package live turns an API server into a [cluster.Snapshot]: once with a [Reader], or continuously
// with a [Watcher]. Neither ever holds more than a page of full objects.
package live

import (
	"context"
	"errors"
	"fmt"
	"time"

	configv1 "github.com/openshift/api/config/v1"
	machinev1 "github.com/openshift/api/machine/v1"
	machinev1beta1 "github.com/openshift/api/machine/v1beta1"
	"golang.org/x/sync/errgroup"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/client-go/rest"
	"k8s.io/utils/clock"

	"mcremediation.io/operator/internal/cluster"
)

// ErrNoMCO is the error for a cluster that does not serve the Machine Config Operator's API.
var ErrNoMCO = errors.New("the cluster does not serve the Machine Config Operator's API: is it OpenShift 4 or OKD?")

// maxParallel bounds the requests that each stage of a read has in flight.
const maxParallel = 4

const defaultLookupTimeout = 15 * time.Second

// Progress is told how many objects of a resource, such as "nodes", have been read so far.
type Progress func(resource string, count int)

// Reader reads a cluster on request. Once its fields are set it is safe for concurrent use.
type Reader struct {
	// Clock gives snapshots their time.
	Clock clock.PassiveClock
	// Progress, if set, follows the lists of nodes, pools and MachineConfigs, and a survey's pods.
	Progress Progress
	// LookupTimeout bounds each kind of read that only some trouble calls for, such as that of the logs.
	LookupTimeout time.Duration
	// DryRunEvictions has [Reader.Snapshot] ask the server whether it would evict the pods that slow drains have left.
	// That changes nothing, but calls the cluster's webhooks. A [Watcher] never does it.
	DryRunEvictions bool
	// SkipsOldRenders lets a read leave out the renders that nothing uses, which are most of its cost, while no node is in an update.
	SkipsOldRenders bool

	clients *clients
	sources sources
	feeds   feeds
}

// NewReader returns a reader with the real clock. It does not contact the server.
func NewReader(config *rest.Config) (*Reader, error) {
	clients, err := newClients(config)
	if err != nil {
		return nil, fmt.Errorf("creating API clients: %w", err)
	}
	return &Reader{
		Clock: clock.RealClock{}, LookupTimeout: defaultLookupTimeout,
		clients: clients, sources: newSources(clients), feeds: newFeeds(clients),
	}, nil
}

// Snapshot reads the cluster with quorum reads. It needs nodes and pools; any other API that is
// absent or forbidden is noted in Unread. Without MachineConfigs the snapshot is not Live.
func (r *Reader) Snapshot(ctx context.Context) (*cluster.Snapshot, error) {
	s, err := r.read(ctx, &cluster.Snapshot{}, true)
	if err != nil {
		return nil, err
	}
	lookups := r.lookups()
	if r.DryRunEvictions {
		lookups = append(lookups, r.evictions())
	}
	for _, l := range lookups {
		l.readInto(ctx, s, r.LookupTimeout)
	}
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	return s, nil
}

// Refresh reads again all that a repair depends on, but fetches only those nodes and MachineConfigs that
// are not in known at their current version. What only informs advice is taken from known, which is not changed.
// If known is nil, it is [Reader.Snapshot].
func (r *Reader) Refresh(ctx context.Context, known *cluster.Snapshot) (*cluster.Snapshot, error) {
	if known == nil {
		return r.Snapshot(ctx)
	}
	s, err := r.read(ctx, known, false)
	if err != nil {
		return nil, err
	}
	takeOverAdvice(s, known)
	takeOverImages(s, known)
	r.refreshDrainLookups(ctx, s, known)
	return s, ctx.Err()
}

func (r *Reader) read(ctx context.Context, known *cluster.Snapshot, withReports bool) (*cluster.Snapshot, error) {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	addFeeds := r.feeds.read(ctx, withReports)
	s := &cluster.Snapshot{}
	if err := r.readMCO(ctx, known, s); err != nil {
		return nil, err
	}
	surroundings, err := r.readSurroundings(ctx)
	if err != nil {
		return nil, err
	}
	surroundings.addTo(s)
	draining := drainingNodes(s.Nodes)
	drains, err := r.readDrains(ctx, draining)
	if err != nil {
		return nil, err
	}
	drains.addTo(s, draining)
	addFeeds(s)
	s.Now = r.Clock.Now()
	return s, ctx.Err()
}

// readMCO reads against the flow of a rollout, which goes from config to pool to node. So no node is
// ahead of its pool, and neither names a config that was created too late to be seen.
func (r *Reader) readMCO(ctx context.Context, known, s *cluster.Snapshot) (err error) {
	if s.Nodes, err = r.nodes().read(ctx, known.Nodes, r.Progress); err != nil {
		return err
	}
	pools, err := r.sources.pools.read(ctx, nil, r.Progress)
	if err != nil {
		return explainAbsence(err)
	}
	s.Pools = pools.items
	if r.SkipsOldRenders && r.readConfigsInUse(ctx, s) {
		s.Live = true
		return nil
	}
	s.Configs, err = r.configs().read(ctx, known.Configs, r.Progress)
	s.Live = err == nil
	if apierrors.IsForbidden(err) {
		s.Configs = map[string]*cluster.Config{}
		s.NoteGap(cluster.PartConfigs, cluster.GapForbidden)
		return nil
	}
	return explainAbsence(err)
}

func explainAbsence(err error) error {
	if apierrors.IsNotFound(err) {
		return fmt.Errorf("%w (%w)", ErrNoMCO, err)
	}
	return err
}

func (r *Reader) readSurroundings(ctx context.Context) (surroundings, error) {
	var (
		found    surroundings
		set      part[machinev1.ControlPlaneMachineSet]
		machines part[machinev1beta1.Machine]
		infra    part[configv1.Infrastructure]
	)
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(maxParallel)
	group.Go(func() error { return found.version.read(ctx, r.sources.version) })
	group.Go(func() error { return infra.read(ctx, r.sources.infra) })
	group.Go(func() error { return found.etcdGuards.read(ctx, r.sources.etcdGuards) })
	group.Go(func() error { return set.read(ctx, r.sources.machineSet) })
	group.Go(func() error { return machines.read(ctx, r.sources.machines) })
	if err := group.Wait(); err != nil {
		return surroundings{}, err
	}
	found.controlPlane = readControlPlane(set, machines, infra)
	return found, nil
}

// read fills the part from its source. An API that is absent or forbidden is no error.
func (p *part[T]) read(ctx context.Context, from source[T]) error {
	found, err := from.read(ctx, nil, nil)
	p.items, p.gap = found.items, gapOf(err)
	if p.gap != "" {
		return nil
	}
	return err
}
