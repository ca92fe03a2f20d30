package controlplane

import (
	"encoding/json"
	"slices"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

// installerManager is the field manager that creates the installer's manifests in a new cluster.
const installerManager = "cluster-bootstrap"

// fieldSet is a tree in the format of managedFields.
type fieldSet map[string]fieldSet

// at returns what lies below some fields, or nil if they are not there.
func (s fieldSet) at(path ...string) fieldSet {
	for _, key := range path {
		s = s["f:"+key]
	}
	return s
}

func (s fieldSet) has(path []string) bool { return s.at(path...) != nil }

// ownership is who last set which fields of an object.
type ownership struct{ installer, others []fieldSet }

func ownershipOf(object metav1.Object) ownership {
	return ownershipBy(object, func(entry metav1.ManagedFieldsEntry) bool { return entry.Manager == installerManager })
}

func ownershipBy(object metav1.Object, isInstaller func(metav1.ManagedFieldsEntry) bool) ownership {
	var o ownership
	for _, entry := range object.GetManagedFields() {
		var fields fieldSet
		if entry.Subresource != "" || entry.FieldsV1 == nil || json.Unmarshal(entry.FieldsV1.GetRawBytes(), &fields) != nil {
			continue
		}
		if isInstaller(entry) {
			o.installer = append(o.installer, fields)
		} else {
			o.others = append(o.others, fields)
		}
	}
	return o
}

// of says who owns something at or below a path.
func (o ownership) of(path []string) (byInstaller, byOthers bool) {
	return o.where(func(fields fieldSet) bool { return fields.has(path) })
}

func (o ownership) where(owns func(fieldSet) bool) (byInstaller, byOthers bool) {
	return slices.ContainsFunc(o.installer, owns), slices.ContainsFunc(o.others, owns)
}
