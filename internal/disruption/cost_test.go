package disruption_test

import (
	"fmt"
	"net/url"
	"strings"
	"testing"

	. "github.com/onsi/gomega"
	configv1 "github.com/openshift/api/config/v1"
	mcfgv1 "github.com/openshift/api/machineconfiguration/v1"
	operatorv1 "github.com/openshift/api/operator/v1"
	"sigs.k8s.io/yaml"

	"mcremediation.io/operator/internal/cluster"
	"mcremediation.io/operator/internal/disruption"
	"mcremediation.io/operator/internal/mco"
)

const (
	none, reload, restart, drain, reboot = disruption.None, disruption.Reload, disruption.Restart, disruption.Drain, disruption.Reboot

	sshKey = `"passwd":{"users":[{"name":"core","sshAuthorizedKeys":["ssh-ed25519 AAAA"]}]}`
	userCA = "/etc/pki/ca-trust/source/anchors/openshift-config-user-ca-bundle.crt"
)

func config(members ...string) *cluster.Config {
	object := &mcfgv1.MachineConfig{}
	object.Spec.Config.Raw = []byte(`{` + strings.Join(append(members, `"ignition":{"version":"3.2.0"}`), ",") + `}`)
	return mco.ReadConfig(object)
}

func files(entries ...string) string {
	return `"storage":{"files":[` + strings.Join(entries, ",") + `]}`
}

func file(path, text string) string {
	return fmt.Sprintf(`{"path":%q,"contents":{"source":"data:,%s"}}`, path, url.PathEscape(text))
}

func adding(path string) *cluster.Config { return config(files(file(path, "x"))) }

func rules(version string) disruption.Rules {
	return disruption.RulesOf(&cluster.Snapshot{Live: true, Version: version})
}

func TestCostOfAFileByRelease(t *testing.T) {
	for path, byRelease := range map[string]map[string]disruption.Level{
		"/etc/motd":                                 {"4.10": reboot, "4.20": reboot, "5.0": reboot},
		"/var/lib/kubelet/config.json":              {"4.6": reboot, "4.7": none, "5.0": none, "": reboot},
		"/etc/kubernetes/kubelet-ca.crt":            {"4.16": none, "4.17": reboot},
		"/etc/containers/policy.json":               {"4.9": reboot, "4.10": reload, "4.20": reload},
		userCA:                                      {"4.13": reboot, "4.14": restart, "4.20": restart},
		"/etc/nmstate/openshift/a.yml":              {"4.15": reboot, "4.16": none},
		"/etc/nmstate/openshift/sub/a.yml":          {"4.16": reboot, "4.17": none},
		"/etc/nmstate/openshift-other/a.yml":        {"4.20": reboot},
		"/etc/crio/policies/a.json":                 {"4.17": reboot, "4.18": reload},
		"/etc/kubernetes/credential-providers/a.ym": {"4.21": reboot, "4.22": restart, "5.0": restart},
	} {
		for version, want := range byRelease {
			NewWithT(t).Expect(rules(version).Cost(config(), adding(path), false).Level).To(Equal(want), "adding %s on %s", path, version)
			NewWithT(t).Expect(rules(version).Cost(adding(path), config(), false).Level).To(Equal(want), "removing %s on %s", path, version)
		}
	}
}

func TestCostSaysWhatMakesItSo(t *testing.T) {
	g := NewWithT(t)
	cost := rules("4.20").Cost(config(), config(sshKey, files(file("/etc/motd", "hunter2"), file(mco.PolicyFile, "{}"))), false)
	g.Expect(cost).To(Equal(disruption.Cost{
		Level: reboot, Drains: true, Because: []string{"The file /etc/motd is added, and the NodeDisruptionPolicy has no rule for it."},
	}))
	g.Expect(rules("4.20").Cost(config(), adding(userCA), false).Does("n")).To(Equal("restarts crio.service and update-ca-trust.service on n"))
	g.Expect(rules("4.20").Cost(config(), config(sshKey), false)).To(And(HaveField("Level", none), HaveField("Because", HaveLen(1))))
	g.Expect(rules("4.6").Cost(config(sshKey), config(sshKey), false)).To(Equal(disruption.Cost{Level: none}))

	var many []string
	for i := range 500 {
		many = append(many, file(fmt.Sprint("/etc/", i), "x"))
	}
	g.Expect(rules("4.20").Cost(config(), config(files(many...)), false).Because).To(And(HaveLen(11), ContainElement("There are 490 more such changes.")))
}

