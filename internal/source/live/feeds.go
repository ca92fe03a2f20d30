package live

import (
	"context"
	"maps"
	"slices"
	"strings"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"mcremediation.io/operator/internal/cluster"
	"mcremediation.io/operator/internal/mco"
)

const (
	// gatesTimeout is short, because a write waits for those feeds while what it has read of the nodes grows old.
	gatesTimeout = 10 * time.Second
	// reportsTimeout allows for the pages of a large cluster.
	reportsTimeout = time.Minute
)

// feed is a source of any type that a snapshot can do without, whatever goes wrong with it.
type feed interface {
	// read lists the source once.
	read(ctx context.Context) contribution
	// follow returns a mirror of the source, and a contribution that gives what the mirror holds at the time.
	follow(changed func()) (follower, contribution)
}

// contribution adds objects to a snapshot, or notes why it cannot.
type contribution func(*cluster.Snapshot)

// feeds are what the MCO says about itself, outside its nodes and pools.
type feeds struct {
	// gates are small, and say whether the MCO would act on a change. They are read again before every write.
	gates []feed
	// reports only inform advice, and some have an object for every node.
	reports []feed
}

func newFeeds(c *clients) feeds {
	all := metav1.ListOptions{Limit: pageSize}
	ownPods := metav1.ListOptions{Limit: pageSize, LabelSelector: mco.ComponentLabel + " in (" + strings.Join(mco.Components(), ",") + ")"}
	generators := func(from source[cluster.Generator]) feed {
		return feedOf(cluster.PartGenerators, from, func(s *cluster.Snapshot, found map[string]*cluster.Generator) {
			s.Generators = append(s.Generators, sorted(found)...)
		})
	}
	return feeds{
		gates: []feed{
			feedOf(cluster.PartOperator, newSource("clusteroperators", c.config.ClusterOperators(), named(mco.OperatorName), afresh(mco.ReadOperator)),
				func(s *cluster.Snapshot, found map[string]*cluster.Operator) { s.Operator = found[mco.OperatorName] }),
			generators(newSource("containerruntimeconfigs", c.mcfg.ContainerRuntimeConfigs(), all, afresh(mco.ReadRuntimeConfig))),
			generators(newSource("controllerconfigs", c.mcfg.ControllerConfigs(), all, afresh(mco.ReadControllerConfig))),
			generators(newSource("kubeletconfigs", c.mcfg.KubeletConfigs(), all, afresh(mco.ReadKubeletConfig))),
			feedOf(cluster.PartImageBuilds, newSource("machineosconfigs", c.mcfg.MachineOSConfigs(), all, afresh(mco.ReadImageConfig)),
				func(s *cluster.Snapshot, found map[string]*cluster.ImageConfig) { s.ImageConfigs = sorted(found) }),
			feedOf(cluster.PartImageBuilds, newSource("machineosbuilds", c.mcfg.MachineOSBuilds(), all, afresh(mco.ReadImageBuild)),
				func(s *cluster.Snapshot, found map[string]*cluster.ImageBuild) { s.ImageBuilds = sorted(found) }),
		},
		reports: []feed{
			feedOf(cluster.PartOperatorPods, newSource("pods", c.core.Pods(mco.Namespace), ownPods, afresh(mco.ReadUnwellPod)),
				func(s *cluster.Snapshot, found map[string]*cluster.UnwellPod) { s.UnwellPods = sorted(found) }),
			feedOf(cluster.PartNodeReports, newSource("machineconfignodes", c.mcfg.MachineConfigNodes(), all, afresh(mco.ReadNodeReport)),
				func(s *cluster.Snapshot, found map[string]*cluster.NodeReport) { s.NodeReports = found }),
			feedOf(cluster.PartSettings, newSource("machineconfigurations", c.operator.MachineConfigurations(), named(mco.SettingsName), afresh(mco.ReadSettings)),
				func(s *cluster.Snapshot, found map[string]*cluster.Settings) { s.Settings = found[mco.SettingsName] }),
		},
	}
}

// takeOverAdvice copies what the reports and the lookups gave an earlier snapshot.
func takeOverAdvice(s, known *cluster.Snapshot) {
	s.UnwellPods, s.NodeReports, s.Settings = known.UnwellPods, known.NodeReports, known.Settings
	s.CertificateRequests, s.DeletedMachines = known.CertificateRequests, known.DeletedMachines
	s.Logs = cluster.Logs{Controller: known.Logs.Controller, Daemon: maps.Clone(known.Logs.Daemon)}
	for _, part := range []cluster.Part{
		cluster.PartOperatorPods, cluster.PartNodeReports, cluster.PartSettings,
		cluster.PartCertificateRequests, cluster.PartDeletedMachines, cluster.PartLogs,
	} {
		s.NoteGap(part, known.Unread[part])
	}
	dropOutdatedLogs(s, known)
}

// takeOverImages keeps a read that has failed from changing a plan. The gap stays, and no such plan starts a step until it closes.
func takeOverImages(s, known *cluster.Snapshot) {
	if s.Unread[cluster.PartImageBuilds] == cluster.GapFailed {
		s.ImageConfigs, s.ImageBuilds = known.ImageConfigs, known.ImageBuilds
	}
}

// dropOutdatedLogs keeps the lines about one error from explaining the next, whose own lines have yet to be read.
func dropOutdatedLogs(s, known *cluster.Snapshot) {
	for name := range s.Logs.Daemon {
		now, before := s.Nodes[name], known.Nodes[name]
		if now != nil && before != nil && now.Reason == before.Reason {
			continue
		}
		delete(s.Logs.Daemon, name)
		if now != nil && mco.NeedsLogs(now) {
			noteGravest(s, cluster.PartLogs, cluster.GapPending)
		}
	}
}

// read starts to read the gates, and the reports if asked to. The contribution waits for them.
func (f feeds) read(ctx context.Context, withReports bool) contribution {
	chosen := f.gates
	if withReports {
		chosen = f.all()
	}
	found, done := make([]contribution, len(chosen)), make(chan struct{})
	go func() {
		defer close(done)
		inParallel(len(chosen), maxParallel, func(i int) {
			timeout := reportsTimeout
			if i < len(f.gates) {
				timeout = gatesTimeout
			}
			ctx, cancel := context.WithTimeout(ctx, timeout)
			defer cancel()
			found[i] = chosen[i].read(ctx)
		})
	}()
	return func(s *cluster.Snapshot) {
		<-done
		for _, addTo := range found {
			addTo(s)
		}
	}
}

func (f feeds) all() []feed { return slices.Concat(f.gates, f.reports) }

type typedFeed[T any] struct {
	part   cluster.Part
	source source[T]
	// add is not called if there is nothing to add.
	add func(*cluster.Snapshot, map[string]*T)
}

func feedOf[T any](part cluster.Part, from source[T], add func(*cluster.Snapshot, map[string]*T)) feed {
	return typedFeed[T]{part: part, source: from, add: add}
}

func (f typedFeed[T]) read(ctx context.Context) contribution {
	found, err := f.source.read(ctx, nil, nil)
	return func(s *cluster.Snapshot) { f.addTo(s, part[T]{items: found.items, gap: gapOfAny(err)}) }
}

func (f typedFeed[T]) follow(changed func()) (follower, contribution) {
	m := dispensable(f.source, changed)
	return m, func(s *cluster.Snapshot) { f.addTo(s, m.view()) }
}

func (f typedFeed[T]) addTo(s *cluster.Snapshot, found part[T]) {
	if len(found.items) > 0 {
		f.add(s, found.items)
	}
	noteGravest(s, f.part, found.gap)
}
