package dump

import (
	"archive/tar"
	"bufio"
	"bytes"
	"compress/bzip2"
	"compress/gzip"
	"context"
	"errors"
	"fmt"
	"io"
	"path"

	"github.com/mikelolasagasti/xz"
)

// unpacker reads what an archive or a compressed stream holds.
type unpacker func(ctx context.Context, e entry, content io.Reader) error

// foreignFormats are those that have to be unpacked first.
var foreignFormats = []struct{ magic, name, command string }{
	{"7z\xbc\xaf\x27\x1c", "a 7z archive", "7z x"},
	{"Rar!\x1a\x07", "a RAR archive", "unrar x"},
	{"\x28\xb5\x2f\xfd", "compressed with zstd", "zstd -d"},
	{"\x50\x2a\x4d\x18", "compressed with zstd", "zstd -d"}, // pzstd starts with a frame to be skipped
	{"\x04\x22\x4d\x18", "compressed with lz4", "lz4 -d"},
	{"\x02\x21\x4c\x18", "compressed with lz4", "lz4 -d"},
	{"LZIP\x01", "compressed with lzip", "lzip -d"},
	{"\x89LZO\x00", "compressed with lzop", "lzop -d"},
	{"\x5d\x00\x00", "compressed with lzma", "unlzma"},
	{"\x1f\x9d", "compressed with compress", "gzip -d"},
	{"PK\x07\x08", "one part of a split zip archive", "7z x"},
}

// unpackerFor goes by a file's first bytes, since its name may lie. It is nil for a plain file.
func (r *Reader) unpackerFor(head []byte, source io.Reader) unpacker {
	const tarMagicAt = 257
	starts := func(magic string) bool { return bytes.HasPrefix(head, []byte(magic)) }
	switch {
	case starts("\x1f\x8b"):
		return r.decompress(func(in io.Reader) (io.Reader, error) { return gzip.NewReader(in) })
	case starts("\xfd7zXZ\x00"):
		return r.readXZ
	case starts("BZh"):
		return r.decompress(func(in io.Reader) (io.Reader, error) { return bzip2.NewReader(in), nil })
	case starts("PK\x03\x04"), starts("PK\x05\x06"):
		return func(ctx context.Context, e entry, content io.Reader) error { return r.readZip(ctx, e, content, source) }
	case len(head) > tarMagicAt && bytes.HasPrefix(head[tarMagicAt:], []byte("ustar")) && bytes.IndexByte(head, 0) >= 0:
		return r.readTar
	}
	for _, format := range foreignFormats {
		if starts(format.magic) {
			return func(context.Context, entry, io.Reader) error {
				return fmt.Errorf("it is %s, which cannot be read here. Unpack it with %s, and pass the result", format.name, format.command)
			}
		}
	}
	return nil
}

// unpack enters an archive or a compressed stream.
func (r *Reader) unpack(ctx context.Context, e entry, content io.Reader, with unpacker) error {
	switch {
	case e.nesting >= 2*r.Limits.Nesting: // an archive and its compression count as two
		return r.refuse("%s has more than %d archives inside each other", e.name, r.Limits.Nesting)
	case e.nesting == 0 && e.size > 0:
		r.spent.packed += e.size
	case e.nesting == 0:
		content = metered(ctx, content, func(n int64) error {
			r.spent.packed += n
			return nil
		})
	}
	e.nesting++
	return with(ctx, e, content)
}

func (r *Reader) decompress(open func(io.Reader) (io.Reader, error)) unpacker {
	return func(ctx context.Context, e entry, content io.Reader) error {
		if e.nesting > 1 {
			content = r.counting(ctx, e, content, &r.spent.inner)
		}
		plain, err := open(bufio.NewReader(content))
		if err != nil {
			return err
		}
		e.size = 0
		return r.readContent(ctx, e, r.counting(ctx, e, plain, &r.spent.inflated))
	}
}

func (r *Reader) counting(ctx context.Context, e entry, content io.Reader, total *int64) io.Reader {
	return metered(ctx, content, func(n int64) error {
		*total += n
		return r.checkUnpacked(e)
	})
}

// readXZ bounds the dictionary, which any block's header can make gigabytes large.
func (r *Reader) readXZ(ctx context.Context, e entry, content io.Reader) error {
	const best, usual = 64 << 20, 8 << 20 // those of xz -9 and of plain xz
	dictionary := uint32(best)
	if r.spent.inXZ {
		dictionary = usual
	} else {
		r.spent.inXZ = true
		defer func() { r.spent.inXZ = false }()
	}
	check := func(err error) error {
		if errors.Is(err, xz.ErrMemlimit) {
			return r.refuse("%s needs an xz dictionary of more than %d MiB. %s", e.name, dictionary>>20, unpackIt)
		}
		return err
	}
	return r.decompress(func(in io.Reader) (io.Reader, error) {
		plain, err := xz.NewReader(in, dictionary)
		return checkedReader{plain, check}, check(err)
	})(ctx, e, content)
}

// checkedReader passes each error of a reader through a function.
type checkedReader struct {
	from  io.Reader
	check func(error) error
}

func (c checkedReader) Read(p []byte) (int, error) {
	n, err := c.from.Read(p)
	return n, c.check(err)
}

func (r *Reader) readTar(ctx context.Context, e entry, content io.Reader) error {
	archive := tar.NewReader(content)
	for {
		header, err := archive.Next()
		if errors.Is(err, io.EOF) {
			return nil
		} else if err != nil && !errors.Is(err, tar.ErrInsecurePath) { // no path is ever written to
			return damagedArchive(err)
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

func damagedArchive(err error) error {
	return fmt.Errorf("the archive is damaged or cut short: %w", err)
}

func (e entry) member(name string, size int64, open func() (io.ReadCloser, error)) entry {
	const maxPath = 4096
	name = name[max(len(name)-maxPath, 0):]
	at := placeOf(name)
	at.home = path.Join(e.name, at.home)
	return entry{name: e.name + ":" + name, place: at, size: size, nesting: e.nesting, open: open}
}

// readMember goes by the size that the archive declares, so that it refuses before it unpacks.
func (r *Reader) readMember(ctx context.Context, e entry) error {
	r.spent.declared += min(e.size, r.Limits.Unpacked+1)
	if err := r.checkUnpacked(e); err != nil {
		return err
	}
	return r.readEntry(ctx, e)
}
