package host_test

import (
	"maps"
	"strings"
	"testing"
	"time"

	"golang.org/x/sys/unix"

	"mcremediation.io/operator/internal/agent"
)

const (
	wanted    = units + "multi-user.target.wants/"
	shipped   = "/usr/lib/systemd/system/"
	unitText  = "[Service]\n[Install]\nWantedBy=multi-user.target\n"
	otherText = "[Install]\nWantedBy=other.target\n"
	origs     = "/etc/machine-config-daemon/orig"
	stamps    = "/etc/machine-config-daemon/noorig"
)

func text(path, contents string) agent.Text {
	return agent.Text{Path: path, Fingerprint: agent.Fingerprint([]byte(contents))}
}

// soundNode has a config with the kubelet and four of the OS's units, and things that an administrator has made.
func soundNode(t *testing.T) *node {
	n := newNode(t)
	n.setConfig(ignition("3.2.0", file("/etc/chrony.conf", "a"), `{"name":"kubelet.service","enabled":true,"contents":`+quote(unitText)+`},
		{"name":"crio.service","enabled":true},{"name":"ovs.service","enabled":false},{"name":"never.service","mask":true}`))
	for _, name := range []string{"crio", "ovs", "never", "chronyd", "by-hand", "off", "getty@"} {
		n.write(shipped+name+".service", unitText, 0o644)
	}
	n.write("/usr/lib/systemd/system-preset/10-os.preset", "# enable off.service\nenable chrony*\nenable pair.service\n", 0o644)
	n.write("/usr/lib/systemd/system-preset/99-rest.preset", "disable *\n", 0o644)
	links := tree{units + "never.service": "-> /dev/null", units + "own-mask.service": "-> /dev/null", wanted + "kubelet.service": "-> " + units + "kubelet.service"}
	for _, name := range []string{"crio", "chronyd", "by-hand"} {
		links[wanted+name+".service"] = "-> " + shipped + name + ".service"
	}
	n.plant(links)
	n.plant(tree{
		"/etc/chrony.conf": "644 a", units + "kubelet.service": "644 " + unitText, units + "same.service": "644 " + unitText,
		"/etc/vendor.conf": "640 vendor", "/etc/mine.conf": "600 mine", units + "mine.service": "644 mine", "/etc/dir/inside": "644 x",
		"/etc/localtime":         "-> ../usr/share/zoneinfo/UTC",
		shipped + "pair.service": "644 [Install]\nAlso=pair.socket\n", shipped + "pair.socket": "644 [Install]\nWantedBy=sockets.target\n",
		units + "sockets.target.wants/pair.socket": "-> " + shipped + "pair.socket",
	})
	n.age("/", time.Hour)
	return n
}

// age dates everything under a directory back.
func (n *node) age(dir string, by time.Duration) {
	then := unix.NsecToTimeval(time.Now().Add(-by).UnixNano())
	for path := range n.tree("/") {
		if strings.HasPrefix(path, dir) {
			n.must(unix.Lutimes(n.path(path), []unix.Timeval{then, then}))
		}
	}
}

