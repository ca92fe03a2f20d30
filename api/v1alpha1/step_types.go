package v1alpha1

import "k8s.io/apimachinery/pkg/types"

// Step is an action together with the objects that it is aimed at.
type Step struct {
	// action is what the step does.
	Action Action `json:"action"`

	// node is the node that the step changes, or whose disk it reads.
	// +optional
	Node string `json:"node,omitempty"`

	// bootID is the boot of the node that the step was planned for. The agent acts in no other.
	// +optional
	BootID string `json:"bootID,omitempty"`

	// config is the MachineConfig that the step creates, quarantines, restores from, or sends the node to.
	// +optional
	Config string `json:"config,omitempty"`

	// abandonedConfig is the config that the step is to get the node away from. The agent does not force a node
	// whose disk holds another. For a retarget or a restore, it is one whose update may have stopped midway.
	// +optional
	AbandonedConfig string `json:"abandonedConfig,omitempty"`

	// labels are the labels that the step gives to the config, or takes from it.
	// +optional
	Labels map[string]string `json:"labels,omitempty"`

	// pools are the pools that select the config by those labels.
	// +optional
	// +listType=atomic
	Pools []string `json:"pools,omitempty"`

	// changes lists the fields of the ControlPlaneMachineSet's template that the step is about, with both values.
	// +optional
	// +listType=atomic
	Changes []string `json:"changes,omitempty"`

	// image is the OS image that the step sends a node in image mode to, together with config.
	// +optional
	Image string `json:"image,omitempty"`

	// imageConfig is the MachineOSConfig that the step asks for a new build.
	// +optional
	ImageConfig string `json:"imageConfig,omitempty"`

	// build is the failed MachineOSBuild that the new one replaces.
	// +optional
	Build string `json:"build,omitempty"`

	// pod is the pod that the step deletes.
	// +optional
	Pod *StepPod `json:"pod,omitempty"`

	// cautions set the step apart from the ordinary use of its action. Each can make it need an approval.
	// +optional
	// +listType=atomic
	Cautions []Caution `json:"cautions,omitempty"`
}

// StepPod is one pod. Another of the same name is not it.
type StepPod struct {
	// namespace is the pod's namespace.
	Namespace string `json:"namespace"`

	// name is the pod's name.
	Name string `json:"name"`

	// uid is the pod's UID.
	UID types.UID `json:"uid"`

	// owner is the pod's controller, as kind/name.
	// +optional
	Owner string `json:"owner,omitempty"`

	// notReady is true if the plan was made for a pod that was not Ready.
	// +optional
	NotReady bool `json:"notReady,omitempty"`
}

// Caution is something about a step that its action's setting alone does not allow. Later releases may add cautions.
type Caution string

// The cautions.
const (
	// CautionImageMode is for a step on a node or a pool in image mode. spec.actions.inImageMode limits it.
	CautionImageMode Caution = "ImageMode"
	// CautionOSChange is for the quarantine of a config whose extension, kernel or image cannot be installed.
	// spec.actions.quarantineOSChange limits it.
	CautionOSChange Caution = "OSChange"
	// CautionNodeNotReady is for a step on a node that is not Ready. It always needs an approval.
	CautionNodeNotReady Caution = "NodeNotReady"
	// CautionOutage is for the deletion of a pod that serves, or that may be recovering. It always needs an approval.
	CautionOutage Caution = "Outage"
	// CautionAbandonedUpdate is for a step that lets a node go on to a config or an image that its pool has left. It always needs an approval.
	CautionAbandonedUpdate Caution = "AbandonedUpdate"
)
