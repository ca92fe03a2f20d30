// Package fault says what is wrong with a set of MachineConfigs, which of them is to blame, and what a change to them
// would roll. It is pure, and plans no repair. The diagnosis asks it about configs that exist, and package change about proposed ones.
package fault

import (
	"fmt"

	"mcremediation.io/operator/api/v1alpha1"
	"mcremediation.io/operator/internal/mco"
	"mcremediation.io/operator/internal/text"
)

// SubjectConfig is the subject of a finding that is about a config, and about no pool.
const SubjectConfig v1alpha1.SubjectKind = "MachineConfig"

// MaxPath bounds a path, or other text from a cluster, in a summary.
const MaxPath = 200

// ReadMore starts the last sentence of a finding's advice. A topic follows it.
const ReadMore = "To read more, run: oc mcr explain "

// Fault is something wrong with a set of configs.
type Fault struct {
	Cause    v1alpha1.Cause
	Summary  string
	Culprits []string
	Advice   string
	// Path is the path on a host that it is about, if there is one.
	Path string
}

// Finding reports the fault on a subject.
func (f *Fault) Finding(subject v1alpha1.Subject, pool string) v1alpha1.Finding {
	return Finish(v1alpha1.Finding{Subject: subject, Pool: pool, Cause: f.Cause, Summary: f.Summary, Culprits: f.Culprits, Advice: f.Advice})
}

// Finish makes a finding fit to show. It has no credential, its advice ends with where to read more, and its lists are never nil, so that JSON has [] for none.
func Finish(f v1alpha1.Finding) v1alpha1.Finding {
	f.Nodes, f.Culprits = append([]string{}, f.Nodes...), append([]string{}, f.Culprits...)
	f.Actions = append([]v1alpha1.Action{}, f.Actions...)
	f.Summary, f.Advice = mco.Scrub(f.Summary), mco.Scrub(f.Advice)
	f.Advice = text.Sentences(f.Advice, ReadMore+string(f.Cause))
	return f
}

func found(cause v1alpha1.Cause, summary string, args ...any) *Fault {
	return &Fault{Cause: cause, Summary: fmt.Sprintf(summary, args...)}
}

func (f *Fault) advise(advice string, args ...any) *Fault {
	f.Advice = text.Sentences(f.Advice, fmt.Sprintf(advice, args...))
	return f
}

func (f *Fault) at(path string) *Fault {
	f.Path = path
	return f
}

func (f *Fault) blame(culprits ...string) *Fault {
	f.Culprits = culprits
	return f
}
