package sim

import (
	"context"
	"maps"
	"time"

	mcfgv1 "github.com/openshift/api/machineconfiguration/v1"
	corev1 "k8s.io/api/core/v1"

	"mcremediation.io/operator/test/sim/daemon"
	"mcremediation.io/operator/test/sim/ostree"
	"mcremediation.io/operator/test/sim/render"
)

// daemonLink is the cluster as a machine's daemon sees it.
type daemonLink struct {
	*machine
	// ctx is that of the present round. A sync can last for many.
	ctx context.Context
	// lastLook is the moment before the daemon's present action, and agentRan whether an agent was running then.
	lastLook time.Time
	agentRan bool
}

func (m *machine) startDaemon() {
	if m.daemon != nil {
		m.daemon.Kill()
	}
	m.link = &daemonLink{machine: m}
	m.daemon = daemon.Start(&m.host, m.link)
}

// runDaemon lets the daemon go on until it has to wait, or has finished one sync.
func (m *machine) runDaemon(ctx context.Context) error {
	if !m.up() || m.DaemonDown || m.node.Annotations[DesiredConfig] == "" || m.stalls() {
		return nil
	}
	retryDue := !time.Now().Before(m.due)
	if retryDue {
		m.due = time.Now().Add(m.options.Retry)
	}
	m.link.ctx = ctx
	m.host.OS.Sources = ostree.Sources{UnpullableImage: m.UnpullableImage, RebaseError: m.RebaseError, MissingPackage: m.MissingPackage}
	for {
		m.link.lastLook, m.link.agentRan = time.Now(), m.agentRuns()
		if action, err := m.daemon.Advance(retryDue); action == nil {
			return err
		}
	}
}

func (m *machine) stalls() bool {
	return m.SlowToForce && (m.host.Disk.Exists(render.Forcefile) || m.host.Disk.HasTrueCopy())
}

func (l *daemonLink) Node() *corev1.Node { return l.node }

func (l *daemonLink) Config(name string) *mcfgv1.MachineConfig { return l.objects.configs[name] }

func (l *daemonLink) PackagesIn(image string) []string { return l.builder.packages[image] }

// Annotate takes no lock, as the real daemon retries on a conflict.
func (l *daemonLink) Annotate(annotations daemon.Annotations) error {
	if annotations.Failed() && l.reported.IsZero() {
		l.reported = time.Now()
	}
	if annotations[daemon.PostConfigAction] != "" && l.NoRebootAnnotation {
		return nil
	}
	if image, sets := annotations[CurrentImage]; sets && image == "" {
		return patch(l.ctx, l.Cluster, daemonManager, l.node, func() {
			maps.Copy(l.node.Annotations, annotations)
			delete(l.node.Annotations, CurrentImage)
		})
	}
	return l.patchNode(l.ctx, daemonManager, annotations)
}

func (l *daemonLink) Drain() (bool, error) {
	if l.options.SingleNode {
		return true, l.cordon(l.ctx, daemonManager, true)
	}
	err := l.drain(l.ctx, daemonManager)
	return l.drained, err
}

func (l *daemonLink) Uncordon() (bool, error) {
	if l.SlowToUncordon {
		return false, nil
	}
	return true, l.cordon(l.ctx, daemonManager, false)
}

func (l *daemonLink) Commit(update daemon.Commitment) {
	l.record(Disruption{
		Node: l.name, From: update.From, To: update.To, ToImage: update.ToImage, FromUnknown: l.Config(update.From) == nil,
		Forced: update.Forced, Forcefile: update.Forcefile,
		Began: l.lastLook, AgentRan: l.agentRan, Stuck: Failed(l.node), Reported: l.reported,
	})
	if update.Forced {
		l.counts.Forced++
	}
}

func (l *daemonLink) Reboot() { l.goDown() }
