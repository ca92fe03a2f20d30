// Package manifest reads Kubernetes objects from YAML and JSON as people save them.
// Its errors never quote their input, which may hold secrets.
package manifest

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"regexp"
	"strings"

	"k8s.io/apimachinery/pkg/runtime/schema"
	"sigs.k8s.io/yaml"
)

// Object is one object, as JSON. Insights archives and the items of typed lists leave out APIVersion and Kind.
type Object struct {
	APIVersion, Kind string
	JSON             []byte
}

// Is reports whether the object is of this kind, and of this group if it names one.
func (o Object) Is(group, kind string) bool {
	version, err := schema.ParseGroupVersion(o.APIVersion)
	return o.Kind == kind && (o.APIVersion == "" || err == nil && version.Group == group)
}

// Into decodes the object.
func Into[T any](o Object) (*T, error) {
	value := new(T)
	err := json.Unmarshal(o.JSON, value)
	if typeErr, ok := errors.AsType[*json.UnmarshalTypeError](err); ok && typeErr.Field != "" {
		return nil, fmt.Errorf("the field %s of a %s has a value of the wrong type", typeErr.Field, o.Kind)
	} else if err != nil {
		return nil, fmt.Errorf("a %s has a value that cannot be read", o.Kind)
	}
	return value, nil
}

// Objects returns all the objects in a file: single ones, lists, or several documents.
func Objects(data []byte) ([]Object, error) {
	var objects []Object
	err := Each(data, func(o Object) error {
		objects = append(objects, o)
		return nil
	})
	return objects, err
}

// Each visits the objects in a file. It goes on after a damaged one, and returns the first error.
func Each(data []byte, visit func(Object) error) error {
	text := withoutPasteMarks(Text(data))
	if start := bytes.TrimSpace(text); len(start) > 0 && (start[0] == '{' || start[0] == '[') {
		// YAML's flow style starts in the same way.
		if visited, err := eachJSON(start, visit); visited || err == nil || eachYAML(text, visit) != nil {
			return err
		}
		return nil
	}
	return eachYAML(text, visit)
}

func eachJSON(text []byte, visit func(Object) error) (visited bool, first error) {
	decoder := json.NewDecoder(bytes.NewReader(text))
	for {
		var value json.RawMessage
		err := decoder.Decode(&value)
		switch rest := text[decoder.InputOffset():]; {
		case errors.Is(err, io.EOF):
			return visited, first
		case err != nil && visited && bytes.HasPrefix(bytes.TrimSpace(rest), []byte("---")):
			return true, cmp.Or(first, eachYAML(rest, visit))
		case errors.Is(err, io.ErrUnexpectedEOF):
			return visited, errors.New("the JSON is cut short")
		case err != nil:
			return visited, errors.New("it is not valid JSON")
		}
		visited, first = true, cmp.Or(first, unpack(value, Object{}, 0, visit))
	}
}

func eachYAML(text []byte, visit func(Object) error) (first error) {
	for _, document := range documents(text) {
		// A list is converted item by item, which bounds the memory and confines any damage.
		list, items := listItems(document)
		for _, item := range items {
			converted, err := toJSON(withoutImages(item.text))
			if err != nil {
				first = cmp.Or(first, yamlError(err, item.line))
				continue
			}
			first = cmp.Or(first, unpack(converted, list, 0, visit))
		}
	}
	return first
}

func toJSON(text []byte) ([]byte, error) {
	converted, err := yaml.YAMLToJSON(text)
	if err == nil {
		return converted, nil
	}
	if converted, retried := yaml.YAMLToJSON(withoutElisions(text)); retried == nil {
		return converted, nil
	}
	return nil, err
}

var errorLine = regexp.MustCompile(`^yaml: line (\d+):`)

func yamlError(err error, linesBefore int) error {
	line := 1
	if match := errorLine.FindStringSubmatch(err.Error()); match != nil {
		_, _ = fmt.Sscan(match[1], &line) // digits always scan
	}
	return fmt.Errorf("it is not valid YAML near line %d", linesBefore+line)
}

// unpack visits an object, or the objects in a list. They take their type from the list if they have none.
func unpack(value []byte, list Object, depth int, visit func(Object) error) (first error) {
	const maxDepth = 4
	var header struct {
		APIVersion string            `json:"apiVersion"`
		Kind       string            `json:"kind"`
		Items      []json.RawMessage `json:"items"`
	}
	var err error
	switch value = bytes.TrimSpace(value); {
	case string(value) == "null":
		return nil
	case depth > maxDepth:
		return errors.New("its lists are nested too deeply")
	case value[0] == '[':
		err = json.Unmarshal(value, &header.Items)
		header.APIVersion, header.Kind = list.APIVersion, cmp.Or(list.Kind, "List")
	default:
		err = json.Unmarshal(value, &header)
	}
	if err != nil {
		return errors.New("it holds something other than Kubernetes objects")
	}
	object := Object{APIVersion: header.APIVersion, Kind: header.Kind, JSON: value}
	if header.Items == nil && !strings.HasSuffix(object.Kind, "List") {
		if kind := strings.TrimSuffix(list.Kind, "List"); object.Kind == "" && kind != "" {
			object.APIVersion, object.Kind = list.APIVersion, kind
		}
		return visit(object)
	}
	for _, item := range header.Items {
		first = cmp.Or(first, unpack(item, object, depth+1, visit))
	}
	return first
}
