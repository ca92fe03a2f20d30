package controlplane

import (
	"encoding/json"
	"slices"

	machinev1 "github.com/openshift/api/machine/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"mcremediation.io/operator/internal/cluster"
)

// installerManager is the field manager that creates the installer's manifests in a new cluster.
const installerManager = "cluster-bootstrap"

var (
	templatePath     = []string{"spec", "template", string(machinev1.OpenShiftMachineV1Beta1MachineType)}
	providerSpecPath = []string{"spec", "providerSpec", "value"}
)

// origin works out which side of the differences was edited.
func (c *Comparison) origin(differences []cluster.Difference) cluster.Origin {
	if len(differences) == 0 {
		return cluster.OriginUnknown
	}
	switch state, unchanged := RecordOf(c.set).State, unchangedSinceOurWrite(c.set); {
	case state == StateUndone, state != "" && !unchanged:
		return cluster.OriginIntended
	case !unchanged:
		if origin := c.templateOrigin(differences); origin != cluster.OriginInstall {
			return origin
		}
	}
	for _, m := range c.originals {
		if c.editedSinceInstall(m) {
			return cluster.OriginMachineEdited
		}
	}
	return cluster.OriginInstall
}

// templateOrigin gives OriginInstall if the differing fields of the template are as the installer wrote them.
func (c *Comparison) templateOrigin(differences []cluster.Difference) cluster.Origin {
	owners := ownershipOf(c.set)
	switch byInstaller, byOthers := owners.of([]string{"spec"}); {
	case !byInstaller && !byOthers: // stripped, as by `oc get -o yaml`
		return cluster.OriginUnknown
	case !byInstaller:
		return cluster.OriginIntended
	case c.set.Generation == 1:
		return cluster.OriginInstall
	}
	origin := cluster.OriginInstall
	for _, difference := range differences {
		byInstaller, byOthers := owners.of(c.pathInSet(difference.Field))
		switch {
		case byOthers && (!byInstaller || difference.Field == DomainsField):
			return cluster.OriginIntended
		case byOthers, !byInstaller, difference.Field == DomainsField:
			// Shared with somebody who applied the same value, or perhaps removed, which leaves no trace.
			origin = cluster.OriginUnknown
		}
	}
	return origin
}

func (c *Comparison) pathInSet(field string) []string {
	if field == DomainsField {
		return slices.Concat(templatePath, []string{DomainsField})
	}
	keys := c.Template.keys[field]
	for _, m := range c.originals {
		if keys == nil {
			keys = m.spec.keys[field]
		}
	}
	return slices.Concat(templatePath, providerSpecPath, keys)
}

func (c *Comparison) editedSinceInstall(m master) bool {
	owners := ownershipOf(m)
	return slices.ContainsFunc(c.Template.Fields.differing(m.spec.Fields), func(field string) bool {
		keys, present := m.spec.keys[field]
		if !present || len(c.differing(c.Template, m.spec)) == 0 && c.domains.find(m.spec.Fields) >= 0 {
			return false
		}
		byInstaller, byOthers := owners.of(slices.Concat(providerSpecPath, keys))
		return byOthers && !byInstaller
	})
}

// fieldSet is a tree in the format of managedFields.
type fieldSet map[string]fieldSet

func (s fieldSet) has(path []string) bool {
	for _, key := range path {
		child, ok := s["f:"+key]
		if !ok {
			return false
		}
		s = child
	}
	return true
}

// ownership is who last set which fields of an object.
type ownership struct{ installer, others []fieldSet }

func ownershipOf(object metav1.Object) ownership {
	var o ownership
	for _, entry := range object.GetManagedFields() {
		var fields fieldSet
		if entry.Subresource != "" || entry.FieldsV1 == nil || json.Unmarshal(entry.FieldsV1.GetRawBytes(), &fields) != nil {
			continue
		}
		if entry.Manager == installerManager {
			o.installer = append(o.installer, fields)
		} else {
			o.others = append(o.others, fields)
		}
	}
	return o
}

// of says who owns something at or below a path.
func (o ownership) of(path []string) (byInstaller, byOthers bool) {
	has := func(fields fieldSet) bool { return fields.has(path) }
	return slices.ContainsFunc(o.installer, has), slices.ContainsFunc(o.others, has)
}
