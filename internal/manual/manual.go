// Package manual finds a topic in the pages of docs/, and gives it as plain text.
package manual

import (
	"errors"
	"fmt"
	"io/fs"
	"slices"
	"strings"

	"github.com/yuin/goldmark"
	"github.com/yuin/goldmark/ast"
	"github.com/yuin/goldmark/extension"
	tables "github.com/yuin/goldmark/extension/ast"
	gmtext "github.com/yuin/goldmark/text"

	"mcremediation.io/operator/api/v1alpha1"
	"mcremediation.io/operator/docs"
	"mcremediation.io/operator/internal/action"
	"mcremediation.io/operator/internal/fault"
	"mcremediation.io/operator/internal/pick"
	"mcremediation.io/operator/internal/preflight"
)

// Group is the topics of one kind.
type Group struct {
	Title  string
	Topics []string
	// page has a section or a table row for each topic. It is empty for topics that are pages themselves.
	page string
}

var blockers = []v1alpha1.BlockerKind{
	v1alpha1.BlockerEtcd, v1alpha1.BlockerStorage, v1alpha1.BlockerVirtualMachine, v1alpha1.BlockerFinalizer, v1alpha1.BlockerTerminating,
	v1alpha1.BlockerWebhook, v1alpha1.BlockerOverlappingBudgets, v1alpha1.BlockerUnhealthyPod, v1alpha1.BlockerBudgetNeverAllows, v1alpha1.BlockerBudget,
}

// Groups lists all that can be explained.
func Groups() []Group {
	files, _ := fs.Glob(docs.Pages, "*.md") // the pattern is valid
	return []Group{
		{"Causes", fault.CauseNames(), "causes"},
		{"What blocks a drain", pick.Names(blockers, func(kind v1alpha1.BlockerKind) string { return string(kind) }), "drains"},
		{"Risks to an upgrade", pick.Names(preflight.Kinds(), func(kind preflight.Kind) string { return string(kind) }), "preflight"},
		{"Actions", pick.Names(action.All(), func(d action.Definition) string { return string(d.Name) }), "policy"},
		{"Pages of the manual", pick.Names(files, func(file string) string { return strings.TrimSuffix(file, ".md") }), ""},
	}
}

// Topics returns those of every group.
func Topics() []string {
	var topics []string
	for _, group := range Groups() {
		topics = append(topics, group.Topics...)
	}
	return topics
}

// ErrUnknown is the error for a name that is not one of Topics.
var ErrUnknown = errors.New("there is no such topic")

// Explain returns what the manual says about a topic, whose name may be in any case.
func Explain(name string) (string, error) {
	for _, group := range Groups() {
		if i := slices.IndexFunc(group.Topics, func(topic string) bool { return strings.EqualFold(topic, name) }); i >= 0 {
			return group.explain(group.Topics[i])
		}
	}
	return "", ErrUnknown
}

func (g Group) explain(topic string) (string, error) {
	if g.page == "" {
		p, err := open(topic)
		return p.blocks(children(p.root), ""), err
	}
	p, err := open(g.page)
	if err != nil {
		return "", err
	}
	if section := p.section(topic); section != nil {
		return p.blocks(section, ""), nil
	}
	if row := p.rowOf(topic); row != nil {
		return p.row(row, "") + "\nTo read more, run: " + explainCommand + g.page + "\n", nil
	}
	return "", fmt.Errorf("the manual says nothing about %s", topic)
}

// page is a parsed Markdown file.
type page struct {
	source []byte
	root   ast.Node
}

func open(name string) (page, error) {
	source, err := docs.Pages.ReadFile(name + ".md")
	return parse(source), err
}

func parse(source []byte) page {
	return page{source, goldmark.New(goldmark.WithExtensions(extension.Table)).Parser().Parse(gmtext.NewReader(source))}
}

// section returns a heading and all that is under it, or nil.
func (p page) section(title string) []ast.Node {
	blocks := children(p.root)
	start := slices.IndexFunc(blocks, func(n ast.Node) bool { return n.Kind() == ast.KindHeading && p.inline(n) == title })
	if start < 0 {
		return nil
	}
	for end := start + 1; end < len(blocks); end++ {
		if next, is := blocks[end].(*ast.Heading); is && next.Level <= blocks[start].(*ast.Heading).Level {
			return blocks[start:end]
		}
	}
	return blocks[start:]
}

// rowOf returns the first table row that starts with the name, or nil.
func (p page) rowOf(name string) ast.Node {
	for _, block := range children(p.root) {
		for _, row := range children(block) {
			if row.Kind() == tables.KindTableRow && p.inline(row.FirstChild()) == name {
				return row
			}
		}
	}
	return nil
}

func children(n ast.Node) []ast.Node {
	var nodes []ast.Node
	for child := n.FirstChild(); child != nil; child = child.NextSibling() {
		nodes = append(nodes, child)
	}
	return nodes
}
