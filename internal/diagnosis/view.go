package diagnosis

import (
	"fmt"
	"slices"

	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/util/sets"

	"mcremediation.io/operator/internal/cluster"
	"mcremediation.io/operator/internal/fault"
	"mcremediation.io/operator/internal/mco"
	"mcremediation.io/operator/internal/pick"
	"mcremediation.io/operator/internal/text"
)

// view is a snapshot together with what is worked out from it only once.
type view struct {
	*cluster.Snapshot
	singleNode bool
	twoNodes   bool
	allDown    bool
	members    mco.Membership
	pools      []*pool
	reasons    map[string]mco.Reason
	complaint  mco.Complaint
	unjudged   sets.Set[string]
	notes      sets.Set[string]
	// awaiting names the pools that have changes to render.
	awaiting sets.Set[string]
}

// pool is a pool in the view that it is diagnosed in.
type pool struct {
	*fault.Pool
	*view
	// rendered and predicted keep what renders and without have worked out, since each node and each other pool may ask again.
	rendered  []*cluster.Config
	predicted map[*cluster.Config]*cluster.Config
	holdup    holdup
}

func newView(s *cluster.Snapshot) *view {
	v := &view{
		Snapshot: s, singleNode: mco.SingleNode(s), twoNodes: mco.TwoNodesWithFencing(s), allDown: allDown(s), members: mco.Assign(s),
		reasons: map[string]mco.Reason{}, complaint: mco.ParseComplaint(s.Operator), unjudged: sets.New[string](), notes: sets.New[string](), awaiting: sets.New[string](),
	}
	for _, p := range fault.Pools(s, v.members) {
		v.pools = append(v.pools, &pool{Pool: p, view: v})
	}
	return v
}

// reason parses an error. Nodes that fail together say the same thing.
func (v *view) reason(text string) mco.Reason {
	r, known := v.reasons[text]
	if !known {
		r = mco.ParseReason(text)
		v.reasons[text] = r
	}
	return r
}

func (v *view) note(what string, args ...any) { v.notes.Insert(fmt.Sprintf(what, args...)) }

func (v *view) cannotJudge(what string, args ...any) { v.unjudged.Insert(fmt.Sprintf(what, args...)) }

// selecting returns the pools that merge a config with these labels.
func (v *view) selecting(configLabels labels.Set) []*pool {
	return pick.Where(v.pools, func(p *pool) bool { return mco.Selects(p.Pool.Pool, configLabels) })
}

// readable reports whether the snapshot tells which files a config has.
func readable(c *cluster.Config) bool { return c != nil && !c.Stripped }

func (p *pool) renderDegraded() bool { return mco.RenderDegraded(p.Pool.Pool) }

func (p *pool) maxUnavailable() int { return mco.MaxUnavailable(p.Pool.Pool, len(p.Members)) }

// doneOnTarget reports whether any node has shown that the target can be applied.
func (p *pool) doneOnTarget() bool {
	return slices.ContainsFunc(p.Members, func(n *cluster.Node) bool { return n.DoneOn(p.Target.Name) })
}

// renders returns all of the pool's rendered configs.
func (p *pool) renders() []*cluster.Config {
	if p.rendered != nil {
		return p.rendered
	}
	p.rendered = []*cluster.Config{}
	for _, c := range p.Configs {
		if mco.RenderedFor(p.Name, c.Name) {
			p.rendered = append(p.rendered, c)
		}
	}
	return p.rendered
}

// noteWhatIsMissing is silent for a pool at rest, which needs no config to be found healthy.
func (p *pool) noteWhatIsMissing() {
	atRest := p.Target.Name == p.Completed.Name && !p.renderDegraded() && !slices.ContainsFunc(p.Members, (*cluster.Node).Failed)
	switch {
	case atRest || p.Live || p.Target.Name == "":
	case p.TargetConfig == nil:
		p.cannotJudge("The config of pool %s: its target, %s, is missing.", p.Name, p.Target.Name)
	case len(p.Absent) > 0:
		p.cannotJudge("The sources of pool %s: no %s, whether deleted or left out.", p.Name, text.List(p.Absent))
	case p.TargetConfig.Stripped:
		p.cannotJudge("The files of pool %s: they have been removed from its MachineConfigs.", p.Name)
	}
}

func poolNames(pools []*pool) []string {
	return pick.Names(pools, func(p *pool) string { return p.Name })
}
