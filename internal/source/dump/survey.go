package dump

import (
	"mcremediation.io/operator/internal/cluster"
	"mcremediation.io/operator/internal/drain"
	"mcremediation.io/operator/internal/mco"
)

// Survey judges all the pods of the dump. Call it after a Read with AllWorkloads.
func (r *Reader) Survey() *drain.Survey {
	a := r.assembled
	survey := drain.NewSurvey(a.Budgets)
	for _, pod := range a.pods {
		survey.Add(pod, a.Now)
	}
	for _, instance := range a.instances {
		survey.AddInstance(instance)
	}
	survey.PodsGap, survey.BudgetsGap = a.reachOf(kindPod, cluster.PartDrainingPods), a.reachOf(kindBudget, cluster.PartBudgets)
	return survey
}

// reachOf says why the dump may lack objects of a kind, in whichever namespace.
func (a *assembly) reachOf(kind string, part cluster.Part) cluster.Gap {
	if gap := a.Unread[part]; gap != "" || a.unconfined.Has(kind) {
		return gap
	}
	return cluster.GapSomeNamespaces
}

// unconfinedKinds returns the kinds that a file may have from every namespace. A collector's tree has only the namespaces that it chose.
func (h *holding) unconfinedKinds() (kinds []string) {
	if h.place.inTree || h.place.namespace != "" {
		return nil
	}
	for _, s := range h.listed {
		kinds = append(kinds, s.kind)
	}
	for i := range h.records {
		// The MCO's own pods are collected for another purpose.
		if r := &h.records[i]; r.namespace != mco.Namespace && (len(kinds) == 0 || kinds[len(kinds)-1] != r.kind) {
			kinds = append(kinds, r.kind)
		}
	}
	return kinds
}
