package change_test

import (
	"strings"
	"testing"

	. "github.com/onsi/gomega"
	corev1 "k8s.io/api/core/v1"

	"mcremediation.io/operator/api/v1alpha1"
	"mcremediation.io/operator/internal/change"
	"mcremediation.io/operator/internal/cluster"
	"mcremediation.io/operator/internal/mco"
)

const (
	invalid     = v1alpha1.CauseInvalidConfig
	unsupported = v1alpha1.CauseUnsupportedChange
	applyFailed = v1alpha1.CauseApplyFailed

	touch = "[Service]\nExecStart=/usr/bin/touch /run/machine-config-daemon-force\n"
)

func TestWhatBreaksAHost(t *testing.T) {
	for members, want := range map[string]struct {
		cause   v1alpha1.Cause
		certain bool
		says    string
	}{
		file("/usr/bin/tool", "x"):                                            {applyFailed, certain, "/usr/bin/tool is under /usr"},
		file("/lib/systemd/system/a.service", "x"):                            {applyFailed, certain, "read-only"},
		file("/usr/locale/a", "x"):                                            {applyFailed, certain, "read-only"},
		file("/proc/sys/vm/swappiness", "1"):                                  {applyFailed, certain, "no file can be made"},
		file("/etc/systemd/system/kubelet.service.d/20-logging.conf/a", "x"):  {applyFailed, certain, "20-logging.conf is a file in 00-worker"},
		file(mco.RegistriesFile+".d/a.conf", oldFormat):                       {invalid, certain, "a drop-in may not"},
		file(mco.RegistriesFile, oldFormat+"[[registry]]\nlocation = 'a'"):    {invalid, certain, "mixes"},
		file(mco.PolicyFile, `{"default": [{"type": "hunter2"}]}`):            {invalid, certain, "unknown type"},
		file("/etc/crio/crio.conf.d/99-x", "a = {\nb = 1,\n}"):                {invalid, certain, "not valid TOML"},
		unit("[Service]\nExecStart=/bin/sh -c 'touch "+mco.ForceFile+"'", ""): {unsupported, uncertain, "makes the forcefile"},
		file("/data/a", "x"):                                                  {applyFailed, uncertain, "root directory"},
		"systemd: {units: [{name: crio.service, mask: true}]}":                {invalid, certain, "crio.service is masked"},
		"systemd: {units: [{name: kubelet.service, enabled: false}]}":         {invalid, certain, "kubelet.service is disabled"},
		file("/etc/systemd/system/crio.service", ""):                          {invalid, certain, "masks it"},
		file("/etc/crio/crio.conf.d/99-x", "[crio]\nhunter2"):                 {invalid, certain, "not valid TOML at line 2"},
		file("/etc/containers/storage.conf", "a = hunter2"):                   {invalid, certain, "not valid TOML"},
		file(mco.RegistriesFile, "[registry]\nlocation = 'hunter2'"):          {invalid, certain, "wrong type"},
		file(mco.RegistriesFile+".d/a.conf", "[[registry]"):                   {invalid, certain, "not valid TOML"},
		file(mco.PolicyFile, "{\n\"default\": hunter2}"):                      {invalid, certain, "not valid JSON at line 2"},
		file(mco.PolicyFile, ""):                                              {invalid, certain, "not valid JSON"},
		file(mco.PolicyFile, "{}"):                                            {invalid, certain, "no default"},
		file(mco.ForceFile, ""):                                               {unsupported, certain, "forcefile"},
		file("/var"+mco.ForceFile, ""):                                        {unsupported, certain, "forcefile"},
		file("/etc/tmpfiles.d/a.conf", "# a\nf+ "+mco.ForceFile+" 0644\n"):    {unsupported, certain, "makes the forcefile"},
		file("/etc/tmpfiles.d/a.conf", "f %t/machine-config-daemon-force"):    {unsupported, certain, "makes the forcefile"},
		unit(touch, "enabled: true"):                                          {unsupported, uncertain, "a.service makes the forcefile"},
		file("/opt/a", "date >"+mco.ForceFile) + "," + unit(runA, ""):         {unsupported, uncertain, "/opt/a makes the forcefile"},
	} {
		w := newWorld(t, "4.18")
		w.Expect(w.apply(worker(ignition(members)))).To(And(find(want.cause, want.certain, want.says), HaveField("Rollouts", BeEmpty()),
			HaveField("Findings", ConsistOf(HaveField("Culprits", ConsistOf("99-new"))))), members)
	}
}

