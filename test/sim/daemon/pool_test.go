package daemon_test

import (
	"maps"
	"slices"

	mcfgv1 "github.com/openshift/api/machineconfiguration/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"mcremediation.io/operator/test/sim/render"
)

// pool is a replay's MachineConfigs, and what the simulation renders from them.
type pool struct {
	*replay
	rules   *render.Rules
	sources map[string]mcfgv1.MachineConfigSpec
	target  string
	// aliases has the recording's name for each real name of a render. The other maps go by the former.
	aliases   map[string]string
	renders   map[string]*mcfgv1.MachineConfig
	described map[string]recordedRender
	deleted   map[string]bool
}

func newPool(r *replay) *pool {
	p := &pool{
		replay: r, rules: &render.Rules{Legacy: r.rec.Release.Legacy()}, sources: maps.Clone(r.rec.MachineConfigs), aliases: map[string]string{},
		renders: map[string]*mcfgv1.MachineConfig{}, described: map[string]recordedRender{}, deleted: map[string]bool{},
	}
	p.retarget()
	return p
}

func (p *pool) retarget() string {
	p.target = p.render()
	return p.target
}

// render returns the target that the sources call for, which is the present one if they are refused.
func (p *pool) render() string {
	names := slices.Sorted(maps.Keys(p.sources))
	var sources []*mcfgv1.MachineConfig
	for _, name := range names {
		sources = append(sources, &mcfgv1.MachineConfig{ObjectMeta: metav1.ObjectMeta{Name: name}, Spec: p.sources[name]})
	}
	rendered, err := p.rules.Render("worker", sources, p.rec.Host.Image)
	p.must(err)
	if p.target != "" && !p.rules.Legacy && p.rules.CheckRender(p.renders[p.target], rendered, sources) != nil {
		return p.target
	}
	if alias, known := p.aliases[rendered.Name]; known {
		return alias
	}
	alias := "rendered-" + string(rune('a'+len(p.aliases)))
	p.aliases[rendered.Name], p.renders[alias] = alias, rendered
	p.described[alias] = recordedRender{Sources: names, FIPS: rendered.Spec.FIPS, KernelType: rendered.Spec.KernelType}
	rendered.Name = alias
	return alias
}
