package action_test

import (
	"bytes"
	"compress/gzip"
	"encoding/base64"
	"encoding/json"
	"fmt"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"

	. "github.com/onsi/gomega"
	mcfgv1 "github.com/openshift/api/machineconfiguration/v1"

	"mcremediation.io/operator/api/v1alpha1"
	"mcremediation.io/operator/internal/action"
	"mcremediation.io/operator/internal/cluster"
	"mcremediation.io/operator/internal/mco"
)

const (
	plainMode = "-rw-r--r-- "
	oddPath   = `/etc/a b/it's "$(touch x)" $$ $HOME;*.conf`
)

var (
	restore = v1alpha1.Step{Action: v1alpha1.ActionRestoreFiles, Node: "n", Config: good}
	undo    = v1alpha1.Step{Action: v1alpha1.ActionRestoreFiles, Node: "n", Config: good, AbandonedConfig: bad}
	park    = v1alpha1.Step{Action: v1alpha1.ActionRetargetNode, Node: "n", Config: mco.ParkedName(bad), AbandonedConfig: bad}
	moveOn  = v1alpha1.Step{Action: v1alpha1.ActionRetargetNode, Node: "n", Config: "rendered-worker-next"}
)

func file(path, contents string) string {
	return fmt.Sprintf(`{"path":%q,"contents":{"source":"data:,%s"}}`, path, url.PathEscape(contents))
}

func files(entries ...string) string {
	return `"storage":{"files":[` + strings.Join(entries, ",") + `]}`
}

func gzipped(g *WithT, contents string) []byte {
	var packed bytes.Buffer
	writer := gzip.NewWriter(&packed)
	g.Expect(writer.Write([]byte(contents))).To(Equal(len(contents)))
	g.Expect(writer.Close()).To(Succeed())
	return packed.Bytes()
}

func TestDriftIsRestoredByHand(t *testing.T) {
	const secret = "S3CRET, 100% + \\n\\c caf\u00e9 \x00\xff' $(id)\n\n"
	packed := gzipped(NewWithT(t), secret)
	compressed := `"contents":{"compression":"gzip","source":"data:;base64,` + base64.StdEncoding.EncodeToString(packed) + `"}}`
	h := newHost(t, files(
		file("/etc/plain", secret), file(oddPath, "odd"), file("/etc/sound", "sound"), file("/etc/linked", "own"),
		file(mco.RotatedFiles[0], "stale"), file(mco.ForceFile, ""),
		`{"path":"/etc/none","mode":384}`, `{"path":"/etc/comma","contents":{"source":"data:text/plain,a,b"}}`,
		`{"path":"/etc/packed","mode":493,`+compressed, `{"path":"/etc/never-unpacked",`+compressed,
	)+`,"systemd":{"units":[
		{"name":"a.service","enabled":true,"contents":"[Unit]\n# café 'S3CRET'\n","dropins":[{"name":"1.conf","contents":"[Unit]\n"},{"name":"2.conf"},{"name":"3.conf"}]},
		{"name":"b.service","enabled":false,"contents":"[Unit]\n"},{"name":"c.service","mask":true,"contents":"[Unit]\n"},{"name":"d.service","enabled":true}]}`)
	h.write("/etc/plain", "edited", 0o644)
	h.write("/etc/sound", "sound", 0o644)
	h.write("/etc/none", "", 0o644)
	h.write("/etc/never-unpacked", string(packed), 0o644)
	h.link("/etc/linked", "sound")
	h.write(mco.RotatedFiles[0], "fresh", 0o644)
	h.write(units+"a.service.d/2.conf", "added", 0o644)
	h.link(wants+"b.service", "../b.service")

	output := h.mustPaste(restore)
	h.Expect(output).To(And(ContainSubstring("Changing /etc/plain\n"), Not(ContainSubstring("S3CRET")), Not(ContainSubstring("/etc/sound"))))
	for path, want := range map[string]string{
		"/etc/plain": plainMode + secret, oddPath: plainMode + "odd", "/etc/none": "-rw------- ", "/etc/comma": plainMode + "a,b",
		"/etc/packed": "-rwxr-xr-x " + secret, "/etc/never-unpacked": plainMode + string(packed),
		"/etc/linked": plainMode + "own", "/etc/sound": plainMode + "sound",
		mco.RotatedFiles[0]: plainMode + "fresh", mco.ForceFile: "absent", "/x": "absent", "/../x": "absent",
		units + "a.service": plainMode + "[Unit]\n# café 'S3CRET'\n", units + "a.service.d/1.conf": plainMode + "[Unit]\n",
		units + "a.service.d/2.conf": plainMode, units + "a.service.d/3.conf": "absent", units + "c.service": "link",
		wants + "a.service": "link", wants + "b.service": "absent", wants + "d.service": "absent",
	} {
		h.Expect(h.at(path)).To(Equal(want), path)
	}
	backup := strings.TrimSuffix(output[strings.LastIndex(output, " ")+1:], "\nSucceeded.\n")
	h.Expect(h.at(backup + "/etc/plain")).To(Equal(plainMode + "edited"))
	h.Expect(os.Stat(h.path(backup))).To(HaveField("Mode()", os.ModeDir|0o700))
	h.Expect(filepath.Glob(h.path(backup+"/*"))).To(HaveLen(1), "no decoded file is left")
	h.Expect(h.mustPaste(restore)).NotTo(ContainSubstring("Changing"))
}

