package controlplane

import (
	"errors"
	"fmt"
	"maps"
	"slices"

	machinev1 "github.com/openshift/api/machine/v1"
	machinev1beta1 "github.com/openshift/api/machine/v1beta1"

	"mcremediation.io/operator/internal/cluster"
	"mcremediation.io/operator/internal/text"
)

// Rivals returns the replacements for whose sake a rolling set may delete a master that matches its template.
//
// Of two ready, up-to-date Machines in an index the operator deletes the older, and a replacement that is not ready
// may become so. Only one that is sure to count as outdated is deleted itself.
func (c *Comparison) Rivals() (names []string) {
	drift := cluster.Drift{Differences: c.Differences()}
	for _, original := range c.originals {
		if original.DeletionTimestamp != nil || drift.Affects(original.Name) {
			continue
		}
		for _, m := range c.masters {
			if m.replaces == original.Name && m.DeletionTimestamp == nil && !c.losesTo(m, original) {
				names = append(names, m.Name)
			}
		}
	}
	return names
}

func (c *Comparison) losesTo(replacement, original master) bool {
	// An index is given the failure domain of its newest Machine, which would make the original the outdated one.
	if c.named.locate(replacement.spec) != c.named.locate(original.spec) ||
		!maps.Equal(c.domains.placeOf(replacement.spec.Fields), c.domains.placeOf(original.spec.Fields)) {
		return false
	}
	return len(c.differing(c.Template, replacement.spec)) > 0 || len(c.departures(replacement, c.assignment()[original.Name])) > 0
}

// hidesRivals reports whether some Machine may be a replacement without our seeing it. The operator finds the
// index of a Machine whose name has none by its failure domain.
func (c *Comparison) hidesRivals() bool {
	return len(c.originals) > replicas(c.set) && slices.ContainsFunc(c.originals, func(m master) bool { return m.index() == noIndex })
}

// CheckUndone returns an error if a set that gets its strategy back could delete more than the masters that differ from its template.
func CheckUndone(undone *machinev1.ControlPlaneMachineSet, machines []*machinev1beta1.Machine, options Options) error {
	c, err := Compare(undone, machines, options)
	if err != nil {
		return err
	}
	switch rivals := c.Rivals(); {
	case slices.ContainsFunc(c.masters, func(m master) bool { return m.DeletionTimestamp != nil }):
		return errors.New("a master is being deleted, and a rolling set could then delete the other Machine of its index too. Wait until it has gone")
	case len(rivals) > 0:
		return fmt.Errorf("a rolling set could delete a master that matches its template, and keep %s instead. First run %s", text.List(rivals), DeleteCommand(rivals))
	case c.hidesRivals():
		return errors.New("the set has more Machines than replicas, and their names do not show which replaces which. First delete the one that you do not want")
	}
	return nil
}

// DeleteCommand is how a person deletes Machines, which we never do.
func DeleteCommand(machines []string) string {
	command := "oc -n " + Namespace + " delete"
	for _, name := range machines {
		command += " " + text.ShellQuote("machines.machine.openshift.io/"+name)
	}
	return command
}
