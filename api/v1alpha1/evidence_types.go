package v1alpha1

// The most that a finding holds.
const (
	MaxEvidence = 5
	MaxBlockers = 10
)

// Evidence is one line from the cluster. Whatever in it could be a secret has been taken out.
type Evidence struct {
	// source says where the line is from, such as "reason of Node/worker-0".
	Source string `json:"source"`

	// text is the line, or the part of it that matters.
	Text string `json:"text"`
}

// Withheld says why a finding has no plan.
type Withheld struct {
	// code is the kind of reason, such as DataMissing. Later releases may add codes.
	Code WithheldCode `json:"code"`

	// message gives the reason in words.
	Message string `json:"message"`
}

// WithheldCode is a kind of reason for planning nothing.
type WithheldCode string

// The reasons for planning nothing.
const (
	// WithheldNoAction means that no action repairs this fault, so that a person has to.
	WithheldNoAction WithheldCode = "NoAction"
	// WithheldNotNeeded means that the MCO can finish alone.
	WithheldNotNeeded WithheldCode = "NotNeeded"
	// WithheldDataMissing means that an object which the plan depends on is absent, redacted or forbidden.
	WithheldDataMissing WithheldCode = "DataMissing"
	// WithheldUncertain means that the objects allow for more than one explanation.
	WithheldUncertain WithheldCode = "Uncertain"
	// WithheldNoCulprit means that no single config is to blame.
	WithheldNoCulprit WithheldCode = "NoCulprit"
	// WithheldOwned means that the object to change is managed by something that would undo the change.
	WithheldOwned WithheldCode = "Owned"
	// WithheldLeftAlone means that the subject is excluded from repairs, or is being deleted.
	WithheldLeftAlone WithheldCode = "LeftAlone"
	// WithheldRelease means that the repair does not work on this release.
	WithheldRelease WithheldCode = "Release"
	// WithheldUnsafe means that the repair would not last, or would do harm.
	WithheldUnsafe WithheldCode = "Unsafe"
)

// Blocker is a pod that holds up a drain.
type Blocker struct {
	// kind says what holds the pod, such as Etcd or BudgetNeverAllows. Later releases may add kinds.
	Kind BlockerKind `json:"kind"`

	// pod is the pod, as namespace/name.
	Pod string `json:"pod"`

	// budget is the PodDisruptionBudget that holds the pod, as namespace/name.
	// +optional
	Budget string `json:"budget,omitempty"`

	// owner is what manages the budget or, failing that, the pod, as kind/name.
	// +optional
	Owner string `json:"owner,omitempty"`
}

// BlockerKind is what holds a pod on a node that is being drained.
type BlockerKind string

// The kinds of blocker. Where several fit, the first one wins.
const (
	// BlockerEtcd is an etcd member or its guard, of this cluster or a hosted one.
	BlockerEtcd BlockerKind = "Etcd"
	// BlockerStorage is a pod that holds a replica of stored data, such as Ceph's.
	BlockerStorage BlockerKind = "Storage"
	// BlockerVirtualMachine is the pod of a virtual machine that has not moved away.
	BlockerVirtualMachine BlockerKind = "VirtualMachine"
	// BlockerFinalizer is a deleted pod that only a finalizer keeps.
	BlockerFinalizer BlockerKind = "Finalizer"
	// BlockerTerminating is a deleted pod that still runs after its grace period.
	BlockerTerminating BlockerKind = "Terminating"
	// BlockerWebhook is a pod whose eviction an admission webhook refuses, or fails on.
	BlockerWebhook BlockerKind = "Webhook"
	// BlockerOverlappingBudgets is a pod that several budgets cover, which the eviction API always refuses.
	BlockerOverlappingBudgets BlockerKind = "OverlappingBudgets"
	// BlockerUnhealthyPod is a pod that its budget holds because the pod itself is not Ready.
	BlockerUnhealthyPod BlockerKind = "UnhealthyPod"
	// BlockerBudgetNeverAllows is a pod whose budget needs every replica.
	BlockerBudgetNeverAllows BlockerKind = "BudgetNeverAllows"
	// BlockerBudget is a pod whose budget is used up because another replica is unwell.
	BlockerBudget BlockerKind = "Budget"
)
