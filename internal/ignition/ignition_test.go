package ignition_test

import (
	"bytes"
	"compress/gzip"
	"io"
	"testing"

	ign3 "github.com/coreos/ignition/v2/config/v3_5/types"
	. "github.com/onsi/gomega"
	"github.com/vincent-petithory/dataurl"

	"mcremediation.io/operator/internal/ignition"
)

const secret = "hunter2"

func TestOnlyConvertMergesTheUnitsOfSpec2(t *testing.T) {
	g := NewWithT(t)
	raw := []byte(`{"ignition":{"version":"2.2.0"},"systemd":{"units":[
		{"name":"a.service","contents":"first","dropins":[{"name":"1.conf"}]},
		{"name":"a.service","contents":"last","enable":true,"dropins":[{"name":"2.conf"}]}]}}`)
	g.Expect(ignition.Read(raw)).To(And(HaveField("Spec2", true), HaveField("Systemd.Units", HaveLen(2))))
	g.Expect(ignition.Convert(raw)).To(HaveField("Systemd.Units", ConsistOf(ign3.Unit{
		Name: "a.service", Contents: new("last"), Enabled: new(true), Dropins: []ign3.Dropin{{Name: "2.conf"}, {Name: "1.conf"}},
	})))
}

func TestLastFileAtAPathWinsInSpec2(t *testing.T) {
	raw := []byte(`{"ignition":{"version":"2.2.0"},"storage":{"files":[{"path":"/x","mode":1},{"path":"/x","mode":2}]}}`)
	NewWithT(t).Expect(ignition.Read(raw)).To(HaveField("Storage.Files", ConsistOf(HaveField("Mode", HaveValue(Equal(2))))))
}

func TestOnlyConvertRefusesWhatTheMCOCannotMerge(t *testing.T) {
	g := NewWithT(t)
	for raw, want := range map[string]string{
		`{}`: "version is missing",
		`{"ignition":{"version":"3.5.0-experimental"}}`:                                "does not support",
		`{"ignition":{"version":"2.2.0"},"storage":{"files":[{"path":"/x"}]}}`:         "names no filesystem",
		`{"ignition":{"version":"2.2.0"},"networkd":{"units":[{"name":"a.network"}]}}`: "networkd",
	} {
		g.Expect(ignition.Read([]byte(raw))).Error().NotTo(HaveOccurred(), raw)
		_, err := ignition.Convert([]byte(raw))
		g.Expect(err).To(MatchError(ContainSubstring(want)), raw)
	}
}

func TestErrorsQuoteNoContents(t *testing.T) {
	g := NewWithT(t)
	discreet := MatchError(Not(ContainSubstring(secret)))
	for _, raw := range []string{
		secret,
		`"` + secret + `"`,
		`{"ignition":{"version":"3.2.0"},"storage":{"files":[{"contents":"` + secret + `"}]}}`,
		`{"ignition":{"version":"2.2.0"},"storage":{"files":[{"contents":"` + secret + `"}]}}`,
	} {
		_, err := ignition.Read([]byte(raw))
		g.Expect(err).To(discreet, raw)
	}
	g.Expect(ignition.Source(file("data:"+secret+"%", ""))).Error().To(discreet)
	for _, compression := range []string{"gzip", secret} {
		g.Expect(ignition.Expand(io.Discard, file("", compression), []byte(secret+secret), 100)).Error().To(discreet)
	}
}

func file(source, compression string) (f ign3.File) {
	f.Contents = ign3.Resource{Source: &source, Compression: &compression}
	return f
}

func TestExpandStopsPastItsLimit(t *testing.T) {
	g := NewWithT(t)
	var packed, expanded bytes.Buffer
	packer := gzip.NewWriter(&packed)
	g.Expect(io.WriteString(packer, secret)).Error().NotTo(HaveOccurred())
	g.Expect(packer.Close()).To(Succeed())
	f := file(dataurl.EncodeBytes(packed.Bytes()), "gzip")
	g.Expect(ignition.Source(f)).To(Equal(packed.Bytes()))

	const size = int64(len(secret))
	g.Expect(ignition.Expand(&expanded, f, packed.Bytes(), size)).To(Equal(size))
	g.Expect(expanded.String()).To(Equal(secret))
	_, err := ignition.Expand(io.Discard, f, packed.Bytes(), size-1)
	g.Expect(err).To(MatchError(ignition.ErrTooLarge))
}

func TestHasBadMode(t *testing.T) {
	for mode, bad := range map[int]bool{-1: true, 0: false, 0o777: false, 0o1000: true, 644: true} {
		var f ign3.File
		f.Mode = &mode
		NewWithT(t).Expect(ignition.HasBadMode(f)).To(Equal(bad), "%#o", mode)
	}
}
