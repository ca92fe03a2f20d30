package daemon

import (
	configv1 "github.com/openshift/api/config/v1"

	"mcremediation.io/operator/test/sim/release"
)

func (d *Daemon) drain() {
	request := "drain-" + d.read[DesiredConfig]
	switch {
	case d.release == release.V410:
		d.await(d.cluster.Drain)
	case d.read[Topology] == string(configv1.SingleReplicaTopologyMode):
	case d.read[LastAppliedDrain] == request: // whether or not somebody has uncordoned the node since
	default:
		d.askController(request)
	}
}

func (d *Daemon) uncordon(config string) {
	if d.release != release.V410 {
		d.askController("uncordon-" + config)
		return
	}
	d.job.pause(stop{}) // so that others can see the node Done and cordoned
	d.await(d.cluster.Uncordon)
}

func (d *Daemon) askController(request string) {
	d.annotate(Annotations{DesiredDrain: request})
	d.await(func() (bool, error) { return d.now().drainAnswered(), nil })
}
