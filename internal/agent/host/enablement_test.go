package host_test

import (
	"fmt"
	"maps"
	"os/exec"
	"strings"
	"testing"

	"mcremediation.io/operator/internal/agent"
)

func TestRestoreEnablement(t *testing.T) {
	const (
		toA    = "-> " + units + "a.service"
		toT    = "-> " + units + "t@.service"
		wanted = units + "x.target.wants/a.service"
	)
	for name, tc := range map[string]struct {
		unit, install, dropin string
		enabled               bool
		disk, changes         tree
	}{
		"every rule": {
			unit: "a.service", install: "WantedBy=x.target \\\n y.target\nRequiredBy=z.target\nAlias=b.service", enabled: true,
			changes: tree{wanted: toA, units + "y.target.wants/a.service": toA, units + "z.target.requires/a.service": toA, units + "b.service": toA},
		},
		"one link is enough": {unit: "a.service", install: "WantedBy=x.target y.target", enabled: true, disk: tree{wanted: toA}},
		"an alias is enough": {unit: "a.service", install: "WantedBy=x.target", enabled: true, disk: tree{units + "b.service": toA}},
		"enabled at runtime": {unit: "a.service", install: "WantedBy=x.target", enabled: true, disk: tree{"/run/systemd/system/x.target.wants/a.service": toA}},
		"static":             {unit: "a.service", enabled: true},
		"drop-in resets": {
			unit: "a.service", install: "WantedBy=y.target", dropin: "WantedBy=\nWantedBy=x.target", enabled: true, changes: tree{wanted: toA},
		},
		"default instance": {
			unit: "t@.service", install: "WantedBy=x.target\nDefaultInstance=one", enabled: true, changes: tree{units + "x.target.wants/t@one.service": toT},
		},
		"another instance is enough": {
			unit: "t@.service", install: "WantedBy=x.target\nDefaultInstance=one", enabled: true, disk: tree{units + "x.target.wants/t@two.service": toT},
		},
		"disable": {
			unit: "a.service", install: "WantedBy=x.target\nAlias=b.service",
			disk: tree{
				wanted: toA, units + "b.service": toA, "/run/systemd/system/y.target.requires/a.service": toA,
				units + "x.target.wants/other.service": "-> /usr/lib/systemd/system/other.service",
			},
			changes: tree{wanted: "", units + "b.service": "", "/run/systemd/system/y.target.requires/a.service": ""},
		},
		"disabled already":    {unit: "a.service", install: "WantedBy=x.target"},
		"undeclared alias":    {unit: "a.service", install: "WantedBy=x.target", disk: tree{units + "b.service": toA}},
		"a template's clones": {unit: "t@.service", install: "WantedBy=x.target", disk: tree{units + "x.target.wants/t@two.service": toT}},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			n := newNode(t)
			contents := "[Service]\nExecStart=/bin/true\n[Install]\n" + tc.install + "\n"
			dropin := "[Install]\n" + tc.dropin + "\n"
			n.setConfig(ignition("3.4.0", "", fmt.Sprintf(`{"name":%q,"enabled":%t,"contents":%s,"dropins":[{"name":"a.conf","contents":%s}]}`,
				tc.unit, tc.enabled, quote(contents), quote(dropin))))
			n.write(units+tc.unit, contents, 0o644)
			n.write(units+tc.unit+".d/a.conf", dropin, 0o644)
			n.plant(tc.disk)
			want := n.tree("/")
			maps.Copy(want, tc.changes)
			maps.DeleteFunc(want, func(_, description string) bool { return description == "" })

			n.expectSystemd(tc.unit, tc.enabled, len(tc.changes) == 0)
			if len(tc.changes) > 0 {
				expectOutcome(t, n.restore("first"), agent.Done, "")
			}
			expectOutcome(t, n.restore("second"), agent.NothingToDo, "")
			n.expectTree("/", want)
			n.expectSystemd(tc.unit, tc.enabled, true)
		})
	}
}

// expectSystemd asks the real systemctl, where there is one, whether the daemon would accept the unit.
func (n *node) expectSystemd(unit string, enabled, accepted bool) {
	n.t.Helper()
	output, _ := exec.Command("systemctl", "--root="+n.dir, "is-enabled", unit).Output()
	state := strings.TrimSpace(string(output))
	if state == "" {
		n.t.Log("no answer from systemctl")
		return
	}
	rejected := enabled && state == "disabled" || !enabled && strings.HasPrefix(state, "enabled")
	if rejected == accepted {
		n.t.Errorf("systemctl calls %s %s", unit, state)
	}
}
