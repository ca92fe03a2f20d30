package load

import (
	"crypto/sha256"
	"fmt"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

// images is how many a node lists, chosen so that it comes to about 14 kB.
const images = 48

// NodeName returns the name of the node with the given index.
func NodeName(index int) string { return fmt.Sprintf("node-%04d.eu-west-1.compute.internal", index) }

// Node returns the node with the given index: Ready, and Done on its pool's target.
func (s Size) Node(index int) *corev1.Node {
	name, pool := NodeName(index), s.PoolOf(index)
	target := s.Target(pool)
	return &corev1.Node{
		ObjectMeta: metav1.ObjectMeta{
			Name:   name,
			Labels: nodeLabels(name, pool, fmt.Sprintf("eu-west-1%c", 'a'+index%3)),
			Annotations: map[string]string{
				mcoPrefix + "controlPlaneTopology":                       "HighlyAvailable",
				mcoPrefix + "currentConfig":                              target,
				mcoPrefix + "desiredConfig":                              target,
				mcoPrefix + "desiredDrain":                               "uncordon-" + target,
				mcoPrefix + "lastAppliedDrain":                           "uncordon-" + target,
				mcoPrefix + "reason":                                     "",
				mcoPrefix + "state":                                      "Done",
				"machine.openshift.io/machine":                           fmt.Sprintf("openshift-machine-api/load-%s-%d", pool, index),
				"csi.volume.kubernetes.io/nodeid":                        fmt.Sprintf(`{"ebs.csi.aws.com":"i-%.17s"}`, hash(name)),
				"k8s.ovn.org/node-chassis-id":                            uuid("chassis", name),
				"volumes.kubernetes.io/controller-managed-attach-detach": "true",
			},
		},
		Spec:   corev1.NodeSpec{ProviderID: fmt.Sprintf("aws:///eu-west-1/i-%.17s", hash(name))},
		Status: nodeStatus(name, index),
	}
}

// Heartbeat returns a patch for a node's status that does what an idle kubelet does.
func Heartbeat(now time.Time) client.Patch {
	return client.RawPatch(types.StrategicMergePatchType,
		fmt.Appendf(nil, `{"status":{"conditions":[{"type":"Ready","lastHeartbeatTime":%q}]}}`, now.UTC().Format(time.RFC3339)))
}

func nodeLabels(name, pool, zone string) map[string]string {
	labels := map[string]string{
		"beta.kubernetes.io/arch":                  "amd64",
		"beta.kubernetes.io/instance-type":         "m6i.2xlarge",
		"beta.kubernetes.io/os":                    "linux",
		"failure-domain.beta.kubernetes.io/region": "eu-west-1",
		"failure-domain.beta.kubernetes.io/zone":   zone,
		"kubernetes.io/arch":                       "amd64",
		"kubernetes.io/hostname":                   name,
		"kubernetes.io/os":                         "linux",
		"node.kubernetes.io/instance-type":         "m6i.2xlarge",
		"node.openshift.io/os_id":                  "rhcos",
		"topology.ebs.csi.aws.com/zone":            zone,
		"topology.kubernetes.io/region":            "eu-west-1",
		"topology.kubernetes.io/zone":              zone,
	}
	for _, role := range roles(pool) {
		labels[nodeRolePrefix+role] = ""
	}
	return labels
}

func nodeStatus(name string, index int) corev1.NodeStatus {
	capacity := corev1.ResourceList{
		corev1.ResourceCPU:              resource.MustParse("8"),
		corev1.ResourceMemory:           resource.MustParse("32Gi"),
		corev1.ResourceEphemeralStorage: resource.MustParse("120Gi"),
		corev1.ResourcePods:             resource.MustParse("250"),
	}
	condition := func(kind corev1.NodeConditionType, status corev1.ConditionStatus, reason string) corev1.NodeCondition {
		return corev1.NodeCondition{Type: kind, Status: status, Reason: reason, LastHeartbeatTime: installed(), LastTransitionTime: installed()}
	}
	status := corev1.NodeStatus{
		Capacity:    capacity,
		Allocatable: capacity,
		Conditions: []corev1.NodeCondition{
			condition(corev1.NodeMemoryPressure, corev1.ConditionFalse, "KubeletHasSufficientMemory"),
			condition(corev1.NodeDiskPressure, corev1.ConditionFalse, "KubeletHasNoDiskPressure"),
			condition(corev1.NodePIDPressure, corev1.ConditionFalse, "KubeletHasSufficientPID"),
			condition(corev1.NodeReady, corev1.ConditionTrue, "KubeletReady"),
		},
		Addresses: []corev1.NodeAddress{
			{Type: corev1.NodeInternalIP, Address: fmt.Sprintf("10.0.%d.%d", index/250, 1+index%250)},
			{Type: corev1.NodeHostName, Address: name},
		},
		NodeInfo: corev1.NodeSystemInfo{
			BootID: uuid("boot", name), SystemUUID: uuid("system", name), MachineID: hash(name)[:32],
			Architecture: "amd64", OperatingSystem: "linux", KubeletVersion: "v1.33.5",
		},
	}
	for i := range images {
		const repository = "example.com/ocp/release@sha256:"
		status.Images = append(status.Images, corev1.ContainerImage{
			Names:     []string{repository + hash("image", i), repository + hash("manifest", i)},
			SizeBytes: int64(400+i) << 20,
		})
	}
	return status
}

// hash returns 64 hex digits that depend only on the parts.
func hash(parts ...any) string { return fmt.Sprintf("%x", sha256.Sum256(fmt.Appendln(nil, parts...))) }

func uuid(parts ...any) string {
	h := hash(parts...)
	return fmt.Sprintf("%s-%s-%s-%s-%s", h[:8], h[8:12], h[12:16], h[16:20], h[20:32])
}
