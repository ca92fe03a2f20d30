package execute

import (
	"cmp"
	"context"
	"maps"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"mcremediation.io/operator/api/v1alpha1"
	"mcremediation.io/operator/internal/cluster"
	"mcremediation.io/operator/internal/mco"
)

// Nodes writes our marks and notes on Nodes. None of them changes what the MCO does.
type Nodes struct {
	// Client must not read from a cache.
	Client client.Client
}

// Ask appends a note to the node's reason, which the daemon's next report wipes out.
func (n Nodes) Ask(ctx context.Context, node *cluster.Node) error {
	return n.annotate(ctx, node.Name, node.ResourceVersion, cluster.NoteAsked, map[string]*string{})
}

// Mark sets the node's list of abandoned configs.
func (n Nodes) Mark(ctx context.Context, node *cluster.Node, abandoned []string) error {
	return n.annotate(ctx, node.Name, node.ResourceVersion, cluster.NoNote, map[string]*string{v1alpha1.AbandonedConfigsAnnotation: markValue(abandoned)})
}

// outdate is annotate with the note that the reason is outdated. That only sharpens the diagnosis, so it does
// without the note where admission policies from an earlier release refuse it.
func (n Nodes) outdate(ctx context.Context, name, version string, annotations map[string]*string) error {
	err := n.annotate(ctx, name, version, cluster.NoteOutdated, maps.Clone(annotations))
	if isRefusal(err) {
		return n.annotate(ctx, name, version, cluster.NoNote, annotations)
	}
	return err
}

func markValue(abandoned []string) *string {
	if len(abandoned) == 0 {
		return nil
	}
	return new(strings.Join(abandoned, ","))
}

// annotate writes annotations together with a note, unless the node has not failed or has one. With no version, any will do.
func (n Nodes) annotate(ctx context.Context, name, version string, note cluster.Note, annotations map[string]*string) error {
	if note != cluster.NoNote {
		// A snapshot has only a sanitized reason.
		var node corev1.Node
		if err := n.Client.Get(ctx, client.ObjectKey{Name: name}, &node); err != nil {
			return err
		}
		reason := node.Annotations[mco.ReasonAnnotation]
		if mco.NoteIn(reason) == cluster.NoNote && mco.ReadNode(&node).Failed() {
			annotations[mco.ReasonAnnotation], version = new(mco.WithNote(reason, note)), cmp.Or(version, node.ResourceVersion)
		}
	}
	if len(annotations) == 0 {
		return nil
	}
	return metadataPatch{ResourceVersion: version, Annotations: annotations}.applyTo(ctx, client.WithFieldOwner(n.Client, FieldOwner), name, &corev1.Node{})
}
