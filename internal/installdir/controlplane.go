package installdir

import (
	"fmt"
	"slices"

	machinev1 "github.com/openshift/api/machine/v1"
	machinev1beta1 "github.com/openshift/api/machine/v1beta1"

	"mcremediation.io/operator/api/v1alpha1"
	"mcremediation.io/operator/internal/controlplane"
	"mcremediation.io/operator/internal/mco"
	"mcremediation.io/operator/internal/source/manifest"
	"mcremediation.io/operator/internal/text"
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

func (d *Directory) addMachine(file string, o manifest.Object) error {
	machine, err := manifest.Into[machinev1beta1.Machine](o)
	if err != nil || machine.Labels["machine.openshift.io/cluster-api-machine-role"] != mco.MasterPool && !named(file, masterPrefix) {
		return err
	}
	if d.specs[machine.Name] != nil {
		return fmt.Errorf("it has a second Machine %s, and the installer would load both", machine.Name)
	}
	d.masters = append(d.masters, machine)
	d.specs[machine.Name], err = controlplane.MachineSpec(machine)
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
	if d.checkLaunched(report); len(report.Differences) == 0 {
		return nil
	}
	fields := make([]string, len(report.Differences))
	for i, difference := range report.Differences {
		fields[i] = difference.Field
	}
	report.find(v1alpha1.Subject{Kind: v1alpha1.SubjectControlPlaneMachineSet, Name: controlplane.SetName}, mco.MasterPool, v1alpha1.CauseControlPlaneDrift, nil,
		fmt.Sprintf("The control plane's manifests disagree on %s. The masters would be replaced after the installation, or not be what their Machines say.",
			text.List(slices.Compact(slices.Sorted(slices.Values(fields))))),
		"Make them agree. --fix has the template and the Cluster API machines follow the Machines. It never moves a zone or a subnet: change those in the set's failureDomains.")
	return nil
}

func (d *Directory) checkTemplate(report *Report) error {
	comparison, err := controlplane.Compare(d.set, d.masters, controlplane.Options{Infrastructure: d.infra})
	if err != nil {
		return fmt.Errorf("%s: %w", d.setFile, err)
	}
	if i := slices.IndexFunc(d.masters, func(m *machinev1beta1.Machine) bool { return !comparison.Covers(m.Name) }); i >= 0 {
		return fmt.Errorf("%s: its selector does not match the labels of Machine %s", d.setFile, d.masters[i].Name)
	}
	syncable := false
	for _, difference := range comparison.Differences() {
		report.Differences = append(report.Differences, Difference{
			Field: difference.Field, In: inTemplate, Value: difference.Template, MachineValue: difference.Machine, Machines: difference.Machines,
		})
		if comparison.Syncable(difference.Field) {
			syncable = true
			report.refuse(d.showsEditOf(inTemplate, difference.Field, difference.Machines[0]))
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
func (d *Directory) mastersAgree(field string) error {
	first := d.masters[0].Name
	for _, other := range d.masters[1:] {
		if ours, theirs := d.specs[first].Fields, d.specs[other.Name].Fields; !ours.Same(theirs, field) {
			return controlplane.Disagreement(field, first, ours, other.Name, theirs)
		}
	}
	return nil
}
