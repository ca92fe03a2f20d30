package dump

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path"
	"path/filepath"

	"mcremediation.io/operator/internal/source/manifest"
)

// sniffSize is how much of a file is looked at to tell what it is.
const sniffSize = 4096

// entry is a file in a directory or an archive.
type entry struct {
	// name is for messages.
	name  string
	place place
	// size is 0 if unknown.
	size int64
	// nesting is the number of archives around the file.
	nesting int
	open    func() (io.ReadCloser, error)
	// reopens is true if open still works after the walk has moved on.
	reopens bool
}

func (r *Reader) readPaths(ctx context.Context, paths []string) error {
	for _, name := range paths {
		if err := r.readPath(ctx, name); err != nil {
			return err
		}
	}
	return nil
}

func (r *Reader) readPath(ctx context.Context, name string) error {
	if name == Stdin {
		const stdin = "standard input"
		open := func() (io.ReadCloser, error) { return io.NopCloser(r.Stdin), nil }
		return r.readEntry(ctx, entry{name: stdin, place: place{use: read, home: stdin}, open: open})
	}
	info, err := os.Stat(name)
	if err != nil {
		return err
	}
	if info.IsDir() {
		return r.readDirectory(ctx, name)
	}
	// A file that was asked for by name is read whatever it is called.
	slashed := filepath.ToSlash(name)
	at := placeOf(slashed)
	return r.readEntry(ctx, fileEntry(name, place{use: read, scope: at.scope, home: path.Dir(slashed), pod: podNamedIn(slashed)}, info))
}

func fileEntry(name string, at place, info fs.FileInfo) entry {
	return entry{name: name, place: at, size: info.Size(), open: func() (io.ReadCloser, error) { return os.Open(name) }}
}

func (r *Reader) readDirectory(ctx context.Context, root string) error {
	return fs.WalkDir(os.DirFS(root), ".", func(name string, d fs.DirEntry, err error) error {
		full := filepath.Join(root, name)
		switch {
		case err != nil && name == ".":
			return fmt.Errorf("%s: %w", root, err)
		case err != nil:
			r.hold(entry{name: full}).fail(scope{}, err)
			return nil
		case d.IsDir():
			return ctx.Err()
		}
		at := placeOf(name)
		if at.use == skip {
			return nil
		}
		at.home = path.Join(filepath.ToSlash(root), at.home)
		// Stat follows a link to a file. One to a directory is left alone, since it could loop.
		info, err := os.Stat(full)
		if err != nil {
			r.hold(entry{name: full, place: at}).fail(at.mayHold(), err)
		} else if info.Mode().IsRegular() {
			e := fileEntry(full, at, info)
			e.reopens = true
			return r.readEntry(ctx, e)
		}
		return nil
	})
}

func (r *Reader) readEntries(ctx context.Context, entries []entry) error {
	for _, e := range entries {
		if err := r.open(ctx, e); err != nil {
			return err
		}
	}
	return nil
}

// readEntry reads a file, passes over it or puts it off. Its error ends the whole read.
func (r *Reader) readEntry(ctx context.Context, e entry) error {
	if r.spent.entries++; r.spent.entries > r.Limits.Entries {
		return r.refuse("it has more than %d files", r.Limits.Entries)
	}
	if e.place.use == skip || r.repeatsList(e.place) {
		return ctx.Err()
	}
	if e.place.inTree && e.place.kind == kindPod && !e.place.onePod {
		r.podLists.Insert(e.place.podList())
	}
	switch {
	case r.checkMemory(e.name) != nil, r.spendEffort(e, fileEffort) != nil: // the context has the refusal
	case e.reopens && e.place.canWait():
		r.postpone(e)
	case e.nesting > 0 && e.place.kind == kindPod && e.size > r.Limits.Held:
		// One huge namespace must not cost the whole must-gather.
		e.open = func() (io.ReadCloser, error) {
			return nil, fmt.Errorf("it unpacks to more than %d MiB. %s", r.Limits.Held>>20, unpackIt)
		}
		r.postpone(e)
	default:
		return r.open(ctx, e)
	}
	return ctx.Err()
}

// open reads a file now, and turns damage into a warning.
func (r *Reader) open(ctx context.Context, e entry) error {
	content, err := e.open()
	if err == nil {
		defer content.Close()
		err = r.readContent(ctx, e, content)
	}
	if err != nil && ctx.Err() == nil {
		r.hold(e).fail(e.place.mayHold(), err)
	}
	return ctx.Err()
}

func (r *Reader) readContent(ctx context.Context, e entry, content io.Reader) error {
	buffered := bufio.NewReaderSize(content, sniffSize)
	head, err := buffered.Peek(sniffSize)
	if err != nil && !errors.Is(err, io.EOF) && len(head) == 0 {
		return err
	}
	switch unpack := r.unpackerFor(head, content); {
	case unpack != nil:
		return r.unpack(ctx, e, buffered, unpack)
	case isLog(e.place, head):
		return r.readLog(ctx, e, buffered)
	case e.place.use == scan:
		return nil
	case e.place.use == sniff && !manifest.Resembles(head):
		if err := manifest.Printed(head); err != nil && r.printed == "" {
			r.printed = describe(e.name, err)
		}
		return nil
	}
	return r.readObjects(ctx, e, buffered)
}
