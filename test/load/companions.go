package load

import (
	"context"
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/x509"
	"crypto/x509/pkix"
	"encoding/pem"
	"errors"
	"fmt"

	mcfgv1 "github.com/openshift/api/machineconfiguration/v1"
	certificatesv1 "k8s.io/api/certificates/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

const (
	mcoNamespace = "openshift-machine-config-operator"
	daemon       = "machine-config-daemon"
	// requestsPerNode are a kubelet's for its client and its serving certificate.
	requestsPerNode = 2
)

// FillCompanions creates what a real cluster has for each node: a Ready pod of the daemon, a MachineConfigNode
// that tells of no failure, and two pending certificate requests.
func FillCompanions(ctx context.Context, c client.Client, size Size) error {
	if err := client.IgnoreAlreadyExists(c.Create(ctx, &corev1.Namespace{ObjectMeta: metav1.ObjectMeta{Name: mcoNamespace}})); err != nil {
		return err
	}
	return each(ctx, size.Nodes, func(ctx context.Context, i int) error {
		errs := []error{CreateWithStatus(ctx, c, DaemonPod(i)), CreateWithStatus(ctx, c, size.MachineConfigNode(i))}
		for n := range requestsPerNode {
			request, err := CertificateRequest(fmt.Sprintf("csr-%d-%d", i, n), NodeName(i))
			if err == nil {
				err = c.Create(ctx, request)
			}
			errs = append(errs, err)
		}
		return errors.Join(errs...)
	})
}

// CreateWithStatus creates an object, and then gives it the status that the creation has dropped.
func CreateWithStatus(ctx context.Context, c client.Client, object client.Object) error {
	created := object.DeepCopyObject().(client.Object)
	if err := c.Create(ctx, created); err != nil {
		return err
	}
	object.SetResourceVersion(created.GetResourceVersion())
	return c.Status().Update(ctx, object)
}

// DaemonPod returns the Ready pod of the daemon on the node with the given index.
func DaemonPod(index int) *corev1.Pod {
	pod := &corev1.Pod{
		ObjectMeta: metav1.ObjectMeta{
			Namespace: mcoNamespace, Name: fmt.Sprintf("%s-%05d", daemon, index),
			Labels:          map[string]string{"k8s-app": daemon, "controller-revision-hash": hash("revision")[:10], "pod-template-generation": "1"},
			Annotations:     map[string]string{"openshift.io/required-scc": "privileged", "openshift.io/scc": "privileged"},
			OwnerReferences: []metav1.OwnerReference{{APIVersion: "apps/v1", Kind: "DaemonSet", Name: daemon, UID: "daemon", Controller: new(true)}},
		},
		Spec:   corev1.PodSpec{NodeName: NodeName(index), HostNetwork: true, Tolerations: []corev1.Toleration{{Operator: corev1.TolerationOpExists}}},
		Status: corev1.PodStatus{Phase: corev1.PodRunning},
	}
	for _, name := range []string{daemon, "kube-rbac-proxy"} {
		image := "example.com/ocp/release@sha256:" + hash(name)
		container := corev1.Container{Name: name, Image: image}
		for i := range 4 {
			volume := fmt.Sprintf("%s-%d", name, i)
			pod.Spec.Volumes = append(pod.Spec.Volumes, corev1.Volume{Name: volume, VolumeSource: corev1.VolumeSource{Secret: &corev1.SecretVolumeSource{SecretName: volume}}})
			container.VolumeMounts = append(container.VolumeMounts, corev1.VolumeMount{Name: volume, MountPath: "/etc/" + volume})
			container.Args = append(container.Args, fmt.Sprintf("--setting-%d=%s", i, hash(name, i)))
		}
		pod.Spec.Containers = append(pod.Spec.Containers, container)
		pod.Status.ContainerStatuses = append(pod.Status.ContainerStatuses, corev1.ContainerStatus{
			Name: name, Ready: true, Image: image, ImageID: image, ContainerID: "cri-o://" + hash(name, index),
			State: corev1.ContainerState{Running: &corev1.ContainerStateRunning{StartedAt: installed()}},
		})
	}
	for _, kind := range []corev1.PodConditionType{corev1.PodScheduled, corev1.PodInitialized, corev1.ContainersReady, corev1.PodReady} {
		pod.Status.Conditions = append(pod.Status.Conditions, corev1.PodCondition{Type: kind, Status: corev1.ConditionTrue, LastTransitionTime: installed()})
	}
	return pod
}

// MachineConfigNode returns that of the node with the given index, as it is after an update.
func (s Size) MachineConfigNode(index int) *mcfgv1.MachineConfigNode {
	name, pool := NodeName(index), s.PoolOf(index)
	target := s.Target(pool)
	node := &mcfgv1.MachineConfigNode{
		ObjectMeta: metav1.ObjectMeta{Name: name},
		Spec: mcfgv1.MachineConfigNodeSpec{
			Node: mcfgv1.MCOObjectReference{Name: name}, Pool: mcfgv1.MCOObjectReference{Name: pool},
			ConfigVersion: mcfgv1.MachineConfigNodeSpecMachineConfigVersion{Desired: target},
		},
		Status: mcfgv1.MachineConfigNodeStatus{ConfigVersion: &mcfgv1.MachineConfigNodeStatusMachineConfigVersion{Current: target, Desired: target}},
	}
	for _, kind := range []string{
		"Updated", "UpdatePrepared", "UpdateExecuted", "UpdatePostActionComplete", "UpdateComplete", "Resumed", "Drained", "AppliedFilesAndOS",
		"Cordoned", "RebootedNode", "NodeDegraded", "Uncordoned", "PinnedImageSetsProgressing", "PinnedImageSetsDegraded",
	} {
		node.Status.Conditions = append(node.Status.Conditions, metav1.Condition{
			Type: kind, Status: metav1.ConditionFalse, Reason: kind, LastTransitionTime: installed(),
			Message: fmt.Sprintf("The step %s of the update to %s has ended, and the node has gone on to the next one", kind, target),
		})
	}
	node.Status.Conditions[0].Status = metav1.ConditionTrue
	return node
}

// CertificateRequest returns a kubelet's pending request for the certificate that it signs in with. Each has a new key.
func CertificateRequest(name, node string) (*certificatesv1.CertificateSigningRequest, error) {
	key, err := ecdsa.GenerateKey(elliptic.P256(), rand.Reader)
	if err != nil {
		return nil, err
	}
	subject := pkix.Name{CommonName: "system:node:" + node, Organization: []string{"system:nodes"}}
	request, err := x509.CreateCertificateRequest(rand.Reader, &x509.CertificateRequest{Subject: subject}, key)
	return &certificatesv1.CertificateSigningRequest{
		ObjectMeta: metav1.ObjectMeta{Name: name},
		Spec: certificatesv1.CertificateSigningRequestSpec{
			Request:    pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE REQUEST", Bytes: request}),
			SignerName: certificatesv1.KubeAPIServerClientKubeletSignerName,
			Usages:     []certificatesv1.KeyUsage{certificatesv1.UsageDigitalSignature, certificatesv1.UsageClientAuth},
		},
	}, err
}
