package installdir

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"reflect"
	"regexp"
	"slices"

	"go.yaml.in/yaml/v3"

	"mcremediation.io/operator/internal/source/manifest"
)

// target names an object in a file.
type target struct{ kind, name string }

// node is a part of a YAML document. Editing the tree, not the decoded object, keeps comments, order and unknown fields.
type node struct{ *yaml.Node }

// maxEditedSize bounds a file that is edited, which is parsed whole. The installer's have a few kilobytes.
const maxEditedSize = 256 << 10

// editFile changes one object, and keeps the file's format, line ends and other documents. It writes UTF-8.
func editFile(data []byte, object target, change func(node) error) ([]byte, error) {
	text, err := manifest.Text(data)
	if err != nil {
		return nil, err
	}
	if len(text) > maxEditedSize {
		return nil, fmt.Errorf("it has more than %d KiB. Move its %s to a file of its own", maxEditedSize>>10, object.kind)
	}
	unix := bytes.ReplaceAll(text, []byte("\r\n"), []byte("\n"))
	documents, err := decode(unix)
	if err != nil {
		return nil, err
	}
	if copied, err := encode(documents, unix); err != nil || !sameObjects(data, copied) {
		return nil, errors.New("writing it back would alter its other values")
	}
	if err := changeIn(documents, object, change); err != nil {
		return nil, err
	}
	edited, err := encode(documents, unix)
	if len(unix) < len(text) {
		edited = bytes.ReplaceAll(edited, []byte("\n"), []byte("\r\n"))
	}
	return edited, err
}

func decode(text []byte) ([]*yaml.Node, error) {
	var documents []*yaml.Node
	for decoder := yaml.NewDecoder(bytes.NewReader(text)); ; {
		document := &yaml.Node{}
		if err := decoder.Decode(document); errors.Is(err, io.EOF) {
			return documents, nil
		} else if err != nil {
			return nil, errors.New("it has a duplicate key, or documents with no separator")
		}
		documents = append(documents, document)
	}
}

func changeIn(documents []*yaml.Node, object target, change func(node) error) error {
	found := false
	for _, document := range documents {
		if match := (node{document}).find(object); match.Node != nil {
			if err := change(match); err != nil {
				return err
			}
			found = true
		}
	}
	if !found {
		return errors.New("its " + object.kind + " is not where it is expected")
	}
	return nil
}

// sameObjects guards against the encoder, which does not keep every way to write a string.
func sameObjects(a, b []byte) bool {
	first, errA := manifest.Objects(a)
	second, errB := manifest.Objects(b)
	return errA == nil && errB == nil && slices.EqualFunc(first, second, func(x, y manifest.Object) bool {
		var one, other map[string]any
		return json.Unmarshal(x.JSON, &one) == nil && json.Unmarshal(y.JSON, &other) == nil && reflect.DeepEqual(one, other)
	})
}

var indentedList = regexp.MustCompile(`(?m)^( *)[\w.]+:\n( *)- `)

func encode(documents []*yaml.Node, original []byte) ([]byte, error) {
	var out bytes.Buffer
	if json.Valid(original) {
		err := json.Indent(&out, node{documents[0].Content[0]}.asJSON(), "", "  ")
		return append(out.Bytes(), '\n'), err
	}
	if bytes.HasPrefix(original, []byte("---\n")) {
		out.WriteString("---\n")
	}
	encoder := yaml.NewEncoder(&out)
	encoder.SetIndent(2)
	if list := indentedList.FindSubmatch(original); list == nil || len(list[1]) == len(list[2]) {
		encoder.CompactSeqIndent()
	}
	for _, document := range documents {
		if err := encoder.Encode(document); err != nil {
			return nil, err
		}
	}
	err := encoder.Close()
	return out.Bytes(), err
}

func (n node) asJSON() []byte {
	parts := make([][]byte, 0, len(n.Content))
	for i, child := range n.Content {
		if part := (node{child}).asJSON(); n.Kind == yaml.MappingNode && i%2 == 1 {
			parts[i/2] = slices.Concat(parts[i/2], []byte(":"), part)
		} else {
			parts = append(parts, part)
		}
	}
	switch members := bytes.Join(parts, []byte(",")); {
	case n.Kind == yaml.MappingNode:
		return slices.Concat([]byte("{"), members, []byte("}"))
	case n.Kind == yaml.SequenceNode:
		return slices.Concat([]byte("["), members, []byte("]"))
	case n.ShortTag() == "!!str":
		quoted, _ := json.Marshal(n.Value) // a string always encodes
		return quoted
	}
	return []byte(n.Value)
}

