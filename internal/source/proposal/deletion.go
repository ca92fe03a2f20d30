package proposal

import (
	"fmt"
	"strings"

	"k8s.io/apimachinery/pkg/util/validation"

	"mcremediation.io/operator/internal/change"
	"mcremediation.io/operator/internal/verdict"
)

var deletable = map[string]change.Kind{
	"machineconfig": change.KindConfig, "mc": change.KindConfig,
	"machineconfigpool": change.KindPool, "mcp": change.KindPool, "pool": change.KindPool,
	"kubeletconfig":          change.KindKubeletConfig,
	"containerruntimeconfig": change.KindRuntimeConfig, "ctrcfg": change.KindRuntimeConfig,
}

// ParseDeletion reads the name of a MachineConfig, or kind/name as oc takes it.
func ParseDeletion(argument string) (change.Ref, error) {
	ref := change.Ref{Kind: change.KindConfig, Name: argument}
	if resource, name, qualified := strings.Cut(argument, "/"); qualified {
		resource, group, _ := strings.Cut(strings.ToLower(resource), ".")
		ref = change.Ref{Kind: deletable[strings.TrimSuffix(resource, "s")], Name: name}
		if ref.Kind == "" || !strings.HasPrefix(groupMCO, strings.TrimPrefix(group, "v1.")) {
			return change.Ref{}, fmt.Errorf("%q is no MachineConfig, MachineConfigPool, KubeletConfig or ContainerRuntimeConfig", argument)
		}
	}
	if len(validation.IsDNS1123Subdomain(ref.Name)) > 0 {
		return change.Ref{}, fmt.Errorf("%q is not the name of an object", ref.Name)
	}
	return ref, nil
}

func deletion(d change.Deletion, at verdict.Source) *item {
	return &item{
		Ref: d.Ref, source: at, deletes: true, byPolicy: d.IfPresent, fingerprint: func() fingerprint { return fingerprint{} },
		addTo: func(b *verdict.Batch) { b.Proposal.Deletions = append(b.Proposal.Deletions, d) },
	}
}
