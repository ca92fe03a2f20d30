package fault

import (
	"cmp"
	"slices"

	"mcremediation.io/operator/api/v1alpha1"
	"mcremediation.io/operator/internal/mco"
	"mcremediation.io/operator/internal/pick"
)

// Cause is a row of the table of causes.
type Cause struct {
	Name  v1alpha1.Cause
	Scope Scope
	// Rank decides between causes that fit one subject, and orders a report. The lowest comes first, and no two are equal.
	Rank int
	// Alert fires for a finding of the cause, unless an alert about its repair does.
	Alert Alert
}

// Scope is where a cause lies.
type Scope string

// The scopes.
const (
	// ScopeConfig is a pool's config: one finding on the pool, which lists the nodes that it has hit.
	ScopeConfig Scope = "Config"
	// ScopeNode is one node or its host.
	ScopeNode Scope = "Node"
	// ScopeControlPlane is the ControlPlaneMachineSet.
	ScopeControlPlane Scope = "ControlPlane"
	// ScopeOperator is the MCO itself.
	ScopeOperator Scope = "Operator"
	// ScopeNodeOrPool is a state that either can be in.
	ScopeNodeOrPool Scope = "NodeOrPool"
)

// Alert is the name of an alerting rule.
type Alert string

// The alerts that findings raise.
const (
	NoAlert                Alert = ""
	AlertPoolCannotRender  Alert = "MCRemediationPoolCannotRender"
	AlertNodeStuck         Alert = "MCRemediationNodeStuck"
	AlertControlPlaneDrift Alert = "MCRemediationControlPlaneDrift"
	AlertImagesFailed      Alert = "MCRemediationImagesFailed"
	AlertOperatorDegraded  Alert = "MCRemediationMCODegraded"
)

// causes is in the order of the API and of docs/causes.md. What mends itself ranks last.
var causes = []Cause{
	{v1alpha1.CauseFIPSDropped, ScopeConfig, 10, AlertPoolCannotRender},
	{v1alpha1.CauseFIPSAdded, ScopeConfig, 20, AlertPoolCannotRender},
	{v1alpha1.CauseUnsupportedChange, ScopeConfig, 30, AlertPoolCannotRender},
	{v1alpha1.CausePathConflict, ScopeConfig, 40, AlertPoolCannotRender},
	{v1alpha1.CauseInvalidConfig, ScopeConfig, 50, AlertPoolCannotRender},
	{v1alpha1.CauseApplyFailed, ScopeConfig, 60, AlertPoolCannotRender},
	{v1alpha1.CauseRenderBlocked, ScopeConfig, 62, AlertPoolCannotRender},
	{v1alpha1.CauseImageBuildFailed, ScopeConfig, 64, AlertImagesFailed},
	{v1alpha1.CausePinnedImagesFailed, ScopeConfig, 66, AlertImagesFailed},
	{v1alpha1.CauseRenderedConfigMissing, ScopeNode, 70, AlertNodeStuck},
	{v1alpha1.CauseStaleTarget, ScopeNode, 80, AlertNodeStuck},
	{v1alpha1.CauseFileDrift, ScopeNode, 90, AlertNodeStuck},
	{v1alpha1.CauseOSImageMismatch, ScopeNode, 100, AlertNodeStuck},
	{v1alpha1.CauseControlPlaneDrift, ScopeControlPlane, 110, AlertControlPlaneDrift},
	{v1alpha1.CauseDrainBlocked, ScopeNode, 120, AlertNodeStuck},
	{v1alpha1.CauseOSUpdateFailed, ScopeNode, 130, AlertNodeStuck},
	{v1alpha1.CauseKernelArgumentsMissing, ScopeNode, 140, AlertNodeStuck},
	{v1alpha1.CauseBootstrapMismatch, ScopeNode, 150, AlertNodeStuck},
	{v1alpha1.CausePoolOverlap, ScopeNode, 160, AlertNodeStuck},
	{v1alpha1.CauseUpdateLeftovers, ScopeNode, 165, AlertNodeStuck},
	{v1alpha1.CauseNodeDown, ScopeNode, 166, AlertNodeStuck},
	{v1alpha1.CauseLeftCordoned, ScopeNode, 167, AlertNodeStuck},
	{v1alpha1.CauseOperatorDegraded, ScopeOperator, 168, AlertOperatorDegraded},
	{v1alpha1.CauseStalled, ScopeNodeOrPool, 170, AlertNodeStuck},
	{v1alpha1.CauseRecovering, ScopeNodeOrPool, 190, NoAlert},
	{v1alpha1.CauseUnknown, ScopeNodeOrPool, 180, AlertNodeStuck},
}

// Causes returns the table of causes.
func Causes() []Cause { return slices.Clone(causes) }

// CauseNames returns the names of the causes, in the table's order.
func CauseNames() []string { return pick.Names(causes, Cause.String) }

// Describe returns a cause's row. One that has none is the dangerous case: it ranks first, and alerts.
func Describe(name v1alpha1.Cause) Cause {
	if i := slices.IndexFunc(causes, func(c Cause) bool { return c.Name == name }); i >= 0 {
		return causes[i]
	}
	return Cause{Name: name, Scope: ScopeNodeOrPool, Alert: AlertNodeStuck}
}

func (c Cause) String() string { return string(c.Name) }

// WorstFirst orders findings for a reader: by cause, and then with the masters first.
func WorstFirst(a, b v1alpha1.Finding) int {
	masters := func(f *v1alpha1.Finding) int {
		if f.Pool == mco.MasterPool {
			return 0
		}
		return 1
	}
	if a.Cause != b.Cause {
		return Describe(a.Cause).Rank - Describe(b.Cause).Rank
	}
	return cmp.Or(masters(&a)-masters(&b), cmp.Compare(a.Pool, b.Pool),
		cmp.Compare(a.Subject.Kind, b.Subject.Kind), cmp.Compare(a.Subject.Name, b.Subject.Name))
}
