// Package policy decides, without side effects, whether a plan may go ahead, must wait, or needs a person.
package policy

import (
	"cmp"
	"errors"
	"fmt"
	"strings"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/util/intstr"
	"k8s.io/utils/ptr"

	"mcremediation.io/operator/api/v1alpha1"
	"mcremediation.io/operator/internal/action"
)

// DefaultHistoryLimit is how many finished repairs are kept where no policy says.
const DefaultHistoryLimit = 100

// Policy is an MCRemediation with its defaults filled in and its fields parsed.
type Policy struct {
	Name string
	// Err says what is wrong with the spec. API servers before 1.25 let some mistakes through.
	// An invalid policy keeps its claim to its pools, and only observes them.
	Err error

	Selector        labels.Selector
	HasSelector     bool
	Observe         bool
	Permissions     map[v1alpha1.Action]v1alpha1.Permission
	Settings        v1alpha1.ActionPermissions
	GracePeriod     time.Duration
	MaxConcurrent   intstr.IntOrString
	MaxAttempts     int
	StormThreshold  intstr.IntOrString
	Windows         Windows
	PauseRequests   []string
	PreventFIPSLoss bool
	HistoryLimit    int
}

// Read parses and checks a policy.
func Read(object *v1alpha1.MCRemediation) *Policy {
	spec := &object.Spec
	p := &Policy{
		Name:            object.Name,
		HasSelector:     len(spec.PoolSelector.MatchLabels)+len(spec.PoolSelector.MatchExpressions) > 0,
		Observe:         spec.Mode == v1alpha1.ModeObserve,
		Permissions:     permissions(spec.Actions),
		Settings:        spec.Actions,
		GracePeriod:     ptr.Deref(spec.GracePeriod, metav1.Duration{Duration: 2 * time.Minute}).Duration,
		MaxConcurrent:   ptr.Deref(spec.MaxConcurrent, intstr.FromInt32(1)),
		MaxAttempts:     int(ptr.Deref(spec.MaxAttempts, 2)),
		StormThreshold:  ptr.Deref(spec.StormThreshold, intstr.FromString("50%")),
		PauseRequests:   spec.PauseRequests,
		PreventFIPSLoss: spec.PreventFIPSLoss,
		HistoryLimit:    int(ptr.Deref(spec.HistoryLimit, DefaultHistoryLimit)),
	}
	var selectorErr, windowsErr error
	p.Selector, selectorErr = selector(&spec.PoolSelector)
	p.Windows, windowsErr = ParseWindows(spec.MaintenanceWindows)
	p.Err = errors.Join(selectorErr, windowsErr,
		atLeast("maxConcurrent", p.MaxConcurrent, 1), atLeast("stormThreshold", p.StormThreshold, 0), p.checkPermissions())
	return p
}

// selector takes one that cannot be parsed to mean every pool: it may have been meant to protect any of them.
func selector(given *metav1.LabelSelector) (labels.Selector, error) {
	parsed, err := metav1.LabelSelectorAsSelector(given)
	if err != nil {
		return labels.Everything(), fmt.Errorf("poolSelector: %w", err)
	}
	return parsed, nil
}

func permissions(given v1alpha1.ActionPermissions) map[v1alpha1.Action]v1alpha1.Permission {
	permissions := map[v1alpha1.Action]v1alpha1.Permission{}
	for _, definition := range action.All() {
		permissions[definition.Name] = definition.Permission(given)
	}
	return permissions
}

// Permission is the setting for a step. An action that the policy has no field for is Never.
func (p *Policy) Permission(step v1alpha1.Step) v1alpha1.Permission {
	permission, _ := p.strictest(step)
	return permission
}

func (p *Policy) strictest(step v1alpha1.Step) (v1alpha1.Permission, action.Limit) {
	return action.Strictest(cmp.Or(p.Permissions[step.Action], v1alpha1.PermissionNever), step.Cautions, p.Settings)
}

// use names a step's action, and the caution and the field that make the policy stricter with it, if any do.
func (p *Policy) use(step v1alpha1.Step) string {
	switch _, limit := p.strictest(step); {
	case limit.Caution == "":
		return string(step.Action)
	case limit.Field == "":
		return fmt.Sprintf("%s %s, as every policy does", step.Action, limit.Where)
	default:
		return fmt.Sprintf("%s %s, by actions.%s", step.Action, limit.Where, limit.Field)
	}
}

func (p *Policy) checkPermissions() error {
	for _, definition := range action.All() {
		if name := string(definition.Name); definition.NeverAutomatic && p.Permissions[definition.Name] == v1alpha1.PermissionAutomatic {
			return fmt.Errorf("actions.%s: must be Approve or Never", strings.ToLower(name[:1])+name[1:])
		}
	}
	return nil
}

func atLeast(field string, value intstr.IntOrString, least int) error {
	number, err := intstr.GetScaledValueFromIntOrPercent(&value, 100, false)
	if err != nil || number < least {
		return fmt.Errorf("%s: %s is not a number or a percentage of at least %d", field, value.String(), least)
	}
	return nil
}

// share is a number, or a percentage of total rounded down. Read has checked that it parses.
func share(value intstr.IntOrString, total int) int {
	number, _ := intstr.GetScaledValueFromIntOrPercent(&value, total, false)
	return number
}