func TestRestoreUndoesJustWhatAStoppedUpdateDid(t *testing.T) {
	for name, c := range map[string]struct {
		list    agent.Abandoned
		removed []string
		written tree
	}{
		"a new file": {
			list:    agent.Abandoned{Files: []string{"/usr/local/bin/new"}},
			written: tree{"/var/usrlocal/bin/new": "755 " + secret, stamps + "/usr/local/bin/new.mcdnoorig": "644 "},
		},
		"a file and a link of the OS": {
			list: agent.Abandoned{Files: []string{"/etc/vendor.conf", "/etc/localtime"}},
			written: tree{
				"/etc/vendor.conf": "644 " + secret, origs + "/etc/vendor.conf.mcdorig": "640 vendor",
				"/etc/localtime": "644 zone", origs + "/etc/localtime.mcdorig": "-> ../usr/share/zoneinfo/UTC",
			},
		},
		"a copy of its own file, from a second try": {
			list:    agent.Abandoned{Files: []string{"/etc/new"}},
			written: tree{"/etc/new": "644 x", origs + "/etc/new.mcdorig": "644 x", stamps + "/etc/new.mcdnoorig": "644 "},
		},
		"a directory and a file that it could not replace": {
			list:    agent.Abandoned{Files: []string{"/etc/dir", "/etc/vendor.conf", "/etc/mine.conf/below"}},
			written: tree{stamps + "/etc/dir.mcdnoorig": "644 ", stamps + "/etc/vendor.conf.mcdnoorig": "644 "},
		},
		"links that a new deployment has made afresh": {
			list: agent.Abandoned{
				Texts: []agent.Text{text(units+"by-hand.service.d/50.conf", secret)},
				Units: []agent.Unit{{Name: "by-hand.service"}, {Name: "chronyd.service", Enables: true}},
			},
			written: tree{
				units + "by-hand.service.d/50.conf": "644 " + secret,
				wanted + "by-hand.service":          "-> " + shipped + "by-hand.service", wanted + "chronyd.service": "-> " + shipped + "chronyd.service",
			},
		},
		"a socket that was disabled with its service": {
			list:    agent.Abandoned{Units: []agent.Unit{{Name: "pair.service", Disables: true}}},
			removed: []string{units + "sockets.target.wants/pair.socket"},
		},
		"a drop-in, a mask and a disabled kubelet": {
			list: agent.Abandoned{
				Texts: []agent.Text{text(units+"kubelet.service.d/50.conf", secret)},
				Units: []agent.Unit{{Name: "kubelet.service"}, {Name: "chronyd.service", Masks: true}},
			},
			removed: []string{wanted + "kubelet.service"},
			written: tree{units + "kubelet.service.d/50.conf": "644 " + secret, units + "chronyd.service": "-> /dev/null"},
		},
		"a kubelet that it hung on another target": {
			list:    agent.Abandoned{Texts: []agent.Text{text(units+"kubelet.service", otherText)}, Units: []agent.Unit{{Name: "kubelet.service"}}},
			removed: []string{wanted + "kubelet.service"},
			written: tree{units + "kubelet.service": "644 " + otherText, units + "other.target.wants/kubelet.service": "-> " + units + "kubelet.service"},
		},
		"a new unit with an alias": {
			list:    agent.Abandoned{Texts: []agent.Text{text(units+"new.service", unitText)}, Units: []agent.Unit{{Name: "new.service"}}},
			written: tree{units + "new.service": "644 " + unitText, wanted + "new.service": "-> " + units + "new.service", units + "alias.service": "-> " + units + "new.service"},
		},
		"units of the OS that it enabled": {
			list: agent.Abandoned{Units: []agent.Unit{
				{Name: "off.service", Enables: true}, {Name: "ovs.service", Enables: true}, {Name: "by-hand.service", Enables: true}, {Name: "getty@tty9.service", Enables: true},
			}},
			written: tree{
				wanted + "off.service": "-> " + shipped + "off.service", wanted + "ovs.service": "-> " + shipped + "ovs.service",
				wanted + "getty@tty9.service": "-> " + shipped + "getty@.service",
			},
		},
		"units of the OS that it disabled": {
			list:    agent.Abandoned{Units: []agent.Unit{{Name: "chronyd.service", Disables: true}, {Name: "crio.service", Disables: true}, {Name: "off.service", Disables: true}}},
			removed: []string{wanted + "chronyd.service", wanted + "crio.service"},
		},
		"units of the OS that it overrode": {
			list: agent.Abandoned{
				Texts: []agent.Text{text(units+"chronyd.service", otherText), text(units+"crio.service", otherText), text(units+"never.service", otherText)},
				Units: []agent.Unit{{Name: "chronyd.service"}, {Name: "crio.service"}, {Name: "never.service"}},
			},
			removed: []string{wanted + "chronyd.service", wanted + "crio.service"},
			written: tree{units + "chronyd.service": "644 " + otherText, units + "crio.service": "644 " + otherText, units + "never.service": "644 " + otherText},
		},
		"a unit of the OS that it overrode and enabled": {
			list:    agent.Abandoned{Texts: []agent.Text{text(units+"crio.service", unitText)}, Units: []agent.Unit{{Name: "crio.service"}}},
			written: tree{units + "crio.service": "644 " + unitText, wanted + "crio.service": "-> " + units + "crio.service"},
		},
	} {
		t.Run(name, func(t *testing.T) {
			n := soundNode(t)
			before := n.tree("/")
			for _, path := range c.removed {
				n.vacate(path)
			}
			n.plant(c.written)
			n.age(stamps, time.Second)
			// The update never got to these.
			c.list.Files, c.list.Texts = append(c.list.Files, "/etc/mine.conf", "/etc/unreached"), append(c.list.Texts, text(units+"mine.service", "theirs"), text(units+"same.service", unitText))
			c.list.Units = append(c.list.Units, agent.Unit{Name: "mine.service"}, agent.Unit{Name: "own-mask.service", Masks: true})
			c.list.Configs, c.list.Since = []string{"rendered-2"}, time.Now().Add(-time.Minute)
			request := agent.Request{BootID: "boot-1", StepID: "step-1", Config: "rendered-1", Abandoned: c.list}

			expectOutcome(t, n.RestoreFiles(t.Context(), request), agent.Done, "restored")
			n.expectTree("/", before)
			kept := n.tree(backups + "/step-1")
			for path, was := range c.written {
				if was == "644 "+secret && kept[backups+"/step-1/files"+path] != "600 "+secret {
					t.Errorf("%s is not in the backup: %v", path, maps.Keys(kept))
				}
			}
			request.StepID = "step-2"
			expectOutcome(t, n.RestoreFiles(t.Context(), request), agent.NothingToDo, "")
		})
	}
}

func TestRestoreLeavesAnUpdateThatWasWrittenWhole(t *testing.T) {
	n := soundNode(t)
	n.plant(tree{"/etc/new": "644 x", stamps + "/etc/new.mcdnoorig": "644 "})
	before := n.tree("/")
	request := agent.Request{BootID: "boot-1", StepID: "step-1", Config: "rendered-0", Abandoned: agent.Abandoned{Configs: []string{"rendered-1"}, Files: []string{"/etc/new"}}}
	expectOutcome(t, n.RestoreFiles(t.Context(), request), agent.NothingToDo, "written whole")
	request.Abandoned.Configs = []string{"rendered-earlier", "rendered-1"}
	expectOutcome(t, n.RestoreFiles(t.Context(), request), agent.WrongConfig, "the disk holds rendered-1")
	n.expectTree("/", before)
}

func TestRestoreKeepsTheCertificatesThatTheDaemonKeeps(t *testing.T) {
	n := soundNode(t)
	const path = "/etc/docker/certs.d/b/ca.crt"
	n.write(stamps+path+".mcdnoorig", "", 0o644)
	n.write(path, "ca", 0o644)
	request := agent.Request{BootID: "boot-1", StepID: "step-1", Config: "rendered-1", Abandoned: agent.Abandoned{Configs: []string{"rendered-2"}, Files: []string{path}}}
	expectOutcome(t, n.RestoreFiles(t.Context(), request), agent.NothingToDo, "")
}
