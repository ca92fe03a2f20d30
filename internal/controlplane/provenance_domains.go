package controlplane

import (
	"fmt"
	"slices"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"mcremediation.io/operator/internal/cluster"
)

// definedAt says where in a failure domain's definition each field of a Machine comes from.
var definedAt = map[string][]string{
	"network":                {"topology", "networks"},
	"template":               {"topology", "template"},
	"workspace.datacenter":   {"topology", "datacenter"},
	"workspace.datastore":    {"topology", "datastore"},
	"workspace.folder":       {"topology", "folder"},
	"workspace.resourcePool": {"topology", "resourcePool"},
	"workspace.server":       {"server"},
	"workspace.vmGroup":      {"zoneAffinity"},
	"failureDomain":          {"name"},
	"cluster":                {"cluster"},
	"subnets":                {"subnets"},
}

// domainOrigin gives OriginInstall if a master departs from a definition that is no newer than the set. Editing
// the Infrastructure object is how an administrator asks for masters on another network or datastore.
func (c *Comparison) domainOrigin(m misfit) cluster.Origin {
	origin := cluster.OriginInstall
	if m.moved() || c.named.infra.Generation == 1 {
		return origin
	}
	owners := ownershipBy(c.named.infra, func(entry metav1.ManagedFieldsEntry) bool {
		return entry.Manager == installerManager || entry.Time != nil && !entry.Time.After(c.set.CreationTimestamp.Time)
	})
	for _, field := range m.fields {
		before, since := owners.where(func(fields fieldSet) bool { return defines(fields, m.domain, field) })
		switch {
		case since && !before && !m.edited(field):
			return cluster.OriginIntended
		case since, !before && !m.edited(field):
			// Both sides were edited, or the definition may have lost a field, which leaves no trace.
			origin = cluster.OriginUnknown
		}
	}
	return origin
}

// defines reports whether a manager of the Infrastructure object owns what a domain gives to a Machine's field.
func defines(fields fieldSet, domain, field string) bool {
	return slices.ContainsFunc([]string{"vsphere", "nutanix"}, func(platform string) bool {
		list := fields.at("spec", "platformSpec", platform, "failureDomains")
		if list != nil && len(list) == 0 { // older releases track the list as a whole
			return true
		}
		for parent, path := range definedAt {
			if isUnder(field, parent) {
				return list[fmt.Sprintf(`k:{"name":%q}`, domain)].has(path)
			}
		}
		return false
	})
}
