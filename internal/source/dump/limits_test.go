package dump_test

import (
	"archive/tar"
	"archive/zip"
	"bytes"
	"encoding/binary"
	"fmt"
	"hash/crc32"
	"io"
	"runtime"
	"slices"
	"strings"
	"testing"

	. "github.com/onsi/gomega"
	"github.com/ulikunitz/xz"

	"mcremediation.io/operator/internal/cluster"
	"mcremediation.io/operator/internal/source/dump"
)

func TestLimits(t *testing.T) {
	small := dump.DefaultLimits
	small.File, small.Parsed, small.Unpacked, small.Entries, small.Nesting = 1<<20, 2<<20, 8<<20, 50, 2
	large, many, nested := make([]byte, 1<<20), files{}, asYAML
	for i := range 60 {
		many[strings.Repeat("a", i+1)] = nil
	}
	for range 3 {
		nested = files{"inner.zip": nested}.zip()
	}
	var huge bytes.Buffer
	must(0, tar.NewWriter(&huge).WriteHeader(&tar.Header{Name: "a.log", Size: 1 << 40}))
	for name, data := range (files{
		"one file": gz(append(large, 0)), "objects together": files{"a.yaml": large, "b.yaml": large, "c.yaml": large}.tar(),
		"entries": many.tar(), "nesting": nested, "a declared size, before anything is unpacked": huge.Bytes(),
	}) {
		_, _, err := fromStdin(t, data, small)
		NewWithT(t).Expect(err).To(MatchError(dump.ErrLimit), name)
	}
}

func TestSmallArchivesStayCheap(t *testing.T) {
	small := dump.DefaultLimits
	small.ParsedGrowth, small.UnpackedGrowth, small.Held = dump.Growth{Free: 256 << 10, Factor: 50}, dump.Growth{Free: 1 << 20, Factor: 1100}, 1<<20
	spaces, many, index := bytes.Repeat([]byte(" "), 900<<10), files{}, files{}
	for i := range 20 {
		many[fmt.Sprint(i, ".yaml")] = spaces[:100<<10]
	}
	for i := range 5000 {
		index[fmt.Sprint(i, ".html")] = nil
	}
	const grows = "far more than a real dump"
	for name, c := range map[string]struct {
		data []byte
		says string
	}{
		"one file":            {gz(spaces), grows},
		"many files":          {gz(many.tar()), grows},
		"in a zip":            {many.zip(), grows},
		"dense values":        {gz(bytes.Repeat([]byte("- {}\n"), 10_000)), grows},
		"what is passed over": {gz(gz(files{"a.html": make([]byte, 8<<20)}.tar())), grows},
		"a log":               {gz(gz([]byte(strings.Repeat(logLine("Nothing to see"), 100_000)))), grows},
		"empty streams":       {gz(gz(bytes.Repeat(gz(nil), 50_000))), grows},
		"an inner zip":        {gz(slices.Concat([]byte("PK\x03\x04"), spaces, spaces)), "zip archive of more than 1 MiB"},
		"a zip's index":       {index.zip(), "too many files"},
		"aliases":             {gz([]byte("a: &a [x,x,x,x,x,x,x,x,x]\nb: &b [*a,*a,*a,*a,*a,*a,*a,*a,*a]\nc: &c [*b,*b,*b,*b,*b,*b,*b,*b,*b]\nd: &d [*c,*c,*c,*c,*c,*c,*c,*c,*c]\ne: [*d,*d,*d,*d,*d,*d,*d,*d]\n")), "aliases"},
	} {
		_, _, err := fromStdin(t, c.data, small)
		NewWithT(t).Expect(err).To(And(MatchError(dump.ErrLimit), MatchError(ContainSubstring(c.says))), name)
	}
	NewWithT(t).Expect(fromStdin(t, gz(mustGather().tar()), small)).To(HaveField("Nodes", HaveLen(3)))
}

