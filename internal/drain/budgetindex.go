package drain

import (
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/selection"

	"mcremediation.io/operator/internal/cluster"
)

type label struct{ key, value string }

// budgetIndex spares each pod a match against every budget of its namespace, which may have thousands.
type budgetIndex struct {
	// byLabel has each budget under one label that its pods must have. The rest ask for no such label.
	byLabel map[label][]*cluster.Budget
	rest    []*cluster.Budget
}

func (x *budgetIndex) add(b *cluster.Budget) {
	requirements, _ := b.Selector.Requirements() // one that selects nothing has none, and covers no pod
	var required []label
	for _, r := range requirements {
		if values := r.ValuesUnsorted(); len(values) == 1 && (r.Operator() == selection.Equals || r.Operator() == selection.In) {
			required = append(required, label{r.Key(), values[0]})
		}
	}
	if len(required) == 0 {
		x.rest = append(x.rest, b)
		return
	}
	rarest := slices.MinFunc(required, func(a, b label) int { return len(x.byLabel[a]) - len(x.byLabel[b]) })
	cluster.Put(&x.byLabel, rarest, append(x.byLabel[rarest], b))
}

// candidates returns, by name, budgets among which are all that cover the pod.
func (x *budgetIndex) candidates(pod *cluster.Pod) []*cluster.Budget {
	found := slices.Clone(x.rest)
	for key, value := range pod.Labels {
		found = append(found, x.byLabel[label{key, value}]...)
	}
	slices.SortFunc(found, func(a, b *cluster.Budget) int { return strings.Compare(a.Name, b.Name) })
	return found
}