const oldFormat = "[registries.insecure]\nregistries = ['a']\n"

const runA = "[Service]\nExecStart=-/bin/sh /opt/a\n"

func TestWhatOnlyLooksAsIfItBrokeAHost(t *testing.T) {
	for _, members := range []string{
		file("/usr/local/bin/tool", "x"), file("/opt/a", "x"), file("/var/usrlocal/a", "x"), file("/root/.profile", "x"),
		"systemd: {units: [{name: rpcbind.service, mask: true}, {name: kubelet.service, mask: false}, {name: crio.service, enabled: false}]}",
		file("/etc/crio/crio.conf.d/99-x", "[crio.runtime]\npids_limit = 2048\n[crio.runtime.workloads.a]\nresources = { cpushares = 0 }\n"),
		file("/etc/crio/crio.conf.d/99-x", ""), file(mco.RegistriesFile+".d/README", "not TOML"),
		file(mco.PolicyFile, `{"default": [{"type": "reject"}]}`),
		file("/etc/tmpfiles.d/a.conf", "r "+mco.ForceFile+"\n# f "+mco.ForceFile+"\nf "+mco.ForceFile+"d"),
		file(mco.RegistriesFile, oldFormat), file(mco.RegistriesFile, strings.Repeat("[[registry]]\nlocation = 'a.example'\nmirror = [{location = 'b.example'}]\n", 500)),
		file("/opt/a", `echo "to force it, run: touch `+mco.ForceFile+`"`) + "," + unit(runA, ""),
		file("/opt/a", "touch "+mco.ForceFile), unit(touch, "enabled: false"),
		unit("[Unit]\nConditionPathExists="+mco.ForceFile+"\n[Service]\nExecStart=/bin/sh -c 'touch /run/a; rm "+mco.ForceFile+"'\n", ""),
	} {
		w := newWorld(t, "4.18")
		w.Expect(w.apply(worker(ignition(members)))).To(pass(), members)
	}
}

func TestUsrIsWritableOnPackageRHEL(t *testing.T) {
	w := newWorld(t, "4.16")
	for _, n := range w.Nodes {
		n.Labels["node.openshift.io/os_id"] = "rhel"
	}
	w.Expect(w.apply(worker(ignition(file("/usr/bin/a", "a"))))).To(pass())
	w.Nodes["worker-1"].Labels["node.openshift.io/os_id"] = "rhcos"
	w.Expect(w.apply(worker(ignition(file("/usr/bin/a", "a"))))).To(find(applyFailed, certain, "/usr"))
}

func TestAnOlderReleaseGoesByWhatTheNodesRun(t *testing.T) {
	for version, cure := range map[string]bool{"4.14": true, "4.16": false} {
		w := newWorld(t, version)
		w.Configs["99-new"] = worker(disk)
		w.render("worker")
		w.Pools["worker"].Completed = w.Pools["worker"].Target
		w.Expect(len(w.remove(change.KindConfig, "99-new").Findings) == 0).To(Equal(cure), version)
	}
}

func TestAPolicyThatTheServerWouldRefuseIsNotJudged(t *testing.T) {
	w := newWorld(t, "4.18")
	for _, action := range []cluster.PolicyAction{{Type: "none"}, {Type: "Restart"}} {
		w.Expect(w.check(change.Proposal{Settings: &cluster.Settings{Policy: cluster.Policy{SSHKey: []cluster.PolicyAction{action}}}})).To(doubt("NodeDisruptionPolicy"))
	}
}

func TestOnlyTheWinningContentsCount(t *testing.T) {
	const dropin = "/etc/crio/crio.conf.d/99-x"
	broken, sound := config("50-broken", "worker", ignition(file(dropin, "["))), config("60-sound", "worker", ignition(file(dropin, "[crio]")))
	w := newWorld(t, "4.18", sound)
	w.Expect(w.apply(broken)).To(changeNothing())
	w = newWorld(t, "4.18", sound, broken)
	w.Expect(w.remove(change.KindConfig, sound.Name)).To(find(invalid, certain, "not valid TOML"))
}

