package manifest_test

import (
	"bytes"
	"encoding/json"
	"errors"
	"strings"
	"testing"
	"unicode/utf8"

	. "github.com/onsi/gomega"
	"golang.org/x/text/encoding/unicode"
	"sigs.k8s.io/yaml"

	"mcremediation.io/operator/internal/source/manifest"
)

var seeds = []string{
	node, node + "---\n" + node + "...\n", "$ oc get node a -o yaml\n```\n" + node + "  ...\n```\n", described,
	"kind: NodeList\nitems:\n- &a {metadata: {name: a}}\n- <<: *a\n", "items:\n  - kind: A\n    b: |\n      - c\nkind: List\n",
	`{"kind":"List","items":[{"kind":"A","b":"\"]}"},null]} {"kind":"B"}` + "\n---\nkind: C", "{kind: A}", "a: hunter2: [", "\xff\xfek\x00:\x00 \x00a\x00",
}

func FuzzEach(f *testing.F) {
	for _, seed := range seeds {
		f.Add([]byte(seed))
	}
	f.Fuzz(func(t *testing.T, data []byte) {
		g, original := NewWithT(t), bytes.Clone(data)
		objects, err := manifest.Objects(data)
		g.Expect(bytes.Equal(data, original)).To(BeTrue(), "the input was changed")
		if err != nil {
			g.Expect(err.Error()).NotTo(ContainSubstring("hunter2"))
		}
		for _, o := range objects {
			g.Expect(json.Valid(o.JSON) && o.JSON[0] == '{').To(BeTrue(), "%s", o.JSON)
			if err := manifest.Misspelt(o); err != nil {
				g.Expect(err).To(MatchError(manifest.ErrMisspelt))
			}
		}
	})
}

// Text alters nothing, and a file reads the same as Windows saves it.
func FuzzText(f *testing.F) {
	for _, seed := range append(seeds, "a: café ☃ 😀") {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, file string) {
		g := NewWithT(t)
		text, err := manifest.Text([]byte(file))
		if err != nil {
			g.Expect(err).To(MatchError(manifest.ErrNotText))
			return
		}
		g.Expect(utf8.Valid(text)).To(BeTrue())
		if !utf8.ValidString(file) || strings.ContainsAny(file, "\ufffd\ufeff\r") {
			return
		}
		g.Expect(string(text)).To(Equal(file))
		saved, err := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(strings.ReplaceAll(file, "\n", "\r\n"))
		g.Expect(err).NotTo(HaveOccurred())
		want, wantErr := manifest.Objects([]byte(file))
		got, gotErr := manifest.Objects([]byte(saved))
		g.Expect(got).To(HaveLen(len(want)))
		g.Expect(gotErr == nil).To(Equal(wantErr == nil))
	})
}

// Cutting a list into items, and clearing paste marks, never changes a string that oc has printed.
func FuzzListKeepsItsValues(f *testing.F) {
	for _, seed := range seeds {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, value string) {
		type item struct {
			Kind  string `json:"kind"`
			Value string `json:"value"`
		}
		type list struct {
			Items []item `json:"items"`
		}
		asJSON, _ := json.Marshal(list{[]item{{"A", value}, {"B", value}}})
		asYAML, err := yaml.JSONToYAML(asJSON)
		var want list
		if errors.Join(err, yaml.Unmarshal(asYAML, &want)) != nil {
			return
		}
		g := NewWithT(t)
		objects, err := manifest.Objects(asYAML)
		g.Expect(objects, err).To(HaveLen(2))
		for i, o := range objects {
			g.Expect(manifest.Into[item](o)).To(Equal(&want.Items[i]))
		}
		g.Expect(manifest.Objects(asJSON)).To(HaveLen(2))
	})
}
