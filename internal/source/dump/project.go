package dump

import (
	"fmt"
	"reflect"

	configv1 "github.com/openshift/api/config/v1"
	machinev1 "github.com/openshift/api/machine/v1"
	machinev1beta1 "github.com/openshift/api/machine/v1beta1"
	mcfgv1 "github.com/openshift/api/machineconfiguration/v1"
	corev1 "k8s.io/api/core/v1"
	policyv1 "k8s.io/api/policy/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"mcremediation.io/operator/internal/cluster"
	"mcremediation.io/operator/internal/mco"
)

func readNode(node *corev1.Node, r *record) {
	n := mco.ReadNode(node)
	r.saw(n.Reported, n.Assigned, n.CordonedSince)
	for _, c := range node.Status.Conditions {
		r.saw(c.LastHeartbeatTime.Time, c.LastTransitionTime.Time)
		r.heartbeat = latest(r.heartbeat, c.LastHeartbeatTime.Time)
	}
	r.node, r.state = n, fmt.Sprintln(n.CurrentConfig, n.DesiredConfig, n.CurrentImage, n.DesiredImage, n.State, n.Reason, n.DesiredDrain, n.LastAppliedDrain, n.Cordoned, n.Ready)
	r.add = func(a *assembly) { a.Nodes[n.Name] = n }
}

func readPool(pool *mcfgv1.MachineConfigPool, r *record) {
	for _, c := range pool.Status.Conditions {
		r.saw(c.LastTransitionTime.Time)
	}
	p, reported := mco.ReadPool(pool), mco.ReportedNodes(pool)
	r.pool, r.state = p, fmt.Sprintln(p.Target.Name, p.Completed.Name, p.Paused, mco.RenderDegraded(p), p.Conditions[mco.ConditionNodeDegraded].True)
	if p.Name == mco.MasterPool || p.Name == mco.WorkerPool {
		r.markAsPermanent(pool)
	}
	r.add = func(a *assembly) { a.Pools[p.Name], a.reported = p, append(a.reported, reported...) }
}

// readConfig drops a rendered config that has lost its spec: it would read as one with FIPS off and no files.
func readConfig(config *mcfgv1.MachineConfig, r *record) {
	c := mco.ReadConfig(config)
	if c.Rendered && reflect.ValueOf(config.Spec).IsZero() {
		r.version, r.fullness = 0, -1
		r.add = func(a *assembly) { a.NoteGap(cluster.PartConfigs, cluster.GapDamaged) }
		return
	}
	r.config = c
	r.add = func(a *assembly) { a.Configs[c.Name] = c }
}

func readVersion(version *configv1.ClusterVersion, r *record) {
	const maxID = 64
	release, id := mco.ReadVersion(version), mco.Sanitize(string(version.Spec.ClusterID), maxID)
	r.mark(clusterID, id)
	r.markAsPermanent(version)
	r.add = func(a *assembly) { a.Version, a.ID = release, id }
}

func readInfrastructure(infra *configv1.Infrastructure, r *record) {
	r.mark("the infrastructure name", infra.Status.InfrastructureName)
	r.markAsPermanent(infra)
	r.add = func(a *assembly) { a.infrastructure, a.Topology = infra, infra.Status.ControlPlaneTopology }
}

// readOperator keeps only the MCO's. The others still tell the time.
func readOperator(operator *configv1.ClusterOperator, r *record) {
	for _, c := range operator.Status.Conditions {
		r.saw(c.LastTransitionTime.Time)
	}
	if o := mco.ReadOperator(operator); o != nil {
		r.state = fmt.Sprintln(o.Degraded.True, o.Unavailable.True)
		r.add = func(a *assembly) { a.Operator = o }
	}
}

func readSettings(object *settings, r *record) {
	if s := mco.ReadSettings(object.asV1()); s != nil {
		r.add = func(a *assembly) { a.Settings = s }
	}
}

func readMachine(machine *machinev1beta1.Machine, r *record) {
	machine.ManagedFields = nil
	r.add = func(a *assembly) { a.machines = append(a.machines, machine) }
}

func readMachineSet(set *machinev1.ControlPlaneMachineSet, r *record) {
	r.add = func(a *assembly) { a.set = set }
}