func TestAFileThatCannotBeReadIsNotPassed(t *testing.T) {
	w := newWorld(t, "4.18")
	for _, text := range []string{strings.Repeat("a.", 50_000) + "a = 1", strings.Repeat("a = {\n", 50_000), strings.Repeat("#", 1<<20+1)} {
		w.Expect(w.apply(worker(ignition(file("/etc/crio/crio.conf.d/99-x", text))))).To(doubt("too large or too deeply nested"))
	}
}

func TestCompressionIsMergedApartFromContents(t *testing.T) {
	chrony := func(name, fields string) *cluster.Config {
		return config(name, "worker", ignition("storage: {files: [{path: /etc/chrony.conf, "+fields+"}]}"))
	}
	zipped := chrony("50-zipped", `contents: {compression: gzip, source: "data:;base64,H4sIAAAAAAAAA8tIzcnJBwCGphA2BQAAAA=="}`)
	plain, modeOnly := chrony("99-plain", `contents: {source: "data:,a"}`), chrony("99-mode", "mode: 384")
	w := newWorld(t, "4.19", zipped)
	w.Expect(w.apply(plain)).To(find(applyFailed, certain, "plain in 99-plain and gzipped in 50-zipped"))
	w.Expect(w.apply(chrony("99-plain", `contents: {source: "data:,a", compression: ""}`))).To(pass())
	w.Expect(w.apply(chrony("10-early", `contents: {source: "data:,a"}`))).To(changeNothing())
	w.Expect(w.apply(modeOnly)).To(pass())
	w = newWorld(t, "4.20", zipped)
	w.Expect(w.apply(plain)).To(pass())
	w.Expect(w.apply(modeOnly)).To(find(invalid, certain, "would get the gzip itself"))
}

func TestWhatEachReleaseShips(t *testing.T) {
	for spec, shipped := range map[string]map[string]bool{
		"extensions: [sysstat]":                {"4.17.3": false, "4.18.0": true, "5.0.0": true},
		"extensions: [wasm]":                   {"4.13.0": false, "4.21.0": true, "4.22.0": false, "5.0.0": false},
		"extensions: [htop]":                   {"4.15.0": false, "4.15.0-0.okd-2024-03-10": true, "4.18.0-okd-scos.1": false, "5.0.0": false},
		"config: {ignition: {version: 3.4.0}}": {"4.12.0": false, "4.13.0": true},
		"config: {ignition: {version: 3.5.0}}": {"4.18.0": false, "4.19.0": true, "5.0.0": true},
		"config: {ignition: {version: 3.6.0}}": {"4.22.0": false, "5.0.0": false},
	} {
		for version, has := range shipped {
			if w := newWorld(t, version); has {
				w.Expect(w.apply(worker(spec))).To(pass(), "%s on %s", spec, version)
			} else {
				w.Expect(w.apply(worker(spec))).To(find(invalid, certain, ""), "%s on %s", spec, version)
			}
		}
	}
	w := newWorld(t, "5.1.0")
	w.Expect(w.apply(worker("extensions: [htop]"))).To(doubt("knows the releases up to 5.0"))
	w = newWorld(t, "")
	w.Expect(w.apply(worker("extensions: [htop]"))).To(doubt("release is not known"))
}

func TestKernels(t *testing.T) {
	w := newWorld(t, "4.18", config("50-devel", "master", "extensions: [kernel-devel]"))
	w.Expect(w.apply(config("99-rt", "master", "kernelType: realtime"))).To(find(invalid, certain, "kernel-devel needs the default kernel"))
	w.Expect(w.apply(worker("kernelType: realtime"))).To(pass())
	for _, n := range w.Nodes {
		n.Labels[corev1.LabelArchStable] = "arm64"
	}
	pages := worker("kernelType: 64k-pages")
	w.Expect(w.apply(pages)).To(pass())
	w.Nodes["worker-2"].Labels[corev1.LabelArchStable] = "s390x"
	w.Expect(w.apply(pages)).To(find(invalid, certain, "would fail on worker-2."))
	w.Expect(w.apply(worker("kernelType: realtime"))).To(find(invalid, certain, "would fail on worker-2."))
	delete(w.Nodes["worker-2"].Labels, corev1.LabelArchStable)
	w.Expect(w.apply(pages)).To(doubt("all arm64"))
}