func TestMemoryIsBoundedWhateverTheText(t *testing.T) {
	small := dump.DefaultLimits
	small.Memory = 1 << 20
	machine := []byte(`{"apiVersion":"machine.openshift.io/v1beta1","kind":"Machine","metadata":{"name":"a","ownerReferences":[` + strings.Repeat("{},", 10_000) + "{}]}}")
	machines := files{}
	for i := range 200 {
		machines[fmt.Sprint(i, ".json")] = machine
	}
	runtime.GC() // so that what earlier tests held is not in the baseline
	_, _, err := fromStdin(t, machines.tar(), small)
	NewWithT(t).Expect(err).To(And(MatchError(dump.ErrLimit), MatchError(ContainSubstring("MiB of memory"))))
}

func TestXZMayNotAskForAHugeDictionary(t *testing.T) {
	sound := compress(asYAML, func(w io.Writer) io.WriteCloser { return must(xz.NewWriter(w)) })
	asking := func(dictionary byte) []byte {
		data := slices.Clone(sound)
		header := data[12 : 12+4*int(data[12])] // of the first block, without its checksum
		header[bytes.Index(header, []byte{0x21, 1})+2] = dictionary
		binary.LittleEndian.PutUint32(data[12+len(header):], crc32.ChecksumIEEE(header))
		return data
	}
	const best, threeGiB = 28, 39
	g := NewWithT(t)
	g.Expect(fromStdin(t, asking(best), dump.DefaultLimits)).To(HaveField("Nodes", HaveLen(3)))
	for _, data := range [][]byte{asking(threeGiB), slices.Concat(sound, asking(threeGiB)), files{"a.xz": asking(threeGiB)}.zip()} {
		_, _, err := fromStdin(t, data, dump.DefaultLimits)
		g.Expect(err).To(And(MatchError(dump.ErrLimit), MatchError(ContainSubstring("xz dictionary"))))
	}
}

func TestAHugeListOfPodsCostsOnlyThosePods(t *testing.T) {
	small := dump.DefaultLimits
	small.Held = 64 << 10
	pods := files{"mg/namespaces/shop/core/pods.yaml": make([]byte, 1<<20)}
	g := NewWithT(t)
	g.Expect(fromStdin(t, tree("mg", healthy()).with(pods).tar(), small)).To(HaveField("Nodes", HaveLen(2)))
	s, warnings, err := fromStdin(t, tree("mg", healthy(drainingNode)).with(pods).tar(), small)
	g.Expect(warnings, err).To(ConsistOf(ContainSubstring("shop/core/pods.yaml")))
	g.Expect(s.Unread).To(HaveKeyWithValue(cluster.PartDrainingPods, cluster.GapDamaged))
}

func TestOtherFormatsAreNamed(t *testing.T) {
	var locked bytes.Buffer
	archive := zip.NewWriter(&locked)
	must(archive.CreateRaw(&zip.FileHeader{Name: "nodes.yaml", Flags: 1}))
	must(0, archive.Close())
	for says, data := range map[string]string{
		"7z archive.*7z x": "7z\xbc\xaf\x27\x1c\x00\x04", "zstd -d": "\x28\xb5\x2f\xfd\x04", "RAR.*unrar x": "Rar!\x1a\x07\x01\x00",
		"lz4 -d": "\x04\x22\x4d\x18\x64", "password": locked.String(),
	} {
		files{"cluster.yaml": healthy(), "more.bin": []byte(data)}.inEachForm(t, func(t *testing.T, o outcome) {
			NewWithT(t).Expect(o.warnings, o.err).To(ConsistOf(MatchRegexp("more.bin: .*" + says)))
		})
	}
}

func TestAFloodOfWarningsIsCutShort(t *testing.T) {
	empty := files{"cluster.yaml": healthy()}
	for i := range 60 {
		empty[fmt.Sprint(i, ".yaml")] = nil
	}
	_, warnings, err := fromStdin(t, empty.tar(), dump.DefaultLimits)
	NewWithT(t).Expect(warnings, err).To(And(HaveLen(51), ContainElement("10 more files could not be read")))
}