func TestOwnerIsRestoredByHand(t *testing.T) {
	user, group := os.Getuid(), os.Getgid()
	if user == 0 {
		user, group = 1234, 4321
	}
	h := newHost(t, files(fmt.Sprintf(`{"path":"/etc/owned","user":{"id":%d},"group":{"id":%d}}`, user, group)))
	h.mustPaste(restore)
	info, err := os.Stat(h.path("/etc/owned"))
	h.Expect(err).NotTo(HaveOccurred())
	h.Expect(info.Sys().(*syscall.Stat_t)).To(And(HaveField("Uid", BeEquivalentTo(user)), HaveField("Gid", BeEquivalentTo(group))))
}

func TestRestoreByHandLeavesAFileThatItCannotDecode(t *testing.T) {
	for _, contents := range []string{`{"source":"https://files.example/a"}`, `{"source":"data:;base64,!"}`, `{"compression":"gzip","source":"data:,a"}`} {
		h := newHost(t, files(`{"path":"/etc/a","contents":`+contents+`}`))
		h.write("/etc/a", "mine", 0o644)
		_, err := h.paste(restore)
		h.Expect(err).To(HaveOccurred(), contents)
		h.Expect(h.read("/etc/a")).To(Equal("mine"))
	}
}

func TestStoppedUpdateIsUndoneByHand(t *testing.T) {
	const daemon, kubelet = "/etc/machine-config-daemon/", `{"name":"kubelet.service","enabled":true,"contents":"[Unit]\n"`
	h := newHost(t, files(file("/etc/shared", "good"))+`,"systemd":{"units":[`+kubelet+`}]}`)
	h.addConfig(bad, files(file("/etc/shared", "bad"), file(oddPath, "bad"), file("/etc/shipped", "bad"), file("/etc/unreached", "bad"), file("/etc/unreplaced", "bad"))+
		`,"systemd":{"units":[`+kubelet+`,"dropins":[{"name":"new.conf","contents":"[Unit]\n"},{"name":"older.conf","contents":"[Unit]\n"}]},
		{"name":"new.service","enabled":true,"contents":"[Unit]\n"},{"name":"chronyd.service","mask":true}]}`)
	for path, contents := range map[string]string{
		"/etc/unreplaced": "mine", "/etc/unreached": "mine", units + "kubelet.service.d/older.conf": "mine",
		daemon + "noorig" + oddPath + ".mcdnoorig": "", daemon + "noorig/etc/unreplaced.mcdnoorig": "", daemon + "orig/etc/shipped.mcdorig": "original",
		"/etc/shared": "bad", oddPath: "bad", "/etc/shipped": "bad", units + "kubelet.service.d/new.conf": "[Unit]\n", units + "new.service": "[Unit]\n",
	} {
		h.write(path, contents, 0o644)
	}
	h.backdate(daemon+"noorig"+oddPath+".mcdnoorig", time.Minute)
	h.backdate("/etc/unreplaced", 2*time.Hour)
	h.backdate(units+"kubelet.service.d/older.conf", 2*time.Hour)
	h.link(wants+"new.service", units+"new.service")
	h.link(units+"chronyd.service", "/dev/null")

	h.mustPaste(park, undo, moveOn)
	for path, want := range map[string]string{
		"/etc/shared": plainMode + "good", oddPath: "absent", "/etc/shipped": plainMode + "original",
		"/etc/unreached": plainMode + "mine", "/etc/unreplaced": plainMode + "mine", units + "kubelet.service.d/older.conf": plainMode + "mine",
		units + "kubelet.service.d/new.conf": "absent", units + "new.service": "absent", wants + "new.service": "absent",
		units + "chronyd.service": "absent", wants + "kubelet.service": "link", daemon + "noorig" + oddPath + ".mcdnoorig": "absent",
	} {
		h.Expect(h.at(path)).To(Equal(want), path)
	}
	h.Expect(strings.Split(h.read("/../oc.log"), "\n")).To(HaveExactElements(
		ContainSubstring("desiredConfig="+park.Config), HaveSuffix("next report]"), HaveSuffix("next report]"),
		HaveSuffix(v1alpha1.AbandonedConfigsAnnotation+"-"), HaveSuffix("desiredConfig="+moveOn.Config), BeEmpty()))
}

