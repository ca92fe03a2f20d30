package dump

import (
	"bufio"
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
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

func (r *Reader) readPath(ctx context.Context, path string) error {
	if path == Stdin {
		open := func() (io.ReadCloser, error) { return io.NopCloser(r.Stdin), nil }
		return r.readEntry(ctx, entry{name: "standard input", place: place{use: read}, open: open})
	}
	info, err := os.Stat(path)
	if err != nil {
		return err
	}
	if info.IsDir() {
		return r.readDirectory(ctx, path)
	}
	// A file that was asked for by name is read whatever it is called.
	return r.readEntry(ctx, fileEntry(path, place{use: read, scope: placeOf(filepath.ToSlash(path)).scope}, info))
}

func fileEntry(path string, at place, info fs.FileInfo) entry {
	return entry{name: path, place: at, size: info.Size(), open: func() (io.ReadCloser, error) { return os.Open(path) }}
}

func (r *Reader) readDirectory(ctx context.Context, root string) error {
	return fs.WalkDir(os.DirFS(root), ".", func(name string, d fs.DirEntry, err error) error {
		path := filepath.Join(root, name)
		switch {
		case err != nil && name == ".":
			return fmt.Errorf("%s: %w", root, err)
		case err != nil:
			r.hold(entry{name: path, place: placeOf(name)}).fail(placeOf(name).scope, err)
			return nil
		case d.IsDir():
			return ctx.Err()
		}
		at := placeOf(name)
		if at.use == skip {
			return nil
		}
		// Stat follows a link to a file. One to a directory is left alone, since it could loop.
		info, err := os.Stat(path)
		if err != nil {
			r.hold(entry{name: path, place: placeOf(name)}).fail(placeOf(name).scope, err)
		} else if info.Mode().IsRegular() {
			e := fileEntry(path, at, info)
			e.reopens = true
			return r.readEntry(ctx, e)
		}
		return nil
	})
}

// readEntry turns damage into a warning. Its error ends the whole read.
func (r *Reader) readEntry(ctx context.Context, e entry) error {
	if r.entries++; r.entries > r.Limits.Entries {
		return fmt.Errorf("%w: it has more than %d files", ErrLimit, r.Limits.Entries)
	}
	switch {
	case e.place.use == skip:
		return ctx.Err()
	case e.reopens && e.place.canWait():
		r.deferred = append(r.deferred, e)
		r.hold(e)
		return ctx.Err()
	}
	content, err := e.open()
	if err == nil {
		defer content.Close()
		err = r.readContent(ctx, e, content)
	}
	if errors.Is(err, ErrLimit) || ctx.Err() != nil {
		return errors.Join(err, ctx.Err())
	}
	if err != nil {
		r.hold(e).fail(e.place.scope, err)
	}
	return nil
}

func (r *Reader) readContent(ctx context.Context, e entry, content io.Reader) error {
	buffered := bufio.NewReaderSize(content, sniffSize)
	head, err := buffered.Peek(sniffSize)
	if err != nil && !errors.Is(err, io.EOF) && len(head) == 0 {
		return err
	}
	if unpack := r.unpackerFor(head, content); unpack != nil {
		if e.nesting++; e.nesting > 2*r.Limits.Nesting { // an archive and its compression count as two
			return fmt.Errorf("%w: %s has more than %d archives inside each other", ErrLimit, e.name, r.Limits.Nesting)
		}
		return unpack(ctx, e, buffered)
	}
	if e.place.use == sniff && !manifest.Resembles(head) {
		return nil
	}
	return r.parse(e, buffered)
}

// readAll reads up to limit bytes, into a buffer of the right size if that is known.
func readAll(content io.Reader, size, limit int64) ([]byte, error) {
	buffer := bytes.NewBuffer(make([]byte, 0, size+bytes.MinRead))
	_, err := buffer.ReadFrom(io.LimitReader(content, limit))
	return buffer.Bytes(), err
}
