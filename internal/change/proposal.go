package change

import (
	mcfgv1 "github.com/openshift/api/machineconfiguration/v1"

	"mcremediation.io/operator/internal/cluster"
	"mcremediation.io/operator/internal/mco"
)

// Kind is the kind of an object that a proposal can hold.
type Kind string

// The kinds that are judged.
const (
	KindConfig        Kind = "MachineConfig"
	KindPool          Kind = "MachineConfigPool"
	KindKubeletConfig Kind = mco.KindKubeletConfig
	KindRuntimeConfig Kind = mco.KindRuntimeConfig
)

// Ref names an object.
type Ref struct {
	Kind Kind
	Name string
}

func (r Ref) String() string { return string(r.Kind) + " " + r.Name }

// Proposal is what somebody is about to apply and to delete. No two of its objects have the same Ref.
type Proposal struct {
	// Configs are from [mco.ReadProposedConfig]. Each replaces any config of its name.
	Configs        []*cluster.Config
	Pools          []PoolEdit
	KubeletConfigs []*mcfgv1.KubeletConfig
	RuntimeConfigs []*mcfgv1.ContainerRuntimeConfig
	// Settings replace the cluster's, unless they are nil.
	Settings  *cluster.Settings
	Deletions []Deletion
}

// PoolEdit is a pool as a manifest has it. That of a pool which exists is often a mere patch, so what it leaves out stays as it is.
type PoolEdit struct {
	*cluster.Pool
	SetsConfigSelector, SetsNodeSelector, SetsPaused bool
	// DropsOtherLabels is true if the pool is to have no labels but these.
	DropsOtherLabels bool
}

// Deletion is an object that is to go.
type Deletion struct {
	Ref
	// IfPresent is true if the object need not exist, as for a policy that forbids it.
	IfPresent bool
}
