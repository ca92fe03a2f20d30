package controlplane

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	machinev1 "github.com/openshift/api/machine/v1"
	machinev1beta1 "github.com/openshift/api/machine/v1beta1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
)

// noIndex sorts last the Machines whose names do not end in a number. Each counts as an index of its own.
const noIndex = math.MaxInt

// master is one of a set's Machines.
type master struct {
	*machinev1beta1.Machine
	spec *Spec
	// replaces names the oldest Machine of the index, unless this is it.
	replaces string
}

// selectMasters returns the Machines that the set selects, by index and then by age.
func selectMasters(set *machinev1.ControlPlaneMachineSet, machines []*machinev1beta1.Machine) ([]master, error) {
	selector, err := metav1.LabelSelectorAsSelector(&set.Spec.Selector)
	if err != nil {
		return nil, fmt.Errorf("the set's selector is invalid: %w", err)
	}
	var masters []master
	for _, machine := range machines {
		if !selector.Matches(labels.Set(machine.Labels)) {
			continue
		}
		spec, err := MachineSpec(machine)
		if err != nil {
			return nil, fmt.Errorf("Machine %s: %w", machine.Name, err) //nolint:staticcheck // a kind's name
		}
		masters = append(masters, master{Machine: machine, spec: spec})
	}
	slices.SortFunc(masters, func(a, b master) int {
		return cmp.Or(
			cmp.Compare(a.index(), b.index()),
			a.CreationTimestamp.Compare(b.CreationTimestamp.Time),
			// Timestamps are in whole seconds, and a replacement's name has a random part added.
			cmp.Compare(len(a.Name), len(b.Name)),
			cmp.Compare(a.Name, b.Name),
		)
	})
	for i := 1; i < len(masters); i++ {
		if older := masters[i-1]; older.index() == masters[i].index() && older.index() != noIndex {
			masters[i].replaces = cmp.Or(older.replaces, older.Name)
		}
	}
	return masters, nil
}

func (m master) index() int {
	index, err := strconv.Atoi(m.Name[strings.LastIndex(m.Name, "-")+1:])
	if err != nil {
		return noIndex
	}
	return index
}
