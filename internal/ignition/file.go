package ignition

import (
	"bytes"
	"compress/gzip"
	"encoding/json"
	"errors"
	"io"
	"io/fs"

	ign3 "github.com/coreos/ignition/v2/config/v3_5/types"
	"github.com/vincent-petithory/dataurl"
	"k8s.io/utils/ptr"
)

// MaxExpandedSize bounds what all the compressed files of a config may expand to together.
// An object of a megabyte or two holds no real files beyond this.
const MaxExpandedSize = 256 << 20

// ErrTooLarge means that contents expand to more than the caller allows.
var ErrTooLarge = errors.New("it expands too far")

// HasBadMode reports whether no file on a disk can match the mode. The daemon compares the number with Go's
// file mode, which keeps setuid, setgid and sticky in other bits.
func HasBadMode(file ign3.File) bool {
	return file.Mode != nil && (*file.Mode < 0 || *file.Mode > int(fs.ModePerm))
}

// Compressed reports whether a file's source has to be expanded.
func Compressed(file ign3.File) bool {
	return file.Contents.Source != nil && ptr.Deref(file.Contents.Compression, "") != ""
}

// Source returns the bytes of a file's data URL, still compressed if it is. It is nil for a file with no source.
func Source(file ign3.File) ([]byte, error) {
	if file.Contents.Source == nil {
		return nil, nil
	}
	url, err := dataurl.DecodeString(*file.Contents.Source)
	if err != nil {
		// The library's error can quote the data.
		return nil, errors.New("its source is not a valid data URL")
	}
	return url.Data, nil
}

// Expand writes out what the source of a compressed file stands for, and returns its size. It gives up past limit bytes.
func Expand(to io.Writer, file ign3.File, source []byte, limit int64) (int64, error) {
	if ptr.Deref(file.Contents.Compression, "") != "gzip" {
		return 0, errors.New("its compression is not gzip")
	}
	plain, err := gzip.NewReader(bytes.NewReader(source))
	if err != nil {
		return 0, err
	}
	size, err := io.Copy(to, io.LimitReader(plain, limit+1))
	if size > limit {
		return size, ErrTooLarge
	}
	return size, err
}

// ButaneFile returns the path of the first file whose contents were never translated from Butane, or "".
// Ignition's types have no such fields, so it looks at the raw section.
func ButaneFile(raw []byte) string {
	var section struct {
		Storage struct {
			Files []struct {
				Path     string
				Contents struct{ Source, Inline, Local string }
			}
		}
	}
	_ = json.Unmarshal(raw, &section) // Read reports what does not decode
	for _, file := range section.Storage.Files {
		if file.Contents.Source == "" && file.Contents.Inline+file.Contents.Local != "" {
			return file.Path
		}
	}
	return ""
}
