package report

import (
	"net/url"
	"path/filepath"
	"strings"

	"github.com/owenrumney/go-sarif/v3/pkg/report/v210/sarif"

	"mcremediation.io/operator/internal/fault"
	"mcremediation.io/operator/internal/text"
	"mcremediation.io/operator/internal/verdict"
)

// rule is a kind of result.
type rule struct{ id, level, description, help string }

var (
	ruleNotJudged = rule{"NotJudged", sarif.LevelWarning, "Something that could change a node was not judged", fault.ReadMore + "check"}
	ruleNote      = rule{"Note", sarif.LevelNote, "Something is worth a look, and breaks nothing", ruleNotJudged.help}
)

// SARIF is the form for code scanning. Its paths are relative to a directory, which should be the top of the repository.
func (c Change) SARIF(version, directory string) *sarif.Report {
	log := sarifLog{Run: sarif.NewRun(), directory: directory, fallback: verdict.Place{Path: "command-line"}}
	log.Tool = sarif.NewTool().WithDriver(sarif.NewToolComponent().WithName("oc mcr check").WithVersion(version))
	for _, f := range c.Files {
		if len(f.Objects) > 0 {
			log.fallback = verdict.Place{Path: f.Path}
			break
		}
	}
	for _, f := range c.Findings {
		cause, message := string(f.Cause), text.Sentences(f.Summary, f.Advice)
		if len(f.Kustomizations) > 0 {
			message += ". It is in the output of " + text.List(f.Kustomizations) + "."
		}
		log.add(rule{cause, sarif.LevelError, "The change would bring the fault " + cause, fault.ReadMore + cause}, message, f.Locations)
	}
	for _, r := range c.outcome.Unjudged {
		log.add(ruleNotJudged, r.Text, r.Places)
	}
	for _, r := range c.outcome.Notes {
		log.add(ruleNote, r.Text, r.Places)
	}
	// With no such file the path has gone wrong, and a clean run would close every alert.
	foundFiles := len(c.outcome.Findings)+len(c.outcome.Unjudged)+len(c.outcome.Deleted)+c.outcome.Count(verdict.Sound) > 0
	invocation := sarif.NewInvocation().WithExecutionSuccessful(foundFiles)
	for _, line := range c.NotExamined {
		invocation.AddToolExecutionNotification(sarif.NewNotification().WithLevel(sarif.LevelNote).WithMessage(sarifMessage("Only a cluster could show: " + line)))
	}
	return sarif.NewReport().AddRun(log.AddInvocation(invocation))
}

type sarifLog struct {
	*sarif.Run
	directory string
	// fallback is the place of what is in no file, since code scanning refuses a result without one.
	fallback verdict.Place
}

// add makes a result for each place, since code scanning shows only the first place of a result.
func (l sarifLog) add(r rule, message string, places []verdict.Place) {
	l.AddRule(r.id).WithName(r.id).WithDescription(r.description).WithHelp(sarif.NewMultiformatMessageString().WithText(r.help))
	if len(places) == 0 {
		places = []verdict.Place{l.fallback}
	}
	for _, place := range places {
		location := sarif.NewPhysicalLocation().WithArtifactLocation(sarif.NewSimpleArtifactLocation(l.uriOf(place.Path))).
			WithRegion(sarif.NewRegion().WithStartLine(max(place.Line, 1)))
		l.CreateResultForRule(r.id).WithLevel(r.level).WithMessage(sarifMessage(message)).AddLocation(sarif.NewLocationWithPhysicalLocation(location))
	}
}

// sarifMessage keeps a name from outside from being shown as a link.
func sarifMessage(message string) *sarif.Message {
	if strings.Contains(message, "](") {
		message = strings.NewReplacer(`\`, `\\`, "[", `\[`, "]", `\]`).Replace(message)
	}
	return sarif.NewTextMessage(message)
}

func (l sarifLog) uriOf(path string) string {
	if name := filepath.FromSlash(path); filepath.IsAbs(name) {
		below, err := filepath.Rel(l.directory, name)
		if err != nil || !filepath.IsLocal(below) {
			return (&url.URL{Scheme: "file", Path: "/" + strings.TrimPrefix(path, "/")}).String()
		}
		path = filepath.ToSlash(below)
	}
	return (&url.URL{Path: path}).String()
}
