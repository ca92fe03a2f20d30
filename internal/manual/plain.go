package manual

import (
	"fmt"
	"strings"

	"github.com/yuin/goldmark/ast"
	tables "github.com/yuin/goldmark/extension/ast"

	"mcremediation.io/operator/internal/pick"
	"mcremediation.io/operator/internal/report"
)

const (
	width          = 100
	explainCommand = "oc mcr explain "
)

// blocks gives the plain text of some blocks, with an empty line between them.
func (p page) blocks(nodes []ast.Node, indent string) string {
	return strings.Join(pick.Names(nodes, func(n ast.Node) string { return p.block(n, indent) }), "\n")
}

func (p page) block(n ast.Node, indent string) string {
	switch n := n.(type) {
	case *ast.Heading:
		title := p.inline(n)
		return title + "\n" + strings.Repeat("-", len(title)) + "\n"
	case *ast.List:
		return p.list(n, indent)
	case *tables.Table:
		return strings.Join(pick.Names(children(n)[1:], func(row ast.Node) string { return p.row(row, indent) }), "")
	case *ast.FencedCodeBlock, *ast.CodeBlock:
		var out strings.Builder
		for line := range strings.Lines(string(n.Lines().Value(p.source))) {
			out.WriteString(indent + "    " + line)
		}
		return out.String()
	case *ast.Blockquote:
		return p.blocks(children(n), indent+"  ")
	}
	return paragraph(p.inline(n), indent)
}

func paragraph(text, indent string) string {
	return indent + strings.Join(report.Wrap(text, width-len(indent)), "\n"+indent) + "\n"
}

func (p page) list(list *ast.List, indent string) string {
	var out strings.Builder
	for i, item := range children(list) {
		marker := "- "
		if list.IsOrdered() {
			marker = fmt.Sprintf("%d. ", list.Start+i)
		}
		inner := indent + strings.Repeat(" ", len(marker))
		out.WriteString(indent + marker + strings.TrimPrefix(p.blocks(children(item), inner), inner))
	}
	return out.String()
}

// row gives the first cell, and each of the others under it with its column's name. Columns would not fit a terminal.
func (p page) row(row ast.Node, indent string) string {
	var out strings.Builder
	columns := children(row.Parent().FirstChild())
	for i, cell := range children(row) {
		switch text := p.inline(cell); {
		case text == "":
		case i == 0:
			out.WriteString(paragraph(text, indent))
		default:
			out.WriteString(paragraph(p.inline(columns[i])+": "+text, indent+"    "))
		}
	}
	return out.String()
}

// inline gives a node's words without their markup.
func (p page) inline(n ast.Node) string {
	switch n := n.(type) {
	case *ast.Text:
		if n.SoftLineBreak() {
			return string(n.Value(p.source)) + " "
		}
		return string(n.Value(p.source))
	case *ast.RawHTML:
		return string(n.Segments.Value(p.source))
	case *ast.AutoLink:
		return string(n.URL(p.source))
	case *ast.Link:
		return p.link(n)
	}
	return p.words(n)
}

func (p page) words(n ast.Node) string { return strings.Join(pick.Names(children(n), p.inline), "") }

// link turns a link to another page into the command that prints that page.
func (p page) link(link *ast.Link) string {
	file, _, _ := strings.Cut(string(link.Destination), "#")
	name, isPage := strings.CutSuffix(file, ".md")
	switch words := p.words(link); {
	case !isPage || strings.Contains(name, "/"):
		return words
	case words == file:
		return explainCommand + name
	default:
		return words + " (" + explainCommand + name + ")"
	}
}
