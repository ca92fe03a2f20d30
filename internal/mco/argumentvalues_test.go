package mco

import "testing"

func TestShowArgument(t *testing.T) {
	for argument, want := range map[string]string{
		"nosmt":                                "nosmt",
		"hugepagesz=1G":                        "hugepagesz=1G",
		"nohz_full=2-31,34-63":                 "nohz_full=2-31,34-63",
		`cgroup_no_v1="all"`:                   `cgroup_no_v1="all"`,
		"root=UUID=0f1e":                       "root=UUID=0f1e",
		"root=iscsi:me:hunter2@192.0.2.1::::t": "root=[withheld]",
		"root=cifs://me:hunter2@example.com/a": "root=[withheld]",
		"rd.iscsi.password=1234":               "rd.iscsi.password=[withheld]",
		"vendor.licence=hunter":                "vendor.licence=[withheld]",
		"vendor.serial=123456789":              "vendor.serial=[withheld]",
		`"motd=hunter two"`:                    "motd=[withheld]",
		"https://me:hunter2@example.com":       "[withheld]",
	} {
		if got := ShowArgument(argument); got != want {
			t.Errorf("%s: got %s, want %s", argument, got, want)
		}
	}
}
