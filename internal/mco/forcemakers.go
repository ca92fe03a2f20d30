package mco

import (
	"path"
	"regexp"
	"strings"

	ign3 "github.com/coreos/ignition/v2/config/v3_5/types"
	"k8s.io/apimachinery/pkg/util/sets"
	"k8s.io/utils/ptr"

	"mcremediation.io/operator/internal/cluster"
)

// In systemd's files, %t stands for /run.
const forcefilePattern = `["']?(?:/var/run|/run|%t)/machine-config-daemon-force(?:["'\s;&|)]|$)`

// commandStart is all of a line that may come before a command's name.
const commandStart = `^(?:[^#\n]*(?:[;&|(]|\s-c\s+["']|\b(?:then|do|else|sudo|exec)\s))?[-+@!:\s]*`

var (
	// The types of line that create something, as opposed to those that adjust or remove it.
	tmpfilesLine = regexp.MustCompile(`(?m)^\s*[fFdDvqQpLC][-+!=~^$?]*\s+` + forcefilePattern)
	shellLine    = regexp.MustCompile(`(?m)(?:` + commandStart + `(?:\S*/)?(?:touch|tee)\s(?:[^;&|#\n]*\s)?|^[^#\n]*>\s*)` + forcefilePattern)
)

// IsForcefile reports whether a path leads to the forcefile.
func IsForcefile(file string) bool { return strings.TrimPrefix(path.Clean(file), "/var") == ForceFile }

func readTmpfiles(text string) cluster.Reading {
	return cluster.Reading{MakesForcefile: matchesForcefile(tmpfilesLine, text)}
}

func readScript(text string) cluster.Reading {
	return cluster.Reading{MakesForcefile: matchesForcefile(shellLine, text)}
}

func readUnit(text string) cluster.Reading { return readScript(strings.Join(execLines(text), "\n")) }

func matchesForcefile(line *regexp.Regexp, text string) bool {
	return strings.Contains(text, path.Base(ForceFile)) && line.MatchString(text)
}

// commands is what a config's units run.
type commands struct {
	// run has every word of their commands that is a path.
	run             sets.Set[string]
	makingForcefile []cluster.EntryID
}

// commandsOf passes over a unit that is masked or disabled.
func commandsOf(units []ign3.Unit) commands {
	found := commands{run: sets.New[string]()}
	for _, unit := range units {
		if ptr.Deref(unit.Mask, false) || !ptr.Deref(unit.Enabled, true) {
			continue
		}
		found.add(cluster.EntryID{Kind: cluster.KindUnit, Key: UnitDirectory + unit.Name}, unit.Contents)
		for _, dropin := range unit.Dropins {
			found.add(cluster.EntryID{Kind: cluster.KindDropin, Key: dropinPath(unit, dropin)}, dropin.Contents)
		}
	}
	return found
}

func (c *commands) add(id cluster.EntryID, contents *string) {
	script := strings.Join(execLines(ptr.Deref(contents, "")), "\n")
	if readScript(script).MakesForcefile {
		c.makingForcefile = append(c.makingForcefile, id)
	}
	for word := range strings.FieldsSeq(script) {
		if word = strings.Trim(word, `-+@!:;"'`); strings.HasPrefix(word, "/") {
			c.run.Insert(word)
		}
	}
}

// execLines returns the values of a unit's ExecStart and its like.
func execLines(unit string) []string {
	var lines []string
	for line := range strings.Lines(strings.ReplaceAll(unit, "\\\n", " ")) {
		if key, command, found := strings.Cut(strings.TrimSpace(line), "="); found && strings.HasPrefix(key, "Exec") {
			lines = append(lines, command)
		}
	}
	return lines
}
