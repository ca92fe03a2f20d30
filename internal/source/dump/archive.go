package dump

import (
	"archive/tar"
	"archive/zip"
	"bytes"
	"compress/bzip2"
	"compress/gzip"
	"context"
	"errors"
	"fmt"
	"io"
	"os"

	"github.com/ulikunitz/xz"
)

// unpacker reads what an archive or a compressed stream holds.
type unpacker func(ctx context.Context, e entry, content io.Reader) error

// unpackerFor goes by a file's first bytes, since its name may lie. It is nil for a plain file.
func (r *Reader) unpackerFor(head []byte, source io.Reader) unpacker {
	const tarMagicAt = 257
	starts := func(magic string) bool { return bytes.HasPrefix(head, []byte(magic)) }
	switch {
	case starts("\x1f\x8b"):
		return r.decompress(func(in io.Reader) (io.Reader, error) { return gzip.NewReader(in) })
	case starts("\xfd7zXZ\x00"):
		return r.decompress(func(in io.Reader) (io.Reader, error) { return xz.NewReader(in) })
	case starts("BZh"):
		return r.decompress(func(in io.Reader) (io.Reader, error) { return bzip2.NewReader(in), nil })
	case starts("PK\x03\x04"), starts("PK\x05\x06"):
		return func(ctx context.Context, e entry, content io.Reader) error { return r.readZip(ctx, e, content, source) }
	case len(head) > tarMagicAt && bytes.HasPrefix(head[tarMagicAt:], []byte("ustar")) && bytes.IndexByte(head, 0) >= 0:
		return r.readTar
	}
	return nil
}

func (r *Reader) decompress(open func(io.Reader) (io.Reader, error)) unpacker {
	return func(ctx context.Context, e entry, content io.Reader) error {
		plain, err := open(content)
		if err != nil {
			return err
		}
		e.size = 0
		return r.readContent(ctx, e, plain)
	}
}

func (r *Reader) readTar(ctx context.Context, e entry, content io.Reader) error {
	archive := tar.NewReader(content)
	for {
		header, err := archive.Next()
		if errors.Is(err, io.EOF) {
			return nil
		} else if err != nil && !errors.Is(err, tar.ErrInsecurePath) { // no path is ever written to
			return fmt.Errorf("the archive is damaged or cut short: %w", err)
		}
		member := e.member(header.Name, header.Size, func() (io.ReadCloser, error) { return io.NopCloser(archive), nil })
		if !header.FileInfo().Mode().IsRegular() || header.Typeflag == tar.TypeLink || header.Typeflag == tar.TypeXGlobalHeader {
			member.place = place{}
		}
		if err := r.readMember(ctx, member); err != nil {
			return err
		}
	}
}

// readZip needs to seek. An archive that is not a file of its own is held in memory.
func (r *Reader) readZip(ctx context.Context, e entry, content, source io.Reader) error {
	var whole io.ReaderAt
	if file, isFile := source.(*os.File); isFile && e.size > 0 {
		whole = file
	} else {
		data, err := readAll(content, 0, r.Limits.File+1)
		if int64(len(data)) > r.Limits.File {
			return fmt.Errorf("%w: %s is a zip archive of more than %d MiB: pass it as a file of its own", ErrLimit, e.name, r.Limits.File>>20)
		} else if err != nil {
			return err
		}
		whole, e.size = bytes.NewReader(data), int64(len(data))
	}
	archive, err := zip.NewReader(whole, e.size)
	if err != nil && !errors.Is(err, zip.ErrInsecurePath) {
		return fmt.Errorf("the archive is damaged or cut short: %w", err)
	}
	e.nesting++ // it is archive and compression in one
	for _, file := range archive.File {
		member := e.member(file.Name, int64(min(file.UncompressedSize64, uint64(r.Limits.Unpacked)+1)), file.Open)
		if !file.Mode().IsRegular() {
			member.place = place{}
		}
		if err := r.readMember(ctx, member); err != nil {
			return err
		}
	}
	return nil
}

func (e entry) member(name string, size int64, open func() (io.ReadCloser, error)) entry {
	return entry{name: e.name + ":" + name, place: placeOf(name), size: size, nesting: e.nesting, open: open}
}

// readMember goes by the size that the archive declares, so that it refuses before it unpacks.
func (r *Reader) readMember(ctx context.Context, e entry) error {
	if r.unpacked += min(e.size, r.Limits.Unpacked+1); r.unpacked > r.Limits.Unpacked {
		return fmt.Errorf("%w: it unpacks to more than %d GiB", ErrLimit, r.Limits.Unpacked>>30)
	}
	return r.readEntry(ctx, e)
}
