// Package machines builds control-plane Machines and their set, in the shapes that the installer writes.
package machines

import (
	"encoding/json"
	"fmt"
	"strings"

	configv1 "github.com/openshift/api/config/v1"
	machinev1 "github.com/openshift/api/machine/v1"
	machinev1beta1 "github.com/openshift/api/machine/v1beta1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	utilruntime "k8s.io/apimachinery/pkg/util/runtime"
)

// What the objects are called, and what they are installed with.
const (
	Namespace = "openshift-machine-api"
	Cluster   = "demo-x7k2p"
	Replicas  = 3
	Size      = "m6i.xlarge"
	Larger    = "m6i.4xlarge"
)

// AWS is an AWS provider spec.
type AWS = machinev1beta1.AWSMachineProviderConfig

// Resize is the edit of OCPBUGS-86418.
func Resize(spec *AWS) { spec.InstanceType = Larger }

func masterLabels() map[string]string {
	const prefix = "machine.openshift.io/cluster-api-"
	return map[string]string{prefix + "cluster": Cluster, prefix + "machine-role": "master", prefix + "machine-type": "master"}
}

// Raw returns a provider spec as it is stored.
func Raw[T any](spec T) machinev1beta1.ProviderSpec {
	data, err := json.Marshal(spec)
	utilruntime.Must(err)
	return machinev1beta1.ProviderSpec{Value: &runtime.RawExtension{Raw: data}}
}

// Master returns the Machine of an index.
func Master(index int, spec machinev1beta1.ProviderSpec) *machinev1beta1.Machine {
	return &machinev1beta1.Machine{
		TypeMeta:   metav1.TypeMeta{APIVersion: machinev1beta1.GroupVersion.String(), Kind: "Machine"},
		ObjectMeta: metav1.ObjectMeta{Namespace: Namespace, Name: fmt.Sprintf("%s-master-%d", Cluster, index), Labels: masterLabels()},
		Spec:       machinev1beta1.MachineSpec{ProviderSpec: spec},
	}
}

// Replacement returns a Machine with another's spec, named as the set's operator names those that it creates.
func Replacement(like *machinev1beta1.Machine, mark string) *machinev1beta1.Machine {
	replacement := like.DeepCopy()
	replacement.Name = strings.Replace(like.Name, "-master-", "-master-"+mark+"-", 1)
	return replacement
}

// Set returns an Active set.
func Set(spec machinev1beta1.ProviderSpec, domains *machinev1.FailureDomains) *machinev1.ControlPlaneMachineSet {
	return &machinev1.ControlPlaneMachineSet{
		TypeMeta:   metav1.TypeMeta{APIVersion: machinev1.GroupVersion.String(), Kind: "ControlPlaneMachineSet"},
		ObjectMeta: metav1.ObjectMeta{Namespace: Namespace, Name: "cluster"},
		Spec: machinev1.ControlPlaneMachineSetSpec{
			State: machinev1.ControlPlaneMachineSetStateActive, Replicas: new(int32(Replicas)),
			Selector: metav1.LabelSelector{MatchLabels: masterLabels()},
			Template: machinev1.ControlPlaneMachineSetTemplate{
				MachineType: machinev1.OpenShiftMachineV1Beta1MachineType,
				OpenShiftMachineV1Beta1Machine: &machinev1.OpenShiftMachineV1Beta1MachineTemplate{
					FailureDomains: domains,
					ObjectMeta:     machinev1.ControlPlaneMachineSetTemplateObjectMeta{Labels: masterLabels()},
					Spec:           machinev1beta1.MachineSpec{ProviderSpec: spec},
				},
			},
		},
	}
}

func awsSpec() *AWS {
	return &AWS{
		TypeMeta:     metav1.TypeMeta{APIVersion: machinev1beta1.GroupVersion.String(), Kind: "AWSMachineProviderConfig"},
		AMI:          machinev1beta1.AWSResourceReference{ID: new("ami-0123456789abcdef0")},
		InstanceType: Size,
		BlockDevices: []machinev1beta1.BlockDeviceMappingSpec{{EBS: &machinev1beta1.EBSBlockDeviceSpec{
			Encrypted: new(true), Iops: new(int64(0)), VolumeSize: new(int64(120)), VolumeType: new("gp3"),
			KMSKey: machinev1beta1.AWSResourceReference{ARN: new("")},
		}}},
		IAMInstanceProfile: &machinev1beta1.AWSResourceReference{ID: new(Cluster + "-master-profile")},
		Placement:          machinev1beta1.Placement{Region: "us-east-1"},
		Tags:               []machinev1beta1.TagSpecification{{Name: "kubernetes.io/cluster/" + Cluster, Value: "owned"}},
		UserDataSecret:     &corev1.LocalObjectReference{Name: "master-user-data"},
		CredentialsSecret:  &corev1.LocalObjectReference{Name: "aws-cloud-credentials"},
	}
}

func zone(index int) string { return fmt.Sprintf("us-east-1%c", 'a'+index) }

// AWSMasters returns three masters in three zones, each with the edits.
func AWSMasters(edits ...func(*AWS)) []*machinev1beta1.Machine {
	masters := make([]*machinev1beta1.Machine, Replicas)
	for i := range masters {
		spec := awsSpec()
		spec.Placement.AvailabilityZone, spec.Subnet.ID = zone(i), new("subnet-"+zone(i))
		for _, edit := range edits {
			edit(spec)
		}
		masters[i] = Master(i, Raw(spec))
	}
	return masters
}

// AWSSet returns the set for AWSMasters, with the edits in its template.
func AWSSet(edits ...func(*AWS)) *machinev1.ControlPlaneMachineSet {
	spec := awsSpec()
	for _, edit := range edits {
		edit(spec)
	}
	domains := make([]machinev1.AWSFailureDomain, Replicas)
	for i := range domains {
		domains[i].Placement.AvailabilityZone = zone(i)
		domains[i].Subnet = &machinev1.AWSResourceReference{Type: machinev1.AWSIDReferenceType, ID: new("subnet-" + zone(i))}
	}
	return Set(Raw(spec), &machinev1.FailureDomains{Platform: configv1.AWSPlatformType, AWS: &domains})
}