func TestANodeMovesOnOnlyAfterItsRestore(t *testing.T) {
	for onDisk, movesOn := range map[string]bool{"rendered-worker-other": false, bad: true} {
		h := newHost(t, files(file("/etc/a", "good")))
		h.addConfig(bad, files())
		h.write(mco.CurrentConfigFile, h.addConfig(onDisk, files(file("/etc/a", "other"))), 0o644)
		output, err := h.paste(park, undo, moveOn)
		h.Expect(output).To(ContainSubstring(onDisk))
		h.Expect(h.at("/etc/a")).To(Equal("absent"))
		log := h.read("/../oc.log")
		h.Expect([]bool{err == nil, strings.Contains(log, moveOn.Config), strings.Contains(log, v1alpha1.AbandonedConfigsAnnotation+"-")}).To(HaveEach(movesOn), onDisk)
	}
}

func TestANodeThatHasRecoveredIsNotForced(t *testing.T) {
	for state, forced := range map[string]bool{"Done": false, "Degraded": true} {
		h := newHost(t, files())
		h.write("/../bin/oc", "#!/bin/sh\nif [ $1 = get ]; then echo "+state+"; else echo $*; fi\n", 0o700)
		output := h.mustPaste(v1alpha1.Step{Action: v1alpha1.ActionForceReapply, Node: "n"})
		h.Expect(strings.Contains(output, "touch "+mco.ForceFile)).To(Equal(forced), state)
	}
}

func TestRenderedConfigIsRecreatedByHand(t *testing.T) {
	h := newHost(t, files(file("/etc/a", "S3CRET")))
	h.Expect(h.mustPaste(v1alpha1.Step{Action: v1alpha1.ActionRestoreRenderedConfig, Node: "n", Config: good})).To(BeEmpty())
	var created mcfgv1.MachineConfig
	h.Expect(json.Unmarshal([]byte(h.read("/../created")), &created)).To(Succeed())
	h.Expect(created.ObjectMeta).To(And(HaveField("Name", good), HaveField("ResourceVersion", ""), HaveField("Labels", BeEmpty()),
		HaveField("Annotations", Equal(map[string]string{v1alpha1.CreatedForPoolAnnotation: "worker"}))))
	h.Expect(mco.ReadConfig(&created).Entries).To(Equal(h.Configs[good].Entries))

	_, err := h.paste(v1alpha1.Step{Action: v1alpha1.ActionRestoreRenderedConfig, Node: "n", Config: bad})
	h.Expect(err).To(HaveOccurred())
	h.Expect(h.read("/../created")).To(BeEmpty())
}

func TestOnlyAManagedPathOfAReasonIsNamed(t *testing.T) {
	h := newHost(t, files(file("/etc/chrony.conf", "a")))
	for path, named := range map[string]bool{"/etc/chrony.conf": true, "/etc/other.conf": false} {
		h.Nodes["n"].Reason = fmt.Sprintf("content mismatch for file %q", path)
		h.Expect(strings.Contains(action.Commands(h.Snapshot, []v1alpha1.Step{restore})[0], path)).To(Equal(named), path)
	}
}

func TestNamesStayTextInEveryCommand(t *testing.T) {
	const name = `a'; touch x; '"$(touch x)"` + "`touch x`"
	for _, definition := range action.All() {
		h := newHost(t, files())
		step := v1alpha1.Step{Action: definition.Name, Node: name, Config: name, AbandonedConfig: name + "2", Labels: map[string]string{name: name}, Pools: []string{name}}
		h.write("/../bin/oc", "#!/bin/sh\necho Done:reason; echo Succeeded.\n", 0o700)
		h.Nodes[name] = &cluster.Node{Name: name, Abandoned: []string{name + "3"}}
		h.Expect(h.mustPaste(step)).To(ContainSubstring("Done:reason"), definition.Name)
		h.Expect(h.at("/../x")).To(Equal("absent"), definition.Name)
	}
}
