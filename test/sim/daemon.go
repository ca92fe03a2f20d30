package sim

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"time"

	mcfgv1 "github.com/openshift/api/machineconfiguration/v1"

	"mcremediation.io/operator/test/sim/render"
)

// daemon is the state of a node's machine-config daemon that a reboot clears.
type daemon struct {
	// booting lasts until the first validation has passed.
	booting bool
	// waiting is what to do once a drain or an uncordon is over. Until then the daemon sees nothing else.
	waiting func(context.Context) error
	// synced is the version of the Node that it last acted on, and due is when it looks again anyway.
	synced string
	due    time.Time
}

// hostError is an error that the daemon reports on its node, as opposed to one of the simulation's own.
type hostError struct {
	state string
	error
}

func degraded(err error) error {
	if err == nil {
		return nil
	}
	return hostError{Degraded, err}
}

func (m *machine) runDaemon(ctx context.Context) error {
	if !m.up() || m.DaemonDown || m.node.Annotations[DesiredConfig] == "" || m.stalls() {
		return nil
	}
	var err error
	switch {
	case m.waiting != nil:
		err = m.waiting(ctx)
	case m.synced != m.node.ResourceVersion && !Failed(m.node), !time.Now().Before(m.due) && (Failed(m.node) || m.booting):
		m.due = time.Now().Add(m.options.Retry)
		// The reply to a write of its own can carry a change by somebody else, which needs another look.
		seen := m.node.ResourceVersion
		if err = m.sync(ctx); err == nil {
			m.synced = seen
		}
	case !Failed(m.node) && !m.booting && !time.Now().Before(m.due):
		m.due = time.Now().Add(m.options.Retry)
		err = m.watchForDrift()
	}
	if failure, onHost := errors.AsType[hostError](err); onHost {
		m.waiting = nil
		if m.reported.IsZero() {
			m.reported = time.Now()
		}
		return m.annotate(ctx, map[string]string{State: failure.state, Reason: fmt.Sprintf("%.2000s", failure.Error())})
	}
	return err
}

func (m *machine) stalls() bool { return m.SlowToForce && m.disk.Exists(render.Forcefile) }

// annotate takes no lock, as the real daemon retries on a conflict.
func (m *machine) annotate(ctx context.Context, annotations map[string]string) error {
	return m.patchNode(ctx, daemonManager, annotations)
}

func (m *machine) watchForDrift() error {
	onDisk, err := m.disk.CurrentConfig()
	if err != nil {
		return nil //nolint:nilerr // with no config on the disk there is nothing to watch
	}
	return degraded(m.validateFiles(onDisk))
}

func (m *machine) sync(ctx context.Context) error {
	annotations := m.node.Annotations
	if annotations[postConfigAction] != "" {
		return m.annotate(ctx, map[string]string{postConfigAction: ""})
	}
	if !m.booting && annotations[DesiredDrain] != annotations[LastAppliedDrain] {
		return nil
	}
	current, currentErr := m.fetch(annotations[CurrentConfig])
	desired, desiredErr := m.fetch(annotations[DesiredConfig])
	if desiredErr != nil || currentErr != nil {
		return degraded(firstOf(desiredErr, currentErr))
	}
	// The copy on the disk wins over the annotation.
	onDisk, err := m.disk.CurrentConfig()
	if errors.Is(err, fs.ErrNotExist) {
		onDisk = current
	} else if err != nil {
		return degraded(err)
	}
	if m.booting {
		return m.firstRun(ctx, onDisk, desired)
	}
	if done(m.node) && onDisk.Name == current.Name {
		return nil
	}
	if !m.disk.Exists(render.Forcefile) {
		if err := m.validate(onDisk, !m.rules.Legacy); err != nil {
			return degraded(err)
		}
	}
	return m.update(ctx, onDisk, desired)
}

func firstOf(a, b error) error {
	if a != nil {
		return a
	}
	return b
}

func (m *machine) fetch(name string) (*mcfgv1.MachineConfig, error) {
	if config := m.objects.configs[name]; config != nil {
		return config, nil
	}
	notFound := fmt.Errorf("machineconfig.machineconfiguration.openshift.io %q not found", name)
	switch {
	case !m.rules.Legacy:
		return nil, fmt.Errorf("missing MachineConfig %s\n%w", name, notFound)
	case m.booting:
		return nil, notFound
	}
	return nil, fmt.Errorf("prepping update: %w", notFound)
}

// firstRun validates the disk before it looks at the desired config, which is why a retarget alone cannot free a node.
func (m *machine) firstRun(ctx context.Context, onDisk, desired *mcfgv1.MachineConfig) error {
	if m.journal != "" {
		if _, err := m.fetch(m.journal); err != nil {
			return degraded(err)
		}
	}
	if m.disk.Exists(render.Forcefile) {
		return m.update(ctx, onDisk, desired)
	}
	if err := m.validate(onDisk, true); err != nil {
		return degraded(err)
	}
	switch {
	case onDisk.Name != desired.Name:
		return m.update(ctx, onDisk, desired)
	case m.rules.Legacy && m.journal == "":
		// With no update on record, the old daemon does not uncordon.
		m.booting = false
		return m.setDone(ctx, onDisk)
	}
	return m.complete(ctx, onDisk)
}

func (m *machine) validate(config *mcfgv1.MachineConfig, named bool) error {
	err := m.validateFiles(config)
	if config.Spec.OSImageURL != m.image {
		err = fmt.Errorf("expected target osImageURL %q, have %q", config.Spec.OSImageURL, m.image)
	}
	if err != nil && named {
		return fmt.Errorf("unexpected on-disk state validating against %s: %w", config.Name, err)
	}
	return err
}

func (m *machine) validateFiles(config *mcfgv1.MachineConfig) error {
	ignition, err := m.rules.Parse(config)
	if err != nil {
		return err
	}
	return m.disk.Validate(ignition)
}

// complete uncordons the node, and only then marks it Done.
func (m *machine) complete(ctx context.Context, config *mcfgv1.MachineConfig) error {
	m.waiting = func(ctx context.Context) error {
		if m.rules.Legacy {
			if err := m.cordon(ctx, daemonManager, false); err != nil {
				return err
			}
		} else if request := "uncordon-" + config.Name; m.node.Annotations[LastAppliedDrain] != request || m.node.Annotations[DesiredDrain] != request {
			return m.annotate(ctx, map[string]string{DesiredDrain: request})
		}
		if err := m.setDone(ctx, config); err != nil {
			return err
		}
		m.waiting, m.booting, m.journal, m.synced = nil, false, "", ""
		return nil
	}
	return m.waiting(ctx)
}

func (m *machine) setDone(ctx context.Context, config *mcfgv1.MachineConfig) error {
	return m.annotate(ctx, map[string]string{CurrentConfig: config.Name, State: Done, Reason: ""})
}
