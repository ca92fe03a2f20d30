package installer

import (
	"errors"
	"fmt"
	"slices"

	machinev1 "github.com/openshift/api/machine/v1"
	machinev1beta1 "github.com/openshift/api/machine/v1beta1"

	"mcremediation.io/operator/api/v1alpha1"
	"mcremediation.io/operator/internal/controlplane"
	"mcremediation.io/operator/internal/manifest"
	"mcremediation.io/operator/internal/mco"
	"mcremediation.io/operator/internal/words"
)

func (d *Directory) addSet(file string, o manifest.Object) (err error) {
	if d.set != nil {
		return fmt.Errorf("it has a second ControlPlaneMachineSet, beside the one in %s", d.setFile)
	}
	if d.set, err = manifest.Into[machinev1.ControlPlaneMachineSet](o); err != nil {
		return err
	}
	d.setFile = file
	_, err = controlplane.TemplateSpec(d.set)
	return err
}

func (d *Directory) addMachine(o manifest.Object) error {
	machine, err := manifest.Into[machinev1beta1.Machine](o)
	if err != nil || machine.Labels["machine.openshift.io/cluster-api-machine-role"] != mco.MasterPool {
		return err
	}
	if slices.ContainsFunc(d.masters, func(other *machinev1beta1.Machine) bool { return other.Name == machine.Name }) {
		return fmt.Errorf("it has a second Machine %s, and the installer would load both", machine.Name)
	}
	d.masters = append(d.masters, machine)
	_, err = controlplane.MachineSpec(machine)
	return err
}

// checkControlPlane compares the Machines with the set's template, and with the machines that are launched.
func (d *Directory) checkControlPlane(report *Report) error {
	if len(d.masters) == 0 {
		return nil
	}
	// An Inactive set is regenerated from the Machines.
	if d.set != nil && d.set.Spec.State == machinev1.ControlPlaneMachineSetStateActive {
		if err := d.checkTemplate(report); err != nil {
			return err
		}
	}
	if err := d.checkAWSMachines(report); err != nil || len(report.Differences) == 0 {
		return err
	}
	fields := make([]string, len(report.Differences))
	for i, difference := range report.Differences {
		fields[i] = difference.Field
	}
	report.find(v1alpha1.Subject{Kind: v1alpha1.SubjectControlPlaneMachineSet, Name: controlplane.SetName}, mco.MasterPool, v1alpha1.CauseControlPlaneDrift, nil,
		fmt.Sprintf("The control plane's manifests disagree on %s. The masters would be replaced after the installation, or not be what their Machines say.",
			words.List(slices.Compact(slices.Sorted(slices.Values(fields))))),
		"Make them agree. --fix has the template, and on AWS the Cluster API machines, follow the Machines. It never moves a zone or a subnet: change those in the set's failureDomains.")
	return nil
}

func (d *Directory) checkTemplate(report *Report) error {
	comparison, err := controlplane.Compare(d.set, d.masters, controlplane.Options{Infrastructure: d.infra})
	if err != nil {
		return fmt.Errorf("%s: %w", d.setFile, err)
	}
	syncable := false
	for _, difference := range comparison.Differences() {
		report.Differences = append(report.Differences, Difference{
			Field: difference.Field, In: inTemplate, Value: difference.Template, MachineValue: difference.Machine, Machines: difference.Machines,
		})
		if comparison.Syncable(difference.Field) {
			syncable = true
			report.refuse(d.config.showsEditOf(inTemplate, comparison.Template.Kind, difference.Field, difference.Machine))
		}
	}
	if !syncable {
		return nil
	}
	synced, err := comparison.Sync()
	if err != nil {
		report.refuse(err)
		return nil
	}
	path := []string{"spec", "template", string(machinev1.OpenShiftMachineV1Beta1MachineType), "spec", "providerSpec", "value"}
	report.edit(d, d.setFile, target{"ControlPlaneMachineSet", d.set.Name}, func(object node) error { return object.set(path, synced) })
	return nil
}

// mastersAgree returns an error if two masters differ in the field.
func mastersAgree(masters []*machinev1beta1.Machine, field string) error {
	first, err := controlplane.MachineSpec(masters[0])
	for _, other := range masters[1:] {
		spec, specErr := controlplane.MachineSpec(other)
		if err = errors.Join(err, specErr); err == nil && !first.Fields.Same(spec.Fields, field) {
			return controlplane.Disagreement(field, masters[0].Name, first.Fields, other.Name, spec.Fields)
		}
	}
	return err
}
