package controlplane

import (
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strings"

	machinev1 "github.com/openshift/api/machine/v1"
	"k8s.io/apimachinery/pkg/runtime"
)

// Sync returns the template's provider spec, as JSON, changed so that it follows the Machines in every field
// that is Syncable. The rest stays as it was written. An error says why no template would do.
func (c *Comparison) Sync() ([]byte, error) {
	data, _, err := c.sync()
	return data, err
}

// sync also returns the comparison of the new template with the same Machines.
func (c *Comparison) sync() (data []byte, after *Comparison, err error) {
	if err := c.haveModel(); err != nil {
		return nil, nil, err
	}
	model := c.originals[0].spec
	if data, err = json.Marshal(c.merge(location{}, node{c.Template.raw, c.Template.tree}, node{model.raw, model.tree})); err != nil {
		return nil, nil, err
	}
	if after, err = compare(withProviderSpec(c.set, data), c.masters, c.options); err != nil {
		return nil, nil, err
	}
	for _, left := range after.Differences() {
		if c.Syncable(left.Field) {
			return nil, nil, fmt.Errorf("no template can match %s: %s, so it has to be changed in the Machines", left.Field, left.Machine)
		}
	}
	for _, refusal := range after.refusals() {
		if !slices.Contains(c.refusals(), refusal) {
			return nil, nil, fmt.Errorf("the set's webhook would refuse to follow the Machines, since then %s", refusal)
		}
	}
	return data, after, nil
}

// haveModel checks that there is one provider spec for the template to follow.
func (c *Comparison) haveModel() error {
	if len(c.originals) == 0 {
		return errors.New("the set selects no Machine")
	}
	first := c.originals[0]
	for _, m := range c.originals[1:] {
		for _, field := range c.differing(first.spec, m.spec) {
			if c.Syncable(field) {
				return Disagreement(field, first.Name, first.spec.Fields, m.Name, m.spec.Fields)
			}
		}
	}
	if !c.Template.platform.known() || first.spec.Kind != c.Template.Kind {
		return fmt.Errorf("a provider spec of kind %s cannot be synced", printable(first.spec.Kind))
	}
	for _, field := range c.Template.platform.defaulted {
		lacks := len(first.spec.Fields.under(field)) == 0
		if lacks && len(c.Template.Fields.under(field)) > 0 && !c.exempt(field) {
			return fmt.Errorf("the Machines lack %s, which the Machine API would fill in for the template, so it has to be set in the Machines", field)
		}
	}
	return nil
}

// Disagreement is the error for two masters that differ from each other in a field.
func Disagreement(field, oneName string, one Fields, otherName string, other Fields) error {
	return fmt.Errorf("the masters disagree: %s is %s in %s and %s in %s", field, one.Show(field), oneName, other.Show(field), otherName)
}

// withProviderSpec returns a copy of a set with another provider spec in its template.
func withProviderSpec(set *machinev1.ControlPlaneMachineSet, data []byte) *machinev1.ControlPlaneMachineSet {
	set = set.DeepCopy()
	set.Spec.Template.OpenShiftMachineV1Beta1Machine.Spec.ProviderSpec.Value = &runtime.RawExtension{Raw: data}
	return set
}

// node is a part of a provider spec, as written and in canonical form. Nil is absent.
type node struct{ raw, tree any }

// spelling returns the key under which a field was written, which may differ from its name in case.
func (n node) spelling(name string) string {
	raw, _ := n.raw.(map[string]any)
	tree, _ := n.tree.(map[string]any)
	if _, exact := raw[name]; exact {
		return name
	}
	for _, key := range slices.Sorted(maps.Keys(raw)) {
		if _, another := tree[key]; !another && strings.EqualFold(key, name) {
			return key
		}
	}
	return name
}

func (n node) child(name string) node {
	raw, _ := n.raw.(map[string]any)
	tree, _ := n.tree.(map[string]any)
	return node{raw[n.spelling(name)], tree[name]}
}

// items returns a list's keys in order, and its items by key.
func (n node) items(field string) ([]string, map[string]node) {
	raw, _ := n.raw.([]any)
	tree, _ := n.tree.([]any)
	keys, _ := itemKeys(field, tree)
	items := map[string]node{}
	for i := range min(len(raw), len(tree)) {
		items[keys[i]] = node{raw[i], tree[i]}
	}
	return keys, items
}

// merge returns what the template should hold in one place.
func (c *Comparison) merge(at location, template, model node) any {
	if c.exempt(at.field) || !c.Syncable(at.field) || reflect.DeepEqual(template.tree, model.tree) {
		return template.raw
	}
	switch tree := model.tree.(type) {
	case map[string]any:
		merged := c.mergeFields(at, template, model)
		if len(merged) == 0 && len(tree) > 0 && template.raw == nil {
			return nil
		}
		return merged
	case []any:
		return c.mergeItems(at, template, model)
	default:
		return model.raw
	}
}

func (c *Comparison) mergeFields(at location, template, model node) map[string]any {
	merged := map[string]any{}
	if written, ok := template.raw.(map[string]any); ok {
		maps.Copy(merged, written)
	}
	for _, side := range []node{template, model} {
		tree, _ := side.tree.(map[string]any)
		for name := range tree {
			before := template.child(name)
			switch after := c.merge(at.child(name), before, model.child(name)); {
			case after != nil:
				merged[template.spelling(name)] = after
			case before.raw != nil:
				delete(merged, template.spelling(name))
			}
		}
	}
	return merged
}

func (c *Comparison) mergeItems(at location, template, model node) []any {
	_, existing := template.items(at.field)
	keys, wanted := model.items(at.field)
	merged := make([]any, len(keys))
	for i, key := range keys {
		merged[i] = wanted[key].raw
		if item, ok := existing[key]; ok {
			merged[i] = c.merge(at.item(key), item, wanted[key])
		}
	}
	return merged
}