// index returns where a mapping has a key, or -1.
func (n node) index(key string) int {
	for i := 0; n.Node != nil && n.Kind == yaml.MappingNode && i+1 < len(n.Content); i += 2 {
		if n.Content[i].Value == key {
			return i
		}
	}
	return -1
}

func (n node) get(path ...string) node {
	for _, key := range path {
		i := n.index(key)
		if i < 0 {
			return node{}
		}
		n = node{n.Content[i+1]}
	}
	return n
}

func (n node) find(object target) node {
	if kind, name := n.get("kind"), n.get("metadata", "name"); kind.Node != nil && name.Node != nil && (target{kind.Value, name.Value}) == object {
		return n
	}
	for _, child := range n.Content {
		if match := (node{child}).find(object); match.Node != nil {
			return match
		}
	}
	return node{}
}

func (n node) remove(path []string) {
	parent := n.get(path[:len(path)-1]...)
	if i := parent.index(path[len(path)-1]); i >= 0 {
		parent.Content = slices.Delete(parent.Content, i, i+2)
	}
}

// set gives a path a value, in JSON. What already has that value stays as it was written.
func (n node) set(path []string, value []byte) error {
	var want yaml.Node
	if err := yaml.Unmarshal(value, &want); err != nil || len(want.Content) == 0 {
		return errors.New("the new value is not valid")
	}
	for _, key := range path {
		if n.Kind != yaml.MappingNode {
			*n.Node = yaml.Node{Kind: yaml.MappingNode}
		}
		n = n.child(key)
	}
	return n.follow(node{want.Content[0]})
}

// child returns the value of a key, which it adds if need be.
func (n node) child(key string) node {
	if n.index(key) < 0 {
		name := &yaml.Node{}
		name.SetString(key)
		n.Content, n.Style = append(n.Content, name, &yaml.Node{}), n.styleOnceFilled()
	}
	return n.get(key)
}

// styleOnceFilled drops the flow style that an empty collection has only for want of another.
func (n node) styleOnceFilled() yaml.Style {
	if len(n.Content) == 0 {
		return 0
	}
	return n.Style
}

func (n node) follow(want node) error {
	if n.Kind != want.Kind || want.Kind == yaml.ScalarNode {
		if err := n.become(want); err != nil {
			return err
		}
	}
	var errs []error
	switch want.Kind {
	case yaml.MappingNode:
		for i := len(n.Content) - 2; i >= 0; i -= 2 {
			if want.index(n.Content[i].Value) < 0 {
				n.Content = slices.Delete(n.Content, i, i+2)
			}
		}
		for i := 0; i < len(want.Content); i += 2 {
			errs = append(errs, n.child(want.Content[i].Value).follow(node{want.Content[i+1]}))
		}
	case yaml.SequenceNode:
		n.Style, n.Content = n.styleOnceFilled(), n.Content[:min(len(n.Content), len(want.Content))]
		for i, item := range want.Content {
			if i == len(n.Content) {
				n.Content = append(n.Content, &yaml.Node{})
			}
			errs = append(errs, node{n.Content[i]}.follow(node{item}))
		}
	default:
	}
	return errors.Join(errs...)
}

// become takes a scalar's value, or a collection's kind, and keeps the comments.
func (n node) become(want node) error {
	if n.Kind == want.Kind && n.ShortTag() == want.ShortTag() && (n.Value == want.Value || want.ShortTag() == "!!null") {
		return nil
	}
	next := yaml.Node{Kind: want.Kind, Tag: want.ShortTag(), Value: want.Value}
	if want.ShortTag() == "!!str" {
		// This quotes what an older parser would take for a boolean.
		if err := next.Encode(want.Value); err != nil {
			return err
		}
	}
	next.HeadComment, next.LineComment, next.FootComment, next.Anchor = n.HeadComment, n.LineComment, n.FootComment, n.Anchor
	*n.Node = next
	return nil
}
