package mco

import (
	"fmt"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

// trackingMarks are the labels and annotations that tools leave on what they manage, the most telling first.
// Where a mark's value names the application, the description has a verb for it.
var trackingMarks = []struct{ key, description string }{
	{"argocd.argoproj.io/tracking-id", "Argo CD (application %s)"},
	{"argocd.argoproj.io/instance", "Argo CD (application %s)"},
	{"kustomize.toolkit.fluxcd.io/name", "Flux (Kustomization %s)"},
	{"helm.toolkit.fluxcd.io/name", "Flux (HelmRelease %s)"},
	{"meta.helm.sh/release-name", "Helm (release %s)"},
	{"hive.openshift.io/managed", "Hive"},
	{"ran.openshift.io/ztp-gitops-generated", "GitOps ZTP"},
	{"compliance.openshift.io/remediation", "the Compliance Operator"},
	{"compliance.openshift.io/scan-name", "the Compliance Operator"},
	{"tuned.openshift.io/generated-by-controller-version", "the Node Tuning Operator"},
	{"configmanagement.gke.io/managed", "Config Sync"},
	{"objectset.rio.cattle.io/id", "Fleet"},
	{"kapp.k14s.io/app", "kapp"},
	{GeneratedByAnnotation, "the Machine Config Operator"},
	{"app.kubernetes.io/managed-by", "%s"},
	// Argo CD's default way of tracking, before version 3.
	{"app.kubernetes.io/instance", "Argo CD or a like tool (application %s)"},
}

const acm = "Advanced Cluster Management (ACM)"

// knownManagers describes the field managers of GitOps tools.
var knownManagers = map[string]string{
	"argocd-controller":             "Argo CD",
	"argocd-application-controller": "Argo CD",
	"config-policy-controller":      acm,
	"work-agent":                    acm,
	"kustomize-controller":          "Flux",
	"helm-controller":               "Flux",
	"helm":                          "Helm",
	"Terraform":                     "Terraform",
}

// OwnerOf describes the controller or GitOps tool that manages an object, and would undo an edit to it.
// It is empty if there is no sign of one.
func OwnerOf(object metav1.Object) string {
	if owner := metav1.GetControllerOfNoCopy(object); owner != nil {
		return owner.Kind + " " + owner.Name
	}
	if owners := object.GetOwnerReferences(); len(owners) > 0 {
		return owners[0].Kind + " " + owners[0].Name
	}
	if owner := ownerByMark(object); owner != "" {
		return owner
	}
	return ownerByManager(object)
}

func ownerByMark(object metav1.Object) string {
	marks := []map[string]string{object.GetAnnotations(), object.GetLabels()}
	for _, tool := range trackingMarks {
		for _, set := range marks {
			value, marked := set[tool.key]
			if !marked {
				continue
			}
			if !strings.Contains(tool.description, "%s") {
				return tool.description
			}
			if name, _, _ := strings.Cut(value, ":"); name != "" {
				return fmt.Sprintf(tool.description, name)
			}
		}
	}
	for _, set := range marks {
		for key := range set {
			if strings.Contains(key, "open-cluster-management.io/") {
				return acm
			}
		}
	}
	return ""
}

// ownerByManager goes by the names of field managers. A person's client can have any name,
// so only a known tool or a name that says "controller" counts.
func ownerByManager(object metav1.Object) string {
	for _, entry := range object.GetManagedFields() {
		name := entry.Manager
		if entry.Subresource != "" || strings.HasPrefix(name, "mcremediation") {
			continue
		}
		if tool, known := knownManagers[name]; known {
			return tool
		}
		controller := strings.HasSuffix(name, "operator") || strings.HasSuffix(name, "controller") || strings.HasSuffix(name, "manager")
		if controller && manages(entry, "spec") {
			return "the controller " + name
		}
	}
	return ""
}