func TestWhatAlwaysReboots(t *testing.T) {
	from := &cluster.Config{KernelArguments: []string{"a", "password=hunter2"}}
	for why, change := range map[string]func(*cluster.Config){
		"OS image":           func(c *cluster.Config) { c.OSImageURL = "other" },
		"kernel type":        func(c *cluster.Config) { c.KernelType = mco.KernelRealtime },
		"extensions change.": func(c *cluster.Config) { c.Extensions = []string{"usbguard"} },
		"arguments change.":  func(c *cluster.Config) { c.KernelArguments = nil },
		"change their order": func(c *cluster.Config) { c.KernelArguments = []string{"password=hunter2", "a"} },
	} {
		to := *from
		change(&to)
		NewWithT(t).Expect(rules("4.20").Cost(from, &to, false)).To(And(HaveField("Level", reboot),
			HaveField("Because", ConsistOf(And(ContainSubstring(why), Not(ContainSubstring("hunter2")))))))
	}
	NewWithT(t).Expect(rules("4.19").Cost(config(), config(sshKey), true).Level).To(Equal(reboot))
	NewWithT(t).Expect(rules("4.20").Cost(config(), config(sshKey), true).Level).To(Equal(none))
}

func TestAnyFieldOfAFileCounts(t *testing.T) {
	const unit = `{"path":"/etc/systemd/system/a.service",`
	plain := config(files(unit + `"contents":{"source":"data:,x"}}`))
	for respelt, byRelease := range map[string]map[string]disruption.Level{
		`"mode":420,"contents":{"source":"data:,x"}}`:       {"4.20": reboot},
		`"contents":{"source":"data:;base64,eA=="}}`:        {"4.20": reboot},
		`"overwrite":true,"contents":{"source":"data:,x"}}`: {"4.11": reboot, "4.12": none},
		`"contents":{"source":"data:,x","compression":""}}`: {"4.19": reboot, "4.20": none},
	} {
		for version, want := range byRelease {
			NewWithT(t).Expect(rules(version).Cost(plain, config(files(unit+respelt)), false).Level).To(Equal(want), "%s on %s", respelt, version)
		}
	}
}

const ownPolicy = `
    files:
    - {path: /etc/app, actions: [{type: Restart, restart: {serviceName: app.service}}]}
    - {path: /etc/app/quiet/, actions: [{type: None}]}
    - {path: /etc/app/loud, actions: [{type: Drain}, {type: Reload, reload: {serviceName: app.service}}]}
    - {path: /etc/containers/policy.json, actions: [{type: Reboot}]}
    units: [{name: app.service, actions: [{type: DaemonReload}]}]
    sshkey: {actions: [{type: Restart, restart: {serviceName: sshd.service}}]}
`

func withSettings(t *testing.T, version, object string) *cluster.Snapshot {
	var settings operatorv1.MachineConfiguration
	NewWithT(t).Expect(yaml.UnmarshalStrict([]byte(object), &settings)).To(Succeed())
	return &cluster.Snapshot{Version: version, Settings: mco.ReadSettings(&settings)}
}

