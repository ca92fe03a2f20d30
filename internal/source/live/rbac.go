package live

// What a Reader and a Watcher read. Pods are watched only in etcd's and the MCO's namespaces, and the Machine API
// only in its own, but OLM grants no Role outside the operator's namespace. The right to read the MCO's logs
// is in config/logs, and no install has it by default.

// +kubebuilder:rbac:groups="",resources=nodes,verbs=get;list;watch
// +kubebuilder:rbac:groups="",resources=pods,verbs=list;watch
// +kubebuilder:rbac:groups=policy,resources=poddisruptionbudgets,verbs=list
// +kubebuilder:rbac:groups=machineconfiguration.openshift.io,resources=machineconfigs,verbs=get;list;watch
// +kubebuilder:rbac:groups=machineconfiguration.openshift.io,resources=machineconfigpools,verbs=list;watch
// +kubebuilder:rbac:groups=machineconfiguration.openshift.io,resources=kubeletconfigs;containerruntimeconfigs;controllerconfigs,verbs=list;watch
// +kubebuilder:rbac:groups=machineconfiguration.openshift.io,resources=machineconfignodes;machineosconfigs;machineosbuilds,verbs=list;watch
// +kubebuilder:rbac:groups=operator.openshift.io,resources=machineconfigurations,verbs=list;watch
// +kubebuilder:rbac:groups=kubevirt.io,resources=virtualmachineinstances,verbs=list
// +kubebuilder:rbac:groups=certificates.k8s.io,resources=certificatesigningrequests,verbs=list
// +kubebuilder:rbac:groups=config.openshift.io,resources=clusteroperators;clusterversions;infrastructures,verbs=list;watch
// +kubebuilder:rbac:groups=machine.openshift.io,resources=controlplanemachinesets;machines,verbs=list;watch
