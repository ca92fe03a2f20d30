package ignition_test

import (
	"io"
	"testing"

	. "github.com/onsi/gomega"

	"mcremediation.io/operator/internal/ignition"
)

func FuzzConvert(f *testing.F) {
	f.Add(`{"ignition":{"version":"2.2.0"},"passwd":{"users":[{"name":"core","sshAuthorizedKeys":["a","a"]},{"name":"core"}]},` +
		`"storage":{"files":[{"filesystem":"root","path":"/x","append":true},{"path":"/x","user":{"id":1}}],"filesystems":[{"mount":{}}]},` +
		`"systemd":{"units":[{"name":"a.service","dropins":[{"name":"1.conf"}]},{"name":"a.service","enable":true}]}}`)
	f.Add(`{"ignition":{"version":"3.2.0"},"storage":{"files":[{"path":"/x","mode":420,"contents":` +
		`{"compression":"gzip","source":"data:;base64,H4sIAAAAAAAAA8tIzcnJBwCGphA2BQAAAA=="}},{"path":"/y","contents":{"source":"data:text/plain;a=\"b\",%41"}}]}}`)
	f.Fuzz(func(t *testing.T, raw string) {
		const limit = 1 << 10
		g := NewWithT(t)
		section, readErr := ignition.Read([]byte(raw))
		config, err := ignition.Convert([]byte(raw))
		g.Expect(readErr != nil && err == nil).To(BeFalse(), "what cannot be read was converted")
		g.Expect(config.Storage).To(Equal(section.Storage))
		if section.Spec2 {
			seen := map[string]bool{}
			for _, unit := range config.Systemd.Units {
				g.Expect(seen).NotTo(HaveKey(unit.Name))
				seen[unit.Name] = true
			}
			for _, unit := range section.Systemd.Units {
				g.Expect(seen).To(HaveKey(unit.Name))
			}
		}
		for _, file := range config.Storage.Files {
			if source, err := ignition.Source(file); err == nil {
				size, err := ignition.Expand(io.Discard, file, source, limit)
				g.Expect(size <= limit || size == limit+1 && err != nil).To(BeTrue())
			}
		}
	})
}
