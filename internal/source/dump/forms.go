package dump

import (
	"cmp"
	"encoding/base64"
	"encoding/json"
	"slices"
	"strings"

	mcfgv1 "github.com/openshift/api/machineconfiguration/v1"
	operatorv1 "github.com/openshift/api/operator/v1"
	certificatesv1 "k8s.io/api/certificates/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

// These types decode the objects whose form differs between releases and collectors, or which are often invalid.
// Each has only the fields that are needed, so that no other can make it fail.

// generator is a KubeletConfig, a ContainerRuntimeConfig or a ControllerConfig, with conditions of type C.
type generator[C any] struct {
	metav1.ObjectMeta `json:"metadata"`

	Spec   struct{ MachineConfigPoolSelector *metav1.LabelSelector }
	Status struct {
		ObservedGeneration int64
		Conditions         []C
	}
}

// nodeReport is a MachineConfigNode of v1 or v1alpha1.
type nodeReport struct {
	metav1.ObjectMeta `json:"metadata"`

	Status struct {
		Conditions      []metav1.Condition
		PinnedImageSets []struct {
			mcfgv1.MachineConfigNodeStatusPinnedImageSet

			LastFailedGenerationErrors []string
		}
	}
}

func (n *nodeReport) asV1() *mcfgv1.MachineConfigNode {
	node := &mcfgv1.MachineConfigNode{ObjectMeta: n.ObjectMeta, Status: mcfgv1.MachineConfigNodeStatus{Conditions: n.Status.Conditions}}
	for _, set := range n.Status.PinnedImageSets {
		set.LastFailedGenerationError = cmp.Or(set.LastFailedGenerationError, strings.Join(set.LastFailedGenerationErrors, "; "))
		node.Status.PinnedImageSets = append(node.Status.PinnedImageSets, set.MachineConfigNodeStatusPinnedImageSet)
	}
	return node
}

// imageBuild is a MachineOSBuild of v1 or v1alpha1.
type imageBuild struct {
	metav1.ObjectMeta `json:"metadata"`

	Spec struct {
		mcfgv1.MachineOSBuildSpec

		DesiredConfig mcfgv1.MachineConfigReference
	}
	Status mcfgv1.MachineOSBuildStatus
}

func (b *imageBuild) asV1() *mcfgv1.MachineOSBuild {
	build := &mcfgv1.MachineOSBuild{ObjectMeta: b.ObjectMeta, Spec: b.Spec.MachineOSBuildSpec, Status: b.Status}
	build.Spec.MachineConfig = cmp.Or(build.Spec.MachineConfig, b.Spec.DesiredConfig)
	return build
}

// settings is a MachineConfiguration, whose fields for boot images have changed from release to release.
type settings struct {
	metav1.ObjectMeta `json:"metadata"`

	Spec struct {
		NodeDisruptionPolicy              operatorv1.NodeDisruptionPolicyConfig
		IrreconcilableValidationOverrides operatorv1.IrreconcilableValidationOverrides
	}
	Status struct {
		ObservedGeneration         int64
		NodeDisruptionPolicyStatus operatorv1.NodeDisruptionPolicyStatus
	}
}

func (s *settings) asV1() *operatorv1.MachineConfiguration {
	object := &operatorv1.MachineConfiguration{ObjectMeta: s.ObjectMeta}
	object.Spec.NodeDisruptionPolicy, object.Spec.IrreconcilableValidationOverrides = s.Spec.NodeDisruptionPolicy, s.Spec.IrreconcilableValidationOverrides
	object.Status.ObservedGeneration, object.Status.NodeDisruptionPolicyStatus = s.Status.ObservedGeneration, s.Status.NodeDisruptionPolicyStatus
	return object
}

// certificateRequest is a CertificateSigningRequest of v1 or v1beta1, or the digest of one in an Insights archive.
type certificateRequest struct {
	metav1.ObjectMeta `json:"metadata"`

	DigestMeta *metav1.ObjectMeta `json:"ObjectMeta"`
	Spec       struct {
		SignerName, Username string
		Usages               []certificatesv1.KeyUsage
		Request              signingRequest
	}
	Status struct {
		Conditions []certificatesv1.CertificateSigningRequestCondition
	}
}

func (c *certificateRequest) adapt() {
	if c.DigestMeta != nil {
		c.ObjectMeta = *c.DigestMeta
	}
}

func (c *certificateRequest) asV1() *certificatesv1.CertificateSigningRequest {
	request := &certificatesv1.CertificateSigningRequest{ObjectMeta: c.ObjectMeta}
	request.Status.Conditions = c.Status.Conditions
	request.Spec = certificatesv1.CertificateSigningRequestSpec{
		SignerName: c.Spec.SignerName, Username: cmp.Or(c.Spec.Request.subject, c.Spec.Username), Request: c.Spec.Request.pem,
	}
	user := request.Spec.Username
	switch byKubelet := strings.HasPrefix(user, "system:node:") || strings.HasSuffix(user, ":node-bootstrapper"); {
	case request.Spec.SignerName != "" || !byKubelet:
	case slices.Contains(c.Spec.Usages, certificatesv1.UsageServerAuth):
		request.Spec.SignerName = certificatesv1.KubeletServingSignerName
	default:
		request.Spec.SignerName = certificatesv1.KubeAPIServerClientKubeletSignerName
	}
	return request
}

// signingRequest is the request itself, or what an Insights archive keeps of it.
type signingRequest struct {
	pem     []byte
	subject string
}

// UnmarshalJSON lets a request pass that a cleaning tool has spoilt: it only serves to name the node.
func (s *signingRequest) UnmarshalJSON(data []byte) error {
	var digest struct{ Subject struct{ CommonName string } }
	if json.Unmarshal(data, &digest) == nil {
		s.subject = digest.Subject.CommonName
	} else {
		s.pem, _ = base64.StdEncoding.DecodeString(strings.Trim(string(data), `"`))
	}
	return nil
}