// readPod takes no time from deletionTimestamp, which is the end of the grace period and may lie ahead.
func readPod(pod *corev1.Pod, r *record) {
	for _, c := range pod.Status.Conditions {
		r.saw(c.LastTransitionTime.Time)
	}
	p, unwell := mco.ReadPod(pod), mco.ReadUnwellPod(pod)
	r.pod, r.state = p, fmt.Sprintln(p.Ready, p.Terminating)
	r.add = func(a *assembly) {
		if a.pods = append(a.pods, p); unwell != nil {
			a.UnwellPods = append(a.UnwellPods, unwell)
		}
	}
}

func readBudget(budget *policyv1.PodDisruptionBudget, r *record) {
	r.sawConditions(budget.Status.Conditions)
	b := mco.ReadBudget(budget)
	r.state = fmt.Sprintln(b.DisruptionsAllowed)
	r.add = func(a *assembly) { a.Budgets = append(a.Budgets, b) }
}

func readInstance(vmi *mco.VirtualMachineInstance, r *record) {
	instance := mco.ReadInstance(vmi)
	r.add = func(a *assembly) { a.instances = append(a.instances, instance) }
}

func readCertificateRequest(request *certificateRequest, r *record) {
	for _, c := range request.Status.Conditions {
		r.saw(c.LastUpdateTime.Time, c.LastTransitionTime.Time)
	}
	if pending := mco.ReadCertificateRequest(request.asV1()); pending != nil {
		r.add = func(a *assembly) { a.CertificateRequests = append(a.CertificateRequests, pending) }
	}
}

func readKubeletConfig(g *generator[mcfgv1.KubeletConfigCondition], r *record) {
	config := &mcfgv1.KubeletConfig{ObjectMeta: g.ObjectMeta}
	config.Spec.MachineConfigPoolSelector = g.Spec.MachineConfigPoolSelector
	config.Status.ObservedGeneration, config.Status.Conditions = g.Status.ObservedGeneration, g.Status.Conditions
	for _, c := range g.Status.Conditions {
		r.saw(c.LastTransitionTime.Time)
	}
	keepGenerator(mco.ReadKubeletConfig(config), r)
}

func readRuntimeConfig(g *generator[mcfgv1.ContainerRuntimeConfigCondition], r *record) {
	config := &mcfgv1.ContainerRuntimeConfig{ObjectMeta: g.ObjectMeta}
	config.Spec.MachineConfigPoolSelector = g.Spec.MachineConfigPoolSelector
	config.Status.ObservedGeneration, config.Status.Conditions = g.Status.ObservedGeneration, g.Status.Conditions
	for _, c := range g.Status.Conditions {
		r.saw(c.LastTransitionTime.Time)
	}
	keepGenerator(mco.ReadRuntimeConfig(config), r)
}

func readControllerConfig(g *generator[mcfgv1.ControllerConfigStatusCondition], r *record) {
	config := &mcfgv1.ControllerConfig{ObjectMeta: g.ObjectMeta}
	config.Status.ObservedGeneration, config.Status.Conditions = g.Status.ObservedGeneration, g.Status.Conditions
	for _, c := range g.Status.Conditions {
		r.saw(c.LastTransitionTime.Time)
	}
	keepGenerator(mco.ReadControllerConfig(config), r)
}

func keepGenerator(g *cluster.Generator, r *record) {
	r.saw(g.Changed)
	r.state = fmt.Sprintln(g.Behind, g.Failure)
	r.add = func(a *assembly) { a.Generators = append(a.Generators, g) }
}

func readNodeReport(node *nodeReport, r *record) {
	r.sawConditions(node.Status.Conditions)
	if report := mco.ReadNodeReport(node.asV1()); report != nil {
		r.add = func(a *assembly) { cluster.Put(&a.NodeReports, report.Node, report) }
	}
}

func readImageConfig(config *mcfgv1.MachineOSConfig, r *record) {
	r.sawConditions(config.Status.Conditions)
	c := mco.ReadImageConfig(config)
	r.add = func(a *assembly) { a.ImageConfigs = append(a.ImageConfigs, c) }
}

func readImageBuild(build *imageBuild, r *record) {
	r.sawConditions(build.Status.Conditions)
	for _, at := range []*metav1.Time{build.Status.BuildStart, build.Status.BuildEnd} {
		if at != nil {
			r.saw(at.Time)
		}
	}
	b := mco.ReadImageBuild(build.asV1())
	r.state = fmt.Sprintln(b.Succeeded.True, b.Failed.True, b.Interrupted.True)
	r.add = func(a *assembly) { a.ImageBuilds = append(a.ImageBuilds, b) }
}