func TestTheClustersPolicyDecides(t *testing.T) {
	g := NewWithT(t)
	s := withSettings(t, "4.18", "metadata: {name: cluster}\nspec:\n  nodeDisruptionPolicy:"+ownPolicy)
	level := func(to *cluster.Config) disruption.Level {
		return disruption.RulesOf(s).Cost(config(), to, false).Level
	}
	for path, want := range map[string]disruption.Level{
		"/etc/app/a/b": restart, "/etc/app/quiet/a": none, "/etc/app/loud": drain, "/etc/apple": reboot, mco.PolicyFile: reboot, "/etc/crio/policies/a": reload,
	} {
		g.Expect(level(adding(path))).To(Equal(want), path)
	}
	g.Expect(level(config(sshKey))).To(Equal(restart))
	g.Expect(level(config(`"systemd":{"units":[{"name":"app.service","dropins":[{"name":"a.conf","contents":"#"}]}]}`))).To(Equal(reload))
	g.Expect(level(adding("/etc/systemd/system/app.service"))).To(Equal(reboot), "a file does not count as the unit")

	s.Topology = configv1.SingleReplicaTopologyMode
	g.Expect(level(adding("/etc/app/loud"))).To(Equal(reload))
	g.Expect(disruption.RulesOf(s).Cost(config(), adding("/etc/motd"), false)).To(And(HaveField("Level", reboot), HaveField("Drains", false)))
	s.Version = "4.16"
	g.Expect(level(adding("/etc/app/a"))).To(Equal(reboot))
}

func TestOnlyACurrentStatusIsTrusted(t *testing.T) {
	for observed, want := range map[int]disruption.Level{2: restart, 1: reboot} {
		s := withSettings(t, "4.18", fmt.Sprintf("metadata: {name: cluster, generation: 2}\nstatus:\n observedGeneration: %d\n nodeDisruptionPolicyStatus:\n  clusterPolicies:", observed)+ownPolicy)
		NewWithT(t).Expect(disruption.RulesOf(s).Cost(config(), adding("/etc/app/a"), false)).To(And(HaveField("Level", want), HaveField("AssumesDefaults", false)))
	}
	NewWithT(t).Expect(disruption.RulesOf(&cluster.Snapshot{Version: "4.18"}).Cost(config(), config(sshKey), false).AssumesDefaults).To(BeTrue())
}

func TestRegistriesDrainUnlessMirrorsByDigestAreAdded(t *testing.T) {
	const (
		search   = "unqualified-search-registries = ['a.example', 'b.example']\n"
		registry = "[[registry]]\nlocation = 'c.example'\n"
		second   = "[[registry]]\nlocation = 'd.example'\n"
		mirror   = "[[registry.mirror]]\nlocation = 'm.example'\n"
		another  = "[[registry.mirror]]\nlocation = 'n.example'\n"
		byDigest = "pull-from-mirror = 'digest-only'\n"
		base     = search + registry + mirror
	)
	conf := func(text string) *cluster.Config { return config(files(file(mco.RegistriesFile, text))) }
	for text, byRelease := range map[string]map[string]disruption.Level{
		base + "# a comment\n":                                     {"4.7": drain, "4.8": reload, "4.20": reload},
		strings.Replace(base, "']", "', 'z.example']", 1):          {"4.20": reload},
		strings.Replace(base, "['", "['z.example', '", 1):          {"4.20": drain},
		base + another + byDigest:                                  {"4.20": reload},
		base + another:                                             {"4.20": drain},
		base + byDigest:                                            {"4.20": reload},
		base + "pull-from-mirror = 'tag-only'\n":                   {"4.20": drain},
		search + registry:                                          {"4.20": drain},
		search:                                                     {"4.20": drain},
		search + registry + "blocked = true\n" + mirror:            {"4.20": drain},
		base + second + mirror + byDigest:                          {"4.12": drain, "4.13": reload},
		base + second + "mirror-by-digest-only = true\n" + another: {"4.12": reload, "4.13": drain},
	} {
		for version, want := range byRelease {
			NewWithT(t).Expect(rules(version).Cost(conf(base), conf(text), false).Level).To(Equal(want), "%s on %s", text, version)
		}
	}
}
