package sim

import (
	"context"
	"fmt"
	"time"

	mcfgv1 "github.com/openshift/api/machineconfiguration/v1"

	"mcremediation.io/operator/test/sim/render"
)

// update takes a node from the config on its disk to another. A failed node keeps its state and reason all through.
func (m *machine) update(ctx context.Context, from, to *mcfgv1.MachineConfig) error {
	if !Failed(m.node) {
		if err := m.annotate(ctx, map[string]string{State: Working}); err != nil {
			return err
		}
	}
	if _, err := m.rules.Parse(to); err != nil {
		return degraded(fmt.Errorf("parsing new Ignition config failed: %w", err))
	}
	if err := m.rules.CheckUpdate(from, to, m.fips); err != nil {
		return hostError{Unreconcilable, err}
	}
	// The forcefile is spent here: after the check above, and before the drain.
	disruption := Disruption{Node: m.name, From: from.Name, To: to.Name, Began: time.Now(), Stuck: Failed(m.node), Reported: m.reported, AgentRan: m.agentRuns()}
	forcefile, forced, err := m.disk.Take(render.Forcefile)
	if err != nil {
		return degraded(fmt.Errorf("failed to remove force validation file: %w", err))
	}
	if forced {
		m.counts.Forced++
	} else if from.Name == to.Name {
		return m.complete(ctx, to)
	}
	disruption.Forced, disruption.Forcefile = forced, string(forcefile)
	m.record(disruption)
	m.waiting = func(ctx context.Context) error {
		if drained, err := m.awaitDrain(ctx, to); err != nil || !drained {
			return err
		}
		if err := m.write(from, to, forced); err != nil {
			return degraded(err)
		}
		return m.reboot(ctx)
	}
	return m.waiting(ctx)
}

func (m *machine) awaitDrain(ctx context.Context, to *mcfgv1.MachineConfig) (bool, error) {
	request := "drain-" + to.Name
	switch {
	case m.options.SingleNode && m.rules.Legacy:
		return true, m.cordon(ctx, daemonManager, true)
	case m.options.SingleNode:
		return true, nil
	case m.rules.Legacy:
		err := m.drain(ctx, daemonManager)
		return m.drained, err
	case m.node.Annotations[LastAppliedDrain] == request:
		return true, nil // whether or not somebody has uncordoned the node since
	}
	return false, m.annotate(ctx, map[string]string{DesiredDrain: request})
}

// write leaves the files as they are if it fails on them, and rolls them back if it fails later.
func (m *machine) write(from, to *mcfgv1.MachineConfig, forced bool) error {
	before, err := m.rules.Parse(from)
	if err != nil {
		return err
	}
	after, err := m.rules.Parse(to)
	if err != nil {
		return err
	}
	if err := m.disk.Update(before, after, forced); err != nil {
		return err
	}
	if err := m.rules.CheckExtensions(to.Spec.Extensions); err != nil {
		return firstOf(m.disk.Update(after, before, false), err)
	}
	if from.Spec.OSImageURL != to.Spec.OSImageURL || forced && !m.rules.Legacy {
		m.image = to.Spec.OSImageURL
	}
	if m.rules.Legacy {
		m.journal = to.Name
	}
	return m.disk.StoreCurrentConfig(to)
}
