package installer

import (
	"cmp"
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	machinev1beta1 "github.com/openshift/api/machine/v1beta1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"mcremediation.io/operator/internal/controlplane"
	"mcremediation.io/operator/internal/manifest"
	"mcremediation.io/operator/internal/mco"
)

// awsMachine is the part of a Cluster API AWSMachine that a Machine has too. The instances are launched from these.
type awsMachine struct {
	metav1.ObjectMeta `json:"metadata"`
	Spec              struct {
		InstanceType string
		AMI          struct{ ID string }
		RootVolume   struct {
			Size, IOPS, Throughput int64
			Type, EncryptionKey    string
			Encrypted              bool
		}
		IAMInstanceProfile      string
		InstanceMetadataOptions struct{ HTTPTokens string }
		PublicIP                bool
	}
	file string
}

func (d *Directory) addAWSMachine(file string, o manifest.Object) error {
	machine, err := manifest.Into[awsMachine](o)
	if err == nil {
		machine.file, d.awsMachines = file, append(d.awsMachines, machine)
	}
	return err
}

// awsField is one setting as both kinds of machine have it. Cluster API takes absent and zero to be the same.
type awsField struct {
	// name is the field in the Machine, and path is where the AWSMachine's spec has it.
	name, path string
	// have is the AWSMachine's value and want the Machine's, with zero standing for absent.
	have, want, zero string
	quoted           bool
}

const rootVolume = "blockDevices[root].ebs."

func awsFields(launched *awsMachine, machine controlplane.Fields) []awsField {
	spec, volume := &launched.Spec, &launched.Spec.RootVolume
	text := func(name, path, have string) awsField {
		return awsField{name: name, path: path, have: have, want: machine[name], quoted: true}
	}
	plain := func(name, path, have, zero string) awsField {
		return awsField{name: name, path: path, have: have, want: cmp.Or(machine[name], zero), zero: zero}
	}
	flag := func(name, path string, have bool) awsField {
		return awsField{name: name, path: path, have: fmt.Sprint(have), want: cmp.Or(machine[name], "false")}
	}
	key := text(rootVolume+"kmsKey.arn", "rootVolume.encryptionKey", volume.EncryptionKey)
	if machine[rootVolume+"kmsKey.id"] != "" {
		key = text(rootVolume+"kmsKey.id", key.path, key.have)
	}
	tokens := text("metadataServiceOptions.authentication", "instanceMetadataOptions.httpTokens", cmp.Or(spec.InstanceMetadataOptions.HTTPTokens, "optional"))
	tokens.want = cmp.Or(strings.ToLower(tokens.want), "optional")
	fields := []awsField{
		plain(rootVolume+"iops", "rootVolume.iops", fmt.Sprint(volume.IOPS), "0"),
		plain(rootVolume+"throughputMib", "rootVolume.throughput", fmt.Sprint(volume.Throughput), "0"),
		flag(rootVolume+"encrypted", "rootVolume.encrypted", volume.Encrypted),
		flag("publicIp", "publicIP", spec.PublicIP),
		text(rootVolume+"volumeType", "rootVolume.type", volume.Type),
		text("iamInstanceProfile.id", "iamInstanceProfile", spec.IAMInstanceProfile),
		key, tokens,
	}
	// An AWSMachine cannot do without these. A Machine that lacks one gets a default, or finds its AMI by a filter.
	for _, field := range []awsField{
		text("instanceType", "instanceType", spec.InstanceType), text("ami.id", "ami.id", spec.AMI.ID),
		plain(rootVolume+"volumeSize", "rootVolume.size", fmt.Sprint(volume.Size), ""),
	} {
		if field.want != "" {
			fields = append(fields, field)
		}
	}
	return fields
}

func (d *Directory) checkAWSMachines(report *Report) error {
	for _, launched := range d.awsMachines {
		i := slices.IndexFunc(d.masters, func(m *machinev1beta1.Machine) bool { return m.Name == launched.Name })
		if i < 0 {
			continue // the bootstrap machine
		}
		spec, err := controlplane.MachineSpec(d.masters[i])
		if err != nil {
			return err
		}
		for _, field := range awsFields(launched, spec.Fields) {
			if field.have == field.want {
				continue
			}
			report.addAWSDifference(field, launched.Name)
			report.refuse(mastersAgree(d.masters, field.name))
			report.refuse(d.config.showsEditOf(inAWSMachine, spec.Kind, field.name, spec.Fields.Show(field.name)))
			report.edit(d, launched.file, target{"AWSMachine", launched.Name}, field.follow)
		}
	}
	return nil
}

// follow gives the AWSMachine the Machine's value.
func (f awsField) follow(object node) error {
	path, value := strings.Split("spec."+f.path, "."), []byte(f.want)
	if f.want == f.zero {
		object.remove(path)
		return nil
	}
	if f.quoted {
		value, _ = json.Marshal(f.want) // a string always encodes
	}
	return object.set(path, value)
}

func (r *Report) addAWSDifference(field awsField, machine string) {
	const maxValue = 256
	show := func(value string) string { return cmp.Or(mco.Sanitize(value, maxValue), controlplane.Absent) }
	next := Difference{Field: field.name, In: inAWSMachine, Value: show(field.have), MachineValue: show(field.want)}
	i := slices.IndexFunc(r.Differences, func(d Difference) bool {
		return d.Field == next.Field && d.In == next.In && d.Value == next.Value && d.MachineValue == next.MachineValue
	})
	if i < 0 {
		i, r.Differences = len(r.Differences), append(r.Differences, next)
	}
	r.Differences[i].Machines = append(r.Differences[i].Machines, machine)
}
