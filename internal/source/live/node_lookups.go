package live

import (
	"context"
	"maps"
	"slices"
	"strings"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/validation"

	"mcremediation.io/operator/internal/cluster"
	"mcremediation.io/operator/internal/mco"
)

const (
	// maxMachines is the number of cordoned nodes whose Machines are read. Each costs a request.
	maxMachines = 50
	// maxCertificateRequests is where a list stops. A kubelet that is not approved asks again and again.
	maxCertificateRequests = 10_000
	certificatePageSize    = 500
	// slowReboot is longer than most nodes are NotReady in an update, and shorter than a diagnosis waits before it calls one down.
	slowReboot = 10 * time.Minute
)

// certificateRequests lists the pending requests while some node stays NotReady. There is only the one question.
func (r *Reader) certificateRequests() inquiry {
	requests := newSource("certificatesigningrequests", r.clients.certificates.CertificateSigningRequests(),
		metav1.ListOptions{Limit: certificatePageSize}, afresh(mco.ReadCertificateRequest)).upTo(maxCertificateRequests)
	return lookup[struct{}, []*cluster.CertificateRequest]{
		part: cluster.PartCertificateRequests, limit: 1, maxAge: time.Minute,
		questions: func(s *cluster.Snapshot) []struct{} {
			for _, n := range s.Nodes {
				if !n.Ready && s.Now.Sub(n.ReadySince) > slowReboot {
					return []struct{}{{}}
				}
			}
			return nil
		},
		ask: func(ctx context.Context, _ struct{}) ([]*cluster.CertificateRequest, error) {
			found, err := requests.read(ctx, nil, nil)
			return sorted(found.items), err
		},
		add: func(s *cluster.Snapshot, _ struct{}, pending []*cluster.CertificateRequest) {
			s.CertificateRequests = pending
		},
	}
}

// machineOf is a node, and the Machine that its annotation names.
type machineOf struct{ node, namespace, name string }

// deletedMachines reads single Machines, since a watch would bring those of all the workers.
func (r *Reader) deletedMachines() inquiry {
	return lookup[machineOf, *cluster.DeletedMachine]{
		part: cluster.PartDeletedMachines, questions: machinesOfCordoned, limit: maxMachines, maxAge: time.Minute,
		ask: func(ctx context.Context, m machineOf) (*cluster.DeletedMachine, error) {
			found, err := newSource("machines", r.clients.machine.Machines(m.namespace), named(m.name), afresh(mco.ReadDeletedMachine)).read(ctx, nil, nil)
			return found.items[m.namespace+"/"+m.name], err
		},
		add: func(s *cluster.Snapshot, m machineOf, deleted *cluster.DeletedMachine) {
			if deleted != nil && deleted.Node == m.node {
				cluster.Put(&s.DeletedMachines, m.node, deleted)
			}
		},
	}
}

// machinesOfCordoned returns the Machines of the nodes that are cordoned for some other reason than an update.
func machinesOfCordoned(s *cluster.Snapshot) []machineOf {
	byNode := map[string]machineOf{}
	for _, n := range s.Nodes {
		if !n.Cordoned || n.State != cluster.StateDone {
			continue
		}
		// An annotation can hold anything.
		if namespace, name, _ := strings.Cut(n.Machine, "/"); name != "" && len(validation.IsDNS1123Label(namespace)) == 0 {
			byNode[n.Name] = machineOf{node: n.Name, namespace: namespace, name: name}
		}
	}
	return slices.SortedFunc(maps.Values(byNode), func(a, b machineOf) int { return strings.Compare(a.node, b.node) })
}
