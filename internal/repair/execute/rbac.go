package execute

// The operator's only rights over objects that are not its own. docs/security.md says what each is for.

// +kubebuilder:rbac:groups="",resources=nodes,verbs=patch
// +kubebuilder:rbac:groups=machineconfiguration.openshift.io,resources=machineconfigs,verbs=create;patch
// +kubebuilder:rbac:groups=machineconfiguration.openshift.io,resources=machineconfigpools,verbs=patch
// +kubebuilder:rbac:groups=machine.openshift.io,resources=controlplanemachinesets,resourceNames=cluster,verbs=patch
// +kubebuilder:rbac:groups="",namespace=mcremediation,resources=pods,verbs=get;list;watch;create;delete
