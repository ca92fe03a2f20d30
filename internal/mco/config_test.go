package mco_test

import (
	"fmt"
	"testing"

	. "github.com/onsi/gomega"
	mcfgv1 "github.com/openshift/api/machineconfiguration/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"mcremediation.io/operator/internal/cluster"
	"mcremediation.io/operator/internal/mco"
)

func read(name, ignition string) *cluster.Config {
	config := &mcfgv1.MachineConfig{ObjectMeta: metav1.ObjectMeta{Name: name}}
	config.Spec.Config.Raw = []byte(ignition)
	return mco.ReadConfig(config)
}

func spec3(members string) *cluster.Config {
	return read("50-test", `{"ignition":{"version":"3.2.0"},`+members+`}`)
}

func release(minor int) mco.Release { return mco.Release{Major: 4, Minor: minor} }

func TestEverySpecVersionGivesTheSameDigest(t *testing.T) {
	g := NewWithT(t)
	const members = `"storage":{"files":[{%s"path":"/etc/x","mode":384,"contents":{"source":"data:,hunter2"}}]},` +
		`"systemd":{"units":[{"name":"a.service","enabled":true,"dropins":[{"name":"b.conf","contents":"# hunter2"}]}]}`
	want := read("50-test", `{"ignition":{"version":"2.2.0"},`+fmt.Sprintf(members, `"filesystem":"root",`)+`}`)
	g.Expect(want.Problem).To(BeEmpty())
	g.Expect(want.Entries).To(HaveLen(3))
	g.Expect(fmt.Sprintf("%+v", want)).NotTo(ContainSubstring("hunter2"))
	for minor := range 7 {
		got := read("50-test", fmt.Sprintf(`{"ignition":{"version":"3.%d.0"},`, minor)+fmt.Sprintf(members, "")+`}`)
		g.Expect(got.Problem).To(BeEmpty())
		g.Expect(got.Entries).To(Equal(want.Entries))
	}
}

func TestProblems(t *testing.T) {
	g := NewWithT(t)
	for ignition, want := range map[string]string{
		`{}`:                               "ignition.version is missing",
		`"hunter2"`:                        "not an Ignition object",
		`{"ignition":{"version":"4.0.0"}}`: "does not support",
		`{"ignition":{"version":"3.4.0"}}`: "supports up to 3.2",
		`{"ignition":{"version":"3.2.0"},"storage":{"files":[{"path":"relative"}]}}`:                                 "path",
		`{"ignition":{"version":"3.2.0"},"storage":{"files":[{"path":"/x","mode":"hunter2"}]}}`:                      "wrong type",
		`{"ignition":{"version":"3.2.0"},"storage":{"files":[{"path":"/x","mode":644}]}}`:                            "decimal",
		`{"ignition":{"version":"3.2.0"},"storage":{"files":[{"path":"/x","contents":{"source":"data:hunter2%"}}]}}`: "not a valid URL",
		`{"ignition":{"version":"3.2.0"},"systemd":{"units":[{"name":"a.service","contents":"[Service\nhunter2"}]}}`: "contents",
	} {
		g.Expect(mco.Problem(read("50-test", ignition), release(10), "")).To(And(ContainSubstring(want), Not(ContainSubstring("hunter2"))), ignition)
	}
	g.Expect(mco.Problem(read("01-fips", ""), release(10), "")).To(BeEmpty())
}

func TestConflicts(t *testing.T) {
	const file = `"storage":{"files":[{"path":"/etc/systemd/system/a.service","contents":{"source":"data:,%23one"}},` +
		`{"path":"/etc/systemd/system/a.service.d/b.conf","contents":{"source":"data:,%23one"}}]},`
	for _, c := range []struct {
		unit  string
		minor int
		clash bool
	}{
		{`"contents":"#two"`, 10, true},
		{`"contents":"#one"`, 10, false},
		{`"contents":"#one"`, 14, true},
		{`"enabled":true`, 20, false},
		{`"mask":true`, 20, true},
		{`"mask":false`, 20, true},
		{`"dropins":[{"name":"b.conf"}]`, 20, true},
		{`"dropins":[{"name":"c.conf","contents":"#two"}]`, 20, false},
	} {
		paths := mco.Conflicts(spec3(file+`"systemd":{"units":[{"name":"a.service",`+c.unit+`}]}`), release(c.minor))
		NewWithT(t).Expect(len(paths) > 0).To(Equal(c.clash), "%+v", c)
	}
}

func TestUnsupported(t *testing.T) {
	const (
		none = `"storage":{}`
		core = `"passwd":{"users":[{"name":"core","sshAuthorizedKeys":["a"]}]}`
		link = `"storage":{"links":[{"path":"/etc/l","target":"/etc/t"}]}`
	)
	for _, c := range []struct {
		from, to string
		minor    int
		refused  bool
	}{
		{none, `"storage":{"files":[{"path":"/etc/x"}]}`, 20, false},
		{none, `"storage":{"files":[{"path":"/etc/x","append":[{"source":"data:,a"}]}]}`, 20, true},
		{none, `"storage":{"files":[{"path":"/run/machine-config-daemon-force"}]}`, 20, true},
		{none, `"storage":{"disks":[{"device":"/dev/sdb"}]}`, 20, true},
		{`"storage":{"directories":[{"path":"/etc/d"}]}`, none, 20, true},
		{none, link, 20, true},
		{link, none, 20, false},
		{core, `"passwd":{"users":[{"name":"core","sshAuthorizedKeys":["a","b"]}]}`, 10, false},
		{core, `"passwd":{"users":[{"name":"core","sshAuthorizedKeys":["a"]},{"name":"app"}]}`, 20, true},
		{core, `"passwd":{"users":[{"name":"core","sshAuthorizedKeys":["a"],"shell":"/bin/zsh"}]}`, 20, true},
		{core, `"passwd":{"users":[{"name":"core","sshAuthorizedKeys":["a"],"passwordHash":"x"}]}`, 12, true},
		{core, `"passwd":{"users":[{"name":"core","sshAuthorizedKeys":["a"],"passwordHash":"x"}]}`, 13, false},
		{core, `"storage":{"files":null},"passwd":{"users":null}`, 10, false}, // as Insights strips it
	} {
		NewWithT(t).Expect(len(mco.Unsupported(spec3(c.from), spec3(c.to), release(c.minor))) > 0).To(Equal(c.refused), "%+v", c)
	}
}

func TestMergeDropsFIPSOnlyOnReleasesWithTheBug(t *testing.T) {
	sources := []*cluster.Config{{Name: "99-fips", FIPS: true}, {Name: "50-rt", KernelType: mco.KernelRealtime}}
	for version, kept := range map[string]bool{"4.5.9": true, "4.6.1": false, "4.10.3": false, "4.10.60": true, "4.11.0": true, "5.0.0": true, "": true} {
		NewWithT(t).Expect(mco.Merge(sources, mco.ParseRelease(version)).FIPS).To(Equal(kept), version)
	}
}
