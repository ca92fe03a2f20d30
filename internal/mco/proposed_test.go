package mco_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	. "github.com/onsi/gomega"
	mcfgv1 "github.com/openshift/api/machineconfiguration/v1"

	"mcremediation.io/operator/internal/cluster"
	"mcremediation.io/operator/internal/mco"
)

func readProposed(ignition string) *cluster.Config {
	config := &mcfgv1.MachineConfig{}
	config.Spec.Config.Raw = []byte(ignition)
	return mco.ReadProposedConfig(config, new(int64(1<<20)))
}

func TestEachOfManyLinksIsValidated(t *testing.T) {
	var links strings.Builder
	for i := range 200 {
		fmt.Fprintf(&links, `{"path":"/etc/%d","target":"/a"},`, i)
	}
	const section = `{"ignition":{"version":"3.2.0"},"storage":{"links":[%s{"path":%q,"target":"/a"}]}}`
	g := NewWithT(t)
	g.Expect(readProposed(fmt.Sprintf(section, &links, "/etc/last")).Problem).To(BeEmpty())
	g.Expect(readProposed(fmt.Sprintf(section, &links, "relative")).Problem).To(Equal("storage.links.200.path: path not absolute"))
}

func FuzzReadProposedConfig(f *testing.F) {
	f.Add(`{"ignition":{"version":"3.4.0"},"passwd":{"users":[{"name":"core","passwordHash":"x"}]},"kernelArguments":{"shouldExist":["a"]},` +
		`"storage":{"files":[{"path":"/etc/systemd/system/a.service","contents":{"source":"data:,a"}}],"links":[{"path":"/l","target":"/a"}],` +
		`"disks":[{"device":"/dev/a","partitions":[{"number":1}]}],"filesystems":[{"device":"/dev/a"}],"raid":[{"name":"a"}],"luks":[{"name":"a"}]},` +
		`"systemd":{"units":[{"name":"a.service","contents":"[Unit]","dropins":[{"name":"a.conf"}]}]}}`)
	f.Add(`{"ignition":{"version":"2.2.0"},"storage":{"files":[{"filesystem":"root","path":"/x","mode":644}],"raid":[{"name":"a"}]}}`)
	f.Fuzz(func(t *testing.T, ignition string) {
		g, c := NewWithT(t), readProposed(ignition)
		g.Expect(slices.IsSortedFunc(c.Entries, cluster.CompareEntries)).To(BeTrue())
		for _, entry := range c.Entries {
			found, _ := c.Entry(entry.Kind, entry.Key)
			g.Expect(found).To(Equal(entry))
		}
		g.Expect(c.Problem).NotTo(MatchRegexp(`[\x00-\x1f]`))
		g.Expect(mco.Changes(c, mco.Merge([]*cluster.Config{c, c}, mco.Release{}))).To(BeEmpty())
	})
}

func FuzzParseRelease(f *testing.F) {
	f.Add("4.10.0-0.okd-2022-07-09-073606")
	f.Add("v4.18+a")
	f.Fuzz(func(t *testing.T, version string) {
		r := mco.ParseRelease(version)
		r.OKD = false
		NewWithT(t).Expect(mco.ParseRelease(fmt.Sprintf("%d.%d.%d", r.Major, r.Minor, r.Patch))).To(Equal(r))
	})
}
