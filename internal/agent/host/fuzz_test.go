package host

import (
	"path"
	"strings"
	"testing"

	ign3 "github.com/coreos/ignition/v2/config/v3_5/types"
	. "github.com/onsi/gomega"
)

// No unit can make the agent write a link outside systemd's directory.
func FuzzParseInstall(f *testing.F) {
	f.Add("[Install]\nWantedBy=a.target \\\n b.target\nAlias=c.service\nDefaultInstance=x\n", "[Install]\nWantedBy=\nRequiredBy=../d.target\n")
	f.Add("[Install]\nAlias=..\n", "")
	f.Fuzz(func(t *testing.T, text, dropin string) {
		const file = "/usr/lib/systemd/system/a@.service"
		section, err := parseInstall(ign3.Unit{Name: "a@.service", Dropins: []ign3.Dropin{{Name: "a.conf", Contents: &dropin}}}, file, text)
		if err != nil {
			return
		}
		links, _ := section.links() // there are none with an error
		for _, link := range links {
			g := NewWithT(t)
			g.Expect(link.path).To(MatchRegexp(`^` + path.Clean(systemdDir) + `/([^/]+\.(wants|requires|upholds)/)?[^/]+$`))
			g.Expect(link.target).To(Equal(file))
		}
	})
}

// A line that is commented out fits no unit, and one with no wildcard fits only its own unit or instances.
func FuzzPresetFits(f *testing.F) {
	f.Add("enable a@.service x y", "a@x.service")
	f.Add("disable [a-*", "b.service")
	f.Fuzz(func(t *testing.T, line, unit string) {
		g, fields := NewWithT(t), strings.Fields(line)
		g.Expect(presetFits(strings.Fields("#"+line), unit)).To(BeFalse())
		if presetFits(fields, unit) && !strings.ContainsAny(fields[1], `*?[\@`) {
			g.Expect(fields[1]).To(Equal(unit))
		}
	})
}
