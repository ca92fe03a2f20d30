package action_test

import (
	"testing"

	. "github.com/onsi/gomega"

	"mcremediation.io/operator/api/v1alpha1"
	"mcremediation.io/operator/internal/action"
)

func TestTheStrictestSettingDecides(t *testing.T) {
	const automatic, approve, never = v1alpha1.PermissionAutomatic, v1alpha1.PermissionApprove, v1alpha1.PermissionNever
	type cautions = []v1alpha1.Caution
	for name, c := range map[string]struct {
		settings v1alpha1.ActionPermissions
		cautions cautions
		want     v1alpha1.Permission
		decisive v1alpha1.Caution
	}{
		"no caution":                   {want: automatic},
		"a policy without the field":   {cautions: cautions{v1alpha1.CautionImageMode}, want: approve, decisive: v1alpha1.CautionImageMode},
		"both automatic":               {v1alpha1.ActionPermissions{InImageMode: automatic}, cautions{v1alpha1.CautionImageMode}, automatic, ""},
		"a limit lifts nothing":        {v1alpha1.ActionPermissions{RetargetNode: never, InImageMode: automatic}, cautions{v1alpha1.CautionImageMode}, never, ""},
		"a limit of Never":             {v1alpha1.ActionPermissions{InImageMode: never}, cautions{v1alpha1.CautionNodeNotReady, v1alpha1.CautionImageMode}, never, v1alpha1.CautionImageMode},
		"a caution that has no field":  {v1alpha1.ActionPermissions{InImageMode: automatic}, cautions{v1alpha1.CautionImageMode, v1alpha1.CautionNodeNotReady}, approve, v1alpha1.CautionNodeNotReady},
		"a caution of a later release": {cautions: cautions{"Invented"}, want: approve, decisive: "Invented"},
	} {
		t.Run(name, func(t *testing.T) {
			g := NewWithT(t)
			got, limit := action.Strictest(action.Of(v1alpha1.ActionRetargetNode).Permission(c.settings), c.cautions, c.settings)
			g.Expect(got).To(Equal(c.want))
			g.Expect(limit.Caution).To(Equal(c.decisive))
		})
	}
}
