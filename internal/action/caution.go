package action

import (
	"cmp"
	"slices"

	"mcremediation.io/operator/api/v1alpha1"
)

// Limit is a field of a policy that caps the permission of every step with some caution. So an action can come to
// reach further without becoming automatic there under a policy that was written before it did.
type Limit struct {
	Caution v1alpha1.Caution
	// Field is the name in spec.actions, and Setting reads it. Without them, the step always needs an approval.
	Field   string
	Setting func(v1alpha1.ActionPermissions) v1alpha1.Permission
	// Where completes "... needs approval" or "... is never allowed".
	Where string
}

var limits = []Limit{
	{
		Caution: v1alpha1.CautionImageMode, Field: "inImageMode", Where: "in image mode",
		Setting: func(p v1alpha1.ActionPermissions) v1alpha1.Permission { return p.InImageMode },
	},
	{
		Caution: v1alpha1.CautionOSChange, Field: "quarantineOSChange", Where: "for an extension, a kernel or an image",
		Setting: func(p v1alpha1.ActionPermissions) v1alpha1.Permission { return p.QuarantineOSChange },
	},
	{Caution: v1alpha1.CautionNodeNotReady, Where: "on a node that is not Ready"},
	{Caution: v1alpha1.CautionOutage, Where: "for a pod that serves or may be recovering"},
	{Caution: v1alpha1.CautionAbandonedUpdate, Where: "for a node that would go on to what its pool has left"},
}

// Limits returns the limit of every caution.
func Limits() []Limit { return slices.Clone(limits) }

func limitOf(caution v1alpha1.Caution) Limit {
	if i := slices.IndexFunc(limits, func(l Limit) bool { return l.Caution == caution }); i >= 0 {
		return limits[i]
	}
	return Limit{Caution: caution, Where: "with the caution " + string(caution)}
}

// Permission is the most that a policy allows a step with the limit's caution.
func (l Limit) Permission(settings v1alpha1.ActionPermissions) v1alpha1.Permission {
	if l.Setting == nil {
		return v1alpha1.PermissionApprove
	}
	return cmp.Or(l.Setting(settings), v1alpha1.PermissionApprove)
}

var byStrictness = []v1alpha1.Permission{v1alpha1.PermissionAutomatic, v1alpha1.PermissionApprove, v1alpha1.PermissionNever}

// Strictest returns the strictest of an action's own permission and of what a policy says of a step's cautions.
// The limit is the one that decides, and is zero if the action's own permission does.
func Strictest(own v1alpha1.Permission, cautions []v1alpha1.Caution, settings v1alpha1.ActionPermissions) (permission v1alpha1.Permission, decisive Limit) {
	permission = own
	for _, caution := range cautions {
		limit := limitOf(caution)
		if most := limit.Permission(settings); slices.Index(byStrictness, most) > slices.Index(byStrictness, permission) {
			permission, decisive = most, limit
		}
	}
	return permission, decisive
}
