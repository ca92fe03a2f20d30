package live

import (
	"errors"
	"slices"

	apierrors "k8s.io/apimachinery/pkg/api/errors"

	"mcremediation.io/operator/internal/cluster"
)

// errTooMany comes with a result that is good as far as it goes.
var errTooMany = errors.New("the rest was not read")

// gapOf tells what a failed list says of the API. It returns "" for an error that may pass.
func gapOf(err error) cluster.Gap {
	switch {
	case apierrors.IsNotFound(err):
		return cluster.GapAbsent
	case apierrors.IsForbidden(err):
		return cluster.GapForbidden
	default:
		return ""
	}
}

// gapOfAny is gapOf for a read whose failure must not stop the others. It returns "" only for nil.
func gapOfAny(err error) cluster.Gap {
	switch gap := gapOf(err); {
	case err == nil || gap != "":
		return gap
	case errors.Is(err, errTooMany):
		return cluster.GapTooMany
	default:
		return cluster.GapFailed
	}
}

// noteGravest is for a part that takes several reads. An API that is absent hides nothing, so that counts least.
func noteGravest(s *cluster.Snapshot, part cluster.Part, gap cluster.Gap) {
	order := []cluster.Gap{cluster.GapAbsent, cluster.GapTooMany, cluster.GapPending, cluster.GapFailed, cluster.GapForbidden}
	if slices.Index(order, gap) > slices.Index(order, s.Unread[part]) {
		s.NoteGap(part, gap)
	}
}
