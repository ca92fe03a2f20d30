package cluster

// Part is a part of a snapshot that the rest can do without.
type Part string

// The parts that a read may leave out. Each reads well in a sentence.
const (
	PartConfigs      Part = "MachineConfigs"
	PartVersion      Part = "ClusterVersion"
	PartTopology     Part = "Infrastructure"
	PartEtcdGuards   Part = "etcd guard pods"
	PartDrainingPods Part = "pods of draining nodes"
	PartBudgets      Part = "PodDisruptionBudgets"
	PartMachineAPI   Part = "Machine API"

	PartOperator            Part = "ClusterOperator"
	PartSettings            Part = "MachineConfiguration"
	PartOperatorPods        Part = "MCO's pods"
	PartGenerators          Part = "KubeletConfigs, ContainerRuntimeConfigs and ControllerConfig"
	PartNodeReports         Part = "MachineConfigNodes"
	PartImageBuilds         Part = "MachineOSConfigs and MachineOSBuilds"
	PartCertificateRequests Part = "CertificateSigningRequests"
	PartDeletedMachines     Part = "Machines of cordoned nodes"
	PartPeers               Part = "other replicas of draining pods"
	PartLogs                Part = "MCO's logs"
)

// Gap is why a part was not read, or not in full. It can serve as a condition's reason.
type Gap string

// The reasons for leaving a part out.
const (
	// GapAbsent means that the cluster does not serve the API.
	GapAbsent Gap = "APIAbsent"
	// GapForbidden means that the user may not read it.
	GapForbidden Gap = "Forbidden"
	// GapTooMany means that only some of the objects were read, to spare the API server.
	GapTooMany Gap = "TooMany"
	// GapDamaged means that some file of a dump could not be read, and may have held such objects.
	GapDamaged Gap = "Damaged"
	// GapNotCollected means that a dump has no such object, so that it may have been left out.
	GapNotCollected Gap = "NotCollected"
	// GapSomeNamespaces means that a dump has the objects of only those namespaces that its collector chose.
	GapSomeNamespaces Gap = "SomeNamespaces"
	// GapFailed means that the last read ended in an error.
	GapFailed Gap = "Failed"
	// GapPending means that the read has yet to succeed.
	GapPending Gap = "Pending"
)
