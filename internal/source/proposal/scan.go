package proposal

import (
	"encoding/json"
	"errors"
	"strings"

	"go.yaml.in/yaml/v3"

	"mcremediation.io/operator/api/v1alpha1"
	"mcremediation.io/operator/internal/change"
	"mcremediation.io/operator/internal/fault"
	"mcremediation.io/operator/internal/mco"
	"mcremediation.io/operator/internal/source/manifest"
	"mcremediation.io/operator/internal/text"
	"mcremediation.io/operator/internal/verdict"
)

const rawIgnition = "it is Ignition, or a part of a MachineConfig, and says nothing of its pool. Check the whole MachineConfig"

// subjectFile is the subject of a finding that is about no one object.
const subjectFile v1alpha1.SubjectKind = "File"

// scan goes through one document for the objects in it.
type scan struct {
	*reader
	into   *group
	origin *origin
	// dealtWith are the objects that have had an answer. Any other that could change a node is not judged.
	dealtWith map[*yaml.Node]bool
	// limit is the one that has been passed, if any.
	limit error
}

func (r *reader) newScan(into *group, from *origin) *scan {
	return &scan{reader: r, into: into, origin: from, dealtWith: map[*yaml.Node]bool{}}
}

// document returns an error only if a limit has been passed.
func (s *scan) document(d manifest.Document) error {
	o := object{origin: s.origin}.of(d.Root, d.JSON)
	s.object(o)
	if held, kind := heldObject(d.Root, s.dealtWith); held != nil && s.limit == nil {
		s.outcome.CannotJudge("this "+kindOf(d.Root)+" holds "+withArticle(kind)+" in a form that is not judged", o.atNode(held))
	}
	return s.limit
}

func (s *scan) object(o object) {
	switch group := groupOf(o.apiVersion); {
	case s.limit != nil || o.node == nil:
	case isJudged(o):
		s.judged(o, applied)
	case has(o.node, "items") && (o.kind == "" || strings.HasSuffix(o.kind, "List")):
		s.list(o)
	case group == groupPolicy && o.kind == "Policy":
		s.policy(o)
	case group == groupPolicy && o.kind == "ConfigurationPolicy":
		s.configurationPolicy(o)
	case group == groupCompliance && o.kind == "ComplianceRemediation":
		s.remediation(o)
	default:
		s.other(o)
	}
}

func (s *scan) list(o object) {
	var list struct{ Items []json.RawMessage }
	if json.Unmarshal(o.json, &list) != nil {
		return
	}
	for i, raw := range list.Items {
		item := o.inside(raw, "items", index(i))
		if kind := strings.TrimSuffix(o.kind, "List"); item.kind == "" && kind != "" {
			item.apiVersion, item.kind = o.apiVersion, kind
		}
		s.object(item)
	}
}

// other deals with an object of a kind that is not judged.
func (s *scan) other(o object) {
	// A file that is no manifest may have a kind of its own, such as pod.
	const shortKind = 8
	misspelt := manifest.Misspelt(manifest.Object{APIVersion: o.apiVersion, Kind: o.kind})
	switch {
	case misspelt != nil && (o.apiVersion != "" || len(o.kind) > shortKind):
		s.cannotJudge(o, misspelt.Error(), "kind")
	case changesNodes(o.node) || lacksOnlyVersion(o.node) && has(o.node, "spec"):
		s.cannotJudge(o, withArticle(kindOf(o.node))+" can change nodes, and is not judged")
	case o.kind == "" && (has(o.node, "ignition", "version") || has(o.node, "spec", "config", "ignition")):
		s.cannotJudge(o, rawIgnition)
	case o.kind == "" && has(o.node, "metadata", "labels", mco.RoleLabel):
		s.cannotJudge(o, "it has the label of a MachineConfig, and no kind")
	case o.apiVersion != "" && (directive.MatchString(o.kind) || placeholder.MatchString(o.kind)):
		s.cannotJudge(o, "it is a template that may make any kind of object. "+renderFirst, "kind")
	case o.kind == "CustomResourceDefinition" || o.kind == "ClusterServiceVersion":
		s.dealtWith[o.node] = true // these have examples
	}
}

func (s *scan) cannotJudge(o object, why string, f ...string) {
	s.dealtWith[o.node] = true
	s.outcome.CannotJudge(why, o.at(f...))
}

// failed reports the error of digesting an object, if there is one.
func (s *scan) failed(o object, err error) bool {
	if errors.Is(err, manifest.ErrLimit) {
		s.limit = err
	}
	if err != nil {
		s.cannotJudge(o, err.Error())
	}
	return err != nil
}

// invalid reports what is wrong with how an object is written. The ref is empty if there is no telling which it is.
func (r *reader) invalid(ref change.Ref, at verdict.Source, summary, advice string, others ...verdict.Source) {
	f := fault.Fault{Cause: v1alpha1.CauseInvalidConfig, Summary: summary, Advice: advice}
	subject := v1alpha1.Subject{Kind: subjectFile, Name: at.Path}
	if ref.Name != "" {
		subject, f.Culprits = v1alpha1.Subject{Kind: v1alpha1.SubjectKind(ref.Kind), Name: ref.Name}, []string{ref.Name}
	}
	r.outcome.Fault(f.Finding(subject, ""), append([]verdict.Source{at}, others...)...)
}

func refOf(n *yaml.Node) change.Ref {
	return change.Ref{Kind: change.Kind(kindOf(n)), Name: shownName(scalar(n, "metadata", "name"))}
}

// shownName is on one line, and no longer than a valid name.
func shownName(name string) string {
	const longest = 253
	return text.Clip(text.Sentences(name), longest)
}