func TestOverridesLetOnlyTheirOwnSectionThrough(t *testing.T) {
	disk := worker(disk)
	w := newWorld(t, "5.0.0")
	w.Expect(w.apply(disk)).To(find(unsupported, certain, "/dev/sdb"))
	w.NoteGap(cluster.PartSettings, cluster.GapForbidden)
	w.Expect(w.apply(disk)).To(find(unsupported, uncertain, "/dev/sdb"))
	w.Settings = &cluster.Settings{Waived: []cluster.EntryKind{cluster.KindRaid}}
	w.Expect(w.apply(disk)).To(find(unsupported, certain, "/dev/sdb"))
	waived := &cluster.Settings{Waived: []cluster.EntryKind{cluster.KindDisk}}
	w.Expect(w.check(change.Proposal{Configs: []*cluster.Config{disk}, Settings: waived})).To(changeNothing())
	w.Settings, w.Version = waived, "4.19.0"
	w.Expect(w.apply(disk)).To(find(unsupported, certain, "/dev/sdb"))
}

func TestAFaultThatWasThereBeforeIsNotCertain(t *testing.T) {
	clash := func(text string) string { return ignition(file(mco.UnitDirectory+"kubelet.service", text)) }
	for cause, specs := range map[v1alpha1.Cause][2]string{
		v1alpha1.CausePathConflict: {clash("a"), clash("b")},
		v1alpha1.CauseFIPSAdded:    {"fips: true", "fips: true, kernelArguments: [a]"},
		unsupported:                {ignition("storage: {directories: [{path: /etc/a}]}"), ignition("storage: {directories: [{path: /etc/a, mode: 448}]}")},
		invalid:                    {"kernelType: fast", "kernelType: faster"},
		applyFailed:                {ignition(file("/usr/a", "a")), ignition(file("/usr/a", "b"))},
	} {
		w := newWorld(t, "4.18")
		w.Expect(w.apply(worker(specs[0]))).To(find(cause, certain, ""), specs[0])
		w.Configs["99-new"] = worker(specs[0])
		w.Expect(w.apply(worker(specs[1]))).To(find(cause, uncertain, ""), specs[1])
		w.Expect(w.apply(config("50-other", "worker", motd))).To(pass(), specs[0])
		w.Expect(w.apply(worker(motd))).To(pass(), specs[0])
		w.Expect(w.remove(change.KindConfig, "99-new")).To(changeNothing(), specs[0])
	}
}

func TestEachFaultOfAConfigIsNamedOnce(t *testing.T) {
	w := newWorld(t, "4.18")
	w.addPool(pool("infra", "worker", "infra").Pool)
	w.render("infra")
	w.rollOut("infra")
	both := worker(ignition(file("/usr/a", "a"), "systemd: {units: [{name: crio.service, mask: true}]}"))
	w.Expect(w.apply(both, config("98-bad", "worker", "kernelType: fast"))).To(And(HaveField("Findings", And(HaveLen(3),
		HaveEach(And(HaveField("Pool", "worker"), HaveField("AlsoIn", ConsistOf(change.Hit{Pool: "infra", Certain: true})))))), HaveField("Rollouts", BeEmpty())))
}

func TestACopiedAnnotationIsNamed(t *testing.T) {
	copied := worker(motd)
	copied.Generated = true
	w := newWorld(t, "4.18")
	w.Expect(w.apply(copied)).To(find(v1alpha1.CauseRenderBlocked, uncertain, mco.GeneratedByAnnotation))
}

func TestAPoolThatADumpLacksIsNotTakenForAbsent(t *testing.T) {
	w := newWorld(t, "4.18")
	w.Live = false
	delete(w.Pools, "master")
	w.Expect(w.apply(config("99-new", "master", motd))).To(doubt("no pool at hand"))
	w.Expect(w.apply(config("99-new", "wroker", motd))).To(find(invalid, uncertain, "No pool selects"))
}

func TestRuncMayBeRefusedFromFiveOn(t *testing.T) {
	runc := worker(ignition(file("/etc/crio/crio.conf.d/99-x", "[crio.runtime]\ndefault_runtime = 'runc'")))
	w := newWorld(t, "4.22")
	w.Expect(w.apply(runc)).To(pass())
	w = newWorld(t, "5.0")
	w.Expect(w.apply(runc)).To(doubt("RHEL 10"))
}
