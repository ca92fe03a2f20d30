package dump

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"io"
	"runtime"
	"sync"

	"mcremediation.io/operator/internal/source/manifest"
)

// inFlight bounds the text that is being parsed at once, on any number of cores. A larger file is parsed alone.
const inFlight = 16 << 20

// inParallel has every core parse what the walk reads.
func (r *Reader) inParallel(walk func() error) error {
	const maxWorkers = 8
	r.work = make(chan func(), 1)
	var workers sync.WaitGroup
	for range min(runtime.GOMAXPROCS(0), maxWorkers) {
		workers.Go(func() {
			for parse := range r.work {
				parse()
			}
		})
	}
	defer workers.Wait()
	defer close(r.work)
	return walk()
}

// reserve waits until there is room for a file of that size. One of unknown size gets all the room.
func (r *Reader) reserve(ctx context.Context, size int64) (done func(), err error) {
	if size <= 0 || size > inFlight {
		size = inFlight
	}
	if err := r.room.Acquire(ctx, size); err != nil {
		return nil, err
	}
	return func() { r.room.Release(size) }, nil
}

// readObjects reads a file of objects, and has it parsed or puts it off.
func (r *Reader) readObjects(ctx context.Context, e entry, content io.Reader) error {
	done, err := r.reserve(ctx, e.size)
	if err != nil {
		return err
	}
	data, err := readAll(content, e.size, func(size int64) error { return r.checkParsed(e, size) })
	if err != nil || e.nesting > 0 && e.place.canWait() && r.putOff(e, data) {
		done()
		return err
	}
	if err := cmp.Or(r.checkWide(e, data), r.spendEffort(e, effortOf(data))); err != nil {
		done()
		return err
	}
	if r.spent.parsed += int64(len(data)); e.nesting == 0 {
		r.notePlain(data)
	}
	h := r.hold(e)
	r.work <- func() {
		defer done()
		r.parse(ctx, h, data)
	}
	return nil
}

// putOff keeps a file of an archive for later, if there is room.
func (r *Reader) putOff(e entry, data []byte) bool {
	file, kept := r.buffered.put(data, r.Limits.Buffered)
	if kept {
		e.open = func() (io.ReadCloser, error) { return io.NopCloser(bytes.NewReader(r.buffered.contents(file))), nil }
		e.size = int64(len(data))
		r.postpone(e)
	}
	return kept
}

func (r *Reader) notePlain(data []byte) {
	r.largestPlain.Store(max(r.largestPlain.Load(), int64(len(data))))
}

func (r *Reader) parse(ctx context.Context, h *holding, data []byte) {
	if ctx.Err() != nil {
		return
	}
	err := h.parse(data, func() error { return errors.Join(ctx.Err(), r.checkMemory(h.name)) })
	if errors.Is(err, manifest.ErrLimit) {
		r.stop(limitError{h.name, err})
	}
	r.files.Add(1)
}

// limitError is a file's refusal by package manifest, which is an ErrLimit too.
type limitError struct {
	name  string
	cause error
}

func (e limitError) Error() string   { return describe(e.name, e.cause) }
func (e limitError) Unwrap() []error { return []error{ErrLimit, e.cause} }

// readAll asks check before it takes more memory. It needs one buffer if the size is known, and never more than two.
func readAll(content io.Reader, size int64, check func(size int64) error) ([]byte, error) {
	const smallest, largest = 64 << 10, 4 << 20
	if err := check(size); err != nil {
		return nil, err
	}
	var chunks [][]byte
	total := int64(0)
	for next := cmp.Or(size, smallest) + 1; ; next = min(max(total, smallest), largest) {
		chunk, err := fill(content, make([]byte, 0, next))
		chunks, total = append(chunks, chunk), total+int64(len(chunk))
		switch refusal := check(total); {
		case refusal != nil:
			return nil, refusal
		case errors.Is(err, io.EOF) && len(chunks) == 1:
			return chunk, nil
		case errors.Is(err, io.EOF):
			return bytes.Join(chunks, nil), nil
		case err != nil:
			return nil, err
		}
	}
}

// fill is io.ReadFull, except that it tells the end of the content from content that is cut short.
func fill(content io.Reader, buffer []byte) ([]byte, error) {
	for len(buffer) < cap(buffer) {
		n, err := content.Read(buffer[len(buffer):cap(buffer)])
		if buffer = buffer[:len(buffer)+n]; err != nil {
			return buffer, err
		}
	}
	return buffer, nil
}
