package daemon

import (
	"fmt"

	configv1 "github.com/openshift/api/config/v1"

	"mcremediation.io/operator/test/sim/release"
)

func (d *Daemon) drain() error {
	request := "drain-" + d.read[DesiredConfig]
	switch {
	case d.release == release.V410:
		return d.awaitDrain(d.cluster.Drain, "failed to drain node : %s after 1 hour")
	case d.read[Topology] == string(configv1.SingleReplicaTopologyMode):
		return nil
	case d.read[LastAppliedDrain] == request: // whether or not somebody has uncordoned the node since
		return nil
	}
	d.annotate(Annotations{DesiredDrain: request})
	return d.awaitDrain(d.answered, "failed to drain node: %s after 1 hour. Please see machine-config-controller logs for more information")
}

func (d *Daemon) awaitDrain(drained func() (bool, error), timeout string) (timedOut error) {
	d.await(func() (bool, error) {
		done, err := drained()
		if done || err != nil || !d.host.DrainTimesOut {
			return done, err
		}
		d.host.DrainTimesOut, timedOut = false, fmt.Errorf(timeout, d.cluster.Node().Name)
		return true, nil
	})
	return timedOut
}

func (d *Daemon) uncordon(config string) {
	if d.release != release.V410 {
		d.annotate(Annotations{DesiredDrain: "uncordon-" + config})
		d.await(d.answered)
		return
	}
	d.job.pause(stop{}) // so that others can see the node Done and cordoned
	d.await(d.cluster.Uncordon)
}

func (d *Daemon) answered() (bool, error) { return d.now().drainAnswered(), nil }
