package live

// What a Reader and a Watcher read. Pods are watched only in etcd's namespace, and the Machine API
// only in its own, but OLM grants no Role outside the operator's namespace.

// +kubebuilder:rbac:groups="",resources=nodes,verbs=get;list;watch
// +kubebuilder:rbac:groups="",resources=pods,verbs=list;watch
// +kubebuilder:rbac:groups=policy,resources=poddisruptionbudgets,verbs=list
// +kubebuilder:rbac:groups=machineconfiguration.openshift.io,resources=machineconfigs,verbs=get;list;watch
// +kubebuilder:rbac:groups=machineconfiguration.openshift.io,resources=machineconfigpools,verbs=list;watch
// +kubebuilder:rbac:groups=config.openshift.io,resources=clusterversions;infrastructures,verbs=list;watch
// +kubebuilder:rbac:groups=machine.openshift.io,resources=controlplanemachinesets;machines,verbs=list;watch
