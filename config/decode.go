package config

import (
	"encoding"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strconv"
	"strings"
	"time"

	"go.yaml.in/yaml/v3"
)

// selfDecoder is a type that may be written in more than one form.
type selfDecoder interface {
	decode(d *document, node *yaml.Node, key string)
}

// decode lays node over what target already holds, which is how a later file
// wins: mappings merge, anything else replaces, and null restores the default.
//
// Beside yaml, a field may have these tags:
//
//	enum:"a,b"     the only values allowed, for text or a list of text
//	path:"true"    a path, or a list of them, relative to the file that gives it
//	choice:"name"  fields that share the name exclude each other
func (d *document) decode(node *yaml.Node, key string, target reflect.Value, tag reflect.StructTag) {
	if isNull(node) {
		target.SetZero()
		return
	}
	switch pointer := target.Addr().Interface().(type) {
	case selfDecoder:
		pointer.decode(d, node, key)
		return
	case *Values:
		if d.expect(node, key, yaml.MappingNode) {
			*pointer = Merge(*pointer, d.values(node, key))
		}
		return
	case encoding.TextUnmarshaler:
		if d.expect(node, key, yaml.ScalarNode) {
			if err := pointer.UnmarshalText([]byte(node.Value)); err != nil {
				d.fail(node, key, "%v", err)
			}
		}
		return
	}
	switch target.Kind() {
	case reflect.Pointer:
		if target.IsNil() {
			target.Set(reflect.New(target.Type().Elem()))
		}
		d.decode(node, key, target.Elem(), tag)
	case reflect.Struct:
		d.decodeStruct(node, key, target)
	case reflect.Map:
		d.decodeMap(node, key, target, tag)
	case reflect.Slice:
		d.decodeList(node, key, target, tag)
	default:
		if d.expect(node, key, yaml.ScalarNode) {
			d.decodeScalar(node, key, target, tag)
		}
	}
}

func (d *document) expect(node *yaml.Node, key string, kind yaml.Kind) bool {
	if node.Kind != kind {
		names := map[yaml.Kind]string{
			yaml.MappingNode: "a mapping", yaml.SequenceNode: "a list", yaml.ScalarNode: "a single value",
		}
		d.fail(node, key, "expected %s, found %s", names[kind], names[node.Kind])
	}
	return node.Kind == kind
}

func (d *document) decodeStruct(node *yaml.Node, key string, target reflect.Value) {
	if !d.expect(node, key, yaml.MappingNode) {
		return
	}
	names, fields := fieldsOf(target.Type())
	chosen := map[string]string{}
	for name, value := range entries(node) {
		inner := child(key, name.Value)
		index := slices.Index(names, name.Value)
		if index < 0 {
			// Top-level x- keys give anchors a home.
			if !strings.HasPrefix(inner, "x-") {
				d.fail(name, inner, "unknown key%s", suggestOrList(name.Value, names))
			}
			continue
		}
		field := fields[index]
		d.positions[inner] = position{d.file, name.Line}
		d.decode(value, inner, target.FieldByIndex(field.Index), field.Tag)
		if choice := field.Tag.Get("choice"); choice != "" && !target.FieldByIndex(field.Index).IsZero() {
			if rival, taken := chosen[choice]; taken {
				d.fail(name, inner, "give either %s or %s, not both", rival, name.Value)
			}
			chosen[choice] = name.Value
		}
	}
	for i, field := range fields {
		if winner, ok := chosen[field.Tag.Get("choice")]; ok && winner != names[i] {
			target.FieldByIndex(field.Index).SetZero()
		}
	}
}

func fieldsOf(t reflect.Type) (names []string, fields []reflect.StructField) {
	for _, field := range reflect.VisibleFields(t) {
		if name, _, _ := strings.Cut(field.Tag.Get("yaml"), ","); name != "" && name != "-" {
			names, fields = append(names, name), append(fields, field)
		}
	}
	return names, fields
}

func suggestOrList(word string, candidates []string) string {
	if suggestion := Suggest(word, candidates); suggestion != "" || len(candidates) == 0 {
		return suggestion
	}
	return "; expected one of " + strings.Join(candidates, ", ")
}

func (d *document) decodeMap(node *yaml.Node, key string, target reflect.Value, tag reflect.StructTag) {
	if !d.expect(node, key, yaml.MappingNode) {
		return
	}
	if target.IsNil() {
		target.Set(reflect.MakeMap(target.Type()))
	}
	for name, value := range entries(node) {
		inner, index := child(key, name.Value), reflect.ValueOf(name.Value).Convert(target.Type().Key())
		d.positions[inner] = position{d.file, name.Line}
		element, earlier := reflect.New(target.Type().Elem()).Elem(), target.MapIndex(index)
		if earlier.IsValid() {
			element.Set(earlier)
		}
		d.decode(value, inner, element, tag)
		if isNull(value) && earlier.IsValid() {
			element = reflect.Value{}
		}
		target.SetMapIndex(index, element)
	}
}

func (d *document) decodeList(node *yaml.Node, key string, target reflect.Value, tag reflect.StructTag) {
	if !d.expect(node, key, yaml.SequenceNode) {
		return
	}
	target.Set(reflect.MakeSlice(target.Type(), len(node.Content), len(node.Content)))
	for i, value := range node.Content {
		d.positions[item(key, i)] = position{d.file, value.Line}
		if isNull(value) {
			d.fail(value, item(key, i), "the entry is empty")
		}
		d.decode(value, item(key, i), target.Index(i), tag)
	}
}

// decodeScalar goes by the field's type, not YAML's guess, so text arrives as it was typed.
func (d *document) decodeScalar(node *yaml.Node, key string, target reflect.Value, tag reflect.StructTag) {
	text := node.Value
	switch {
	case target.Type() == reflect.TypeFor[time.Duration]():
		duration, err := time.ParseDuration(text)
		if err != nil || duration <= 0 {
			d.fail(node, key, "expected a duration such as 90s or 15m, found %q", text)
		}
		target.SetInt(int64(duration))
	case target.Kind() == reflect.Bool:
		if node.ShortTag() != "!!bool" {
			d.fail(node, key, "expected true or false without quotes, found %q", text)
		}
		target.SetBool(strings.EqualFold(text, "true"))
	case target.CanInt(), target.CanUint(), target.CanFloat():
		_, exact := scalar(node)
		_, err := strconv.Atoi(text)
		whole := err == nil && exact
		if (!target.CanFloat() && !whole) || node.Decode(target.Addr().Interface()) != nil {
			d.fail(node, key, "expected a plain decimal number, found %q", text)
		}
	case tag.Get("path") != "":
		target.SetString(d.path(node, key))
	default:
		if allowed := tag.Get("enum"); allowed != "" && !slices.Contains(strings.Split(allowed, ","), text) {
			d.fail(node, key, "unknown value %q%s", text, suggestOrList(text, strings.Split(allowed, ",")))
			return
		}
		target.SetString(text)
	}
}

// path makes a path absolute, starting from the file that gives it. URLs are left alone.
func (d *document) path(node *yaml.Node, key string) string {
	path := node.Value
	if first, _, _ := strings.Cut(path, "/"); path == "" || filepath.IsAbs(path) || strings.Contains(first, ":") {
		return path
	}
	base, err := filepath.Abs(filepath.Dir(d.file))
	if rest, ok := strings.CutPrefix(path, "~/"); ok {
		path = rest
		base, err = os.UserHomeDir()
	}
	if err != nil {
		d.fail(node, key, "%v", err)
	}
	return filepath.Join(base, path)
}
