package live

import (
	"cmp"
	"context"
	"time"

	"mcremediation.io/operator/internal/cluster"
)

// inquiry is a lookup of any type.
type inquiry interface {
	// readInto asks what the snapshot leaves open, and adds the answers to it.
	readInto(ctx context.Context, s *cluster.Snapshot, timeout time.Duration)
	// inBackground returns a poller that asks the same, and keeps no snapshot waiting.
	inBackground(r *Reader, changed func()) poller
}

// lookup is a read that only a cluster in some trouble needs. K is one question, and V its answer.
// A part that nothing asks about is no gap.
type lookup[K comparable, V any] struct {
	// part is empty if nobody need know that an answer is missing.
	part cluster.Part
	// questions returns what the snapshot leaves open, the most urgent first. Those past the limit are not asked.
	questions func(*cluster.Snapshot) []K
	limit     int
	// parallel is how many are asked at once, if not maxParallel.
	parallel int
	// maxAge is how long a poller takes an answer to hold.
	maxAge time.Duration
	// ask may return part of an answer with its error.
	ask func(context.Context, K) (V, error)
	add func(*cluster.Snapshot, K, V)
}

type answer[V any] struct {
	value V
	gap   cluster.Gap
	err   error
}

func (r *Reader) lookups() []inquiry {
	return []inquiry{r.peers(), r.deletedMachines(), r.certificateRequests(), r.logs()}
}

func (l lookup[K, V]) readInto(ctx context.Context, s *cluster.Snapshot, timeout time.Duration) {
	questions := l.open(s)
	for i, a := range l.askAll(ctx, questions, timeout) {
		l.addTo(s, questions[i], a)
	}
}

// open returns the questions within the limit, and notes in the snapshot if there are more.
func (l lookup[K, V]) open(s *cluster.Snapshot) []K {
	questions := l.questions(s)
	if len(questions) <= l.limit {
		return questions
	}
	l.noteGap(s, cluster.GapTooMany)
	return questions[:l.limit]
}

func (l lookup[K, V]) askAll(ctx context.Context, questions []K, timeout time.Duration) []answer[V] {
	ctx, cancel := context.WithTimeout(ctx, timeout)
	defer cancel()
	answers := make([]answer[V], len(questions))
	inParallel(len(questions), cmp.Or(l.parallel, maxParallel), func(i int) {
		value, err := l.ask(ctx, questions[i])
		answers[i] = answer[V]{value: value, gap: gapOfAny(err), err: err}
	})
	return answers
}

func (l lookup[K, V]) addTo(s *cluster.Snapshot, question K, a answer[V]) {
	l.add(s, question, a.value)
	l.noteGap(s, a.gap)
}

func (l lookup[K, V]) noteGap(s *cluster.Snapshot, gap cluster.Gap) {
	if l.part != "" {
		noteGravest(s, l.part, gap)
	}
}
