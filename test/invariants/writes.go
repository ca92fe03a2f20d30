package invariants

import (
	"bytes"
	"path"
	"slices"
	"time"

	"mcremediation.io/operator/test/testenv"
)

// who is a set of repairers.
type who int

const (
	operator who = 1 << iota
	cli
	both = operator | cli
)

// allowance lets some repairers make a kind of write, if it passes the check.
type allowance struct {
	who      who
	resource string
	verbs    []string
	check    func(*writeCheck)
}

// allowances are all the writes that a repairer may make.
var allowances = []allowance{
	{operator, "events", []string{"create", "patch"}, anyContent},
	{cli, "events", []string{"create"}, anyContent},
	{operator, "mcremediations/status", []string{"update"}, anyContent},
	{operator, "mcrepairs/status", []string{"update"}, anyContent},
	{operator, "mcrepairs", []string{"create", "patch"}, (*writeCheck).checkRepairSpecKept},
	{operator, "mcrepairs", []string{"delete"}, (*writeCheck).checkPruning},
	{cli, "mcrepairs", []string{"patch"}, anyContent},
	{both, "leases", []string{"create", "update", "delete"}, (*writeCheck).checkLease},
	{both, "namespaces", []string{"create"}, (*writeCheck).checkNamespace},
	{cli, "namespaces", []string{"delete"}, (*writeCheck).checkNamespace},
	{cli, "serviceaccounts", []string{"create"}, (*writeCheck).checkInOwnNamespace},
	{cli, "roles", []string{"create", "delete"}, (*writeCheck).checkInOwnNamespace},
	{cli, "rolebindings", []string{"create", "delete"}, (*writeCheck).checkInOwnNamespace},
	{cli, "secrets", []string{"create", "delete"}, (*writeCheck).checkInOwnNamespace},
	{both, "pods", []string{"create"}, (*writeCheck).checkAgentStart},
	{both, "pods", []string{"delete"}, (*writeCheck).checkPodDeletion},
	{both, "nodes", []string{"patch"}, (*writeCheck).checkNodeWrite},
	{both, "machineconfigs", []string{"create"}, (*writeCheck).checkNewConfig},
	{both, "machineconfigs", []string{"patch"}, (*writeCheck).checkConfigEdit},
	{both, "machineconfigpools", []string{"patch"}, (*writeCheck).checkRenderRequest},
	{both, "machineosconfigs", []string{"patch"}, (*writeCheck).checkRebuild},
	{both, "controlplanemachinesets", []string{"patch"}, anyContent},
}

func anyContent(*writeCheck) {}

// writeCheck looks at one write.
type writeCheck struct {
	testenv.Write
	verdict
	index  int
	writer who
	// window has the states since the writer last looked. The last is just before the write.
	window     window
	steps      []*step
	clockAhead time.Duration
}

func (t *timeline) checkWrite(i int) []string {
	w := t.writes[i]
	c := &writeCheck{Write: w, verdict: verdict{subject: w.String()}, index: i, writer: cli, window: t.beforeWrite(i), steps: t.steps, clockAhead: t.ClockAhead}
	if w.User == t.Operator {
		c.writer = operator
	}
	c.require(!bytes.Contains(c.Request, []byte(Secret)) || c.restoresRenderedConfig(), "file contents must not be written anywhere")
	found := slices.IndexFunc(allowances, func(a allowance) bool {
		return a.who&c.writer != 0 && a.resource == path.Join(w.Resource, w.Subresource) && slices.Contains(a.verbs, w.Verb)
	})
	c.require(found >= 0, "no rule allows this write")
	if found >= 0 {
		allowances[found].check(c)
	}
	return c.violations
}

func (c *writeCheck) before() state { return c.window.last() }
