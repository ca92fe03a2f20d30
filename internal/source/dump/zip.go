package dump

import (
	"archive/zip"
	"bytes"
	"context"
	"errors"
	"io"
	"os"
)

// readZip needs to seek. An archive that is not a file of its own is held in memory.
func (r *Reader) readZip(ctx context.Context, e entry, content, source io.Reader) error {
	var whole io.ReaderAt
	if file, isFile := source.(*os.File); isFile && e.size > 0 {
		whole = file
	} else {
		data, err := r.holdZip(ctx, e, content)
		if err != nil {
			return err
		}
		whole, e.size = bytes.NewReader(data), int64(len(data))
		if e.nesting > 1 {
			r.spent.held += e.size
			defer func() { r.spent.held -= e.size }()
		}
	}
	index := &zipIndex{from: whole, room: r.Limits.Held - r.spent.held}
	archive, err := zip.NewReader(index, e.size)
	if index.room < 0 {
		return r.refuse("%s is a zip archive of too many files. %s", e.name, unpackIt)
	} else if err != nil && !errors.Is(err, zip.ErrInsecurePath) {
		return damagedArchive(err)
	}
	index.done = true
	e.nesting++ // it is archive and compression in one
	return r.readZipFiles(ctx, e, archive.File)
}

func (r *Reader) holdZip(ctx context.Context, e entry, content io.Reader) ([]byte, error) {
	done, err := r.reserve(ctx, inFlight)
	if err != nil {
		return nil, err
	}
	defer done()
	room := r.Limits.File
	if e.nesting > 1 {
		room = min(room, r.Limits.Held-r.spent.held)
	}
	data, err := readAll(content, e.size, func(size int64) error {
		if size > room {
			return r.refuse("%s is a zip archive of more than %d MiB: pass it as a file of its own", e.name, room>>20)
		}
		return nil
	})
	if e.nesting == 1 {
		r.notePlain(data)
	}
	return data, err
}

func (r *Reader) readZipFiles(ctx context.Context, e entry, files []*zip.File) error {
	const encrypted = 1
	for _, file := range files {
		member := e.member(file.Name, int64(min(file.UncompressedSize64, uint64(r.Limits.Unpacked)+1)), file.Open)
		// Entries may share their data, so the size of the archive does not bound the work of inflating them.
		r.spent.inner += int64(min(file.CompressedSize64, uint64(e.size)))
		switch {
		case !file.Mode().IsRegular() || member.place.use == skip:
			member.place = place{}
		case file.Flags&encrypted != 0:
			return errors.New("it is a zip archive with a password. Unpack it with 7z x, and pass the result")
		case file.Method != zip.Store && file.Method != zip.Deflate:
			return errors.New("it is a zip archive with a compression that cannot be read here. Unpack it with 7z x, and pass the result")
		}
		if err := r.readMember(ctx, member); err != nil {
			return err
		}
	}
	return nil
}

// zipIndex bounds the memory for an archive's list of files, which package zip reads whole.
type zipIndex struct {
	from io.ReaderAt
	room int64
	done bool
}

func (z *zipIndex) ReadAt(p []byte, offset int64) (int, error) {
	const perFile = 256
	n, err := z.from.ReadAt(p, offset)
	if z.done {
		return n, err
	}
	if z.room -= int64(n + perFile*bytes.Count(p[:n], []byte("PK\x01\x02"))); z.room < 0 {
		return 0, ErrLimit
	}
	return n, err
}
