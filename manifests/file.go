package manifests

import (
	"bufio"
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"reflect"
	"slices"
	"strings"

	goyaml "go.yaml.in/yaml/v2"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	utilyaml "k8s.io/apimachinery/pkg/util/yaml"
	"k8s.io/cli-runtime/pkg/resource"

	"github.com/stackctl/stackctl/kube"
)

// file reads one of the user's files with kubectl's library.
func (l *loader) file(name string) ([]Object, error) {
	text, err := l.wholeText(name)
	if err != nil {
		return nil, err
	}
	infos, err := resource.NewLocalBuilder().Unstructured().Stream(bytes.NewReader(text), "the file").Do().Infos()
	if err != nil {
		// The library goes on to quote the object, which may be a Secret.
		reason, _, _ := strings.Cut(err.Error(), " in '")
		return nil, fmt.Errorf("document %d: %s", len(infos)+1, reason)
	}
	var documents []Document
	for i, info := range infos {
		object := &unstructured.Unstructured{Object: info.Object.(runtime.Unstructured).UnstructuredContent()}
		if object.IsList() && !isList(object) {
			return nil, fmt.Errorf("%s has items, so kubectl takes it for a list", kube.RefOf(object))
		}
		documents, err = appendObject(documents, object, nil)
		if err != nil {
			return nil, fmt.Errorf("document %d: %w", i+1, err)
		}
	}
	return objectsOf(documents), nil
}

func toUTF8(raw []byte) ([]byte, error) {
	text, _, err := transform.Bytes(unicode.BOMOverride(transform.Nop), raw)
	return text, err
}

// wholeText returns a file as UTF-8, unless a YAML parser would drop an object of it without a word.
func (l *loader) wholeText(name string) ([]byte, error) {
	raw, err := os.ReadFile(name)
	if err != nil {
		return nil, err
	}
	text, err := toUTF8(raw)
	if err != nil {
		return nil, err
	}
	values, rest := leadingJSON(text)
	reader := utilyaml.NewYAMLReader(bufio.NewReader(bytes.NewReader(bytes.TrimLeft(rest, "\r\n"))))
	for number := len(values) + 1; ; number++ {
		document, err := reader.Read()
		if err != nil {
			return text, nil // the end, or a fault that the parser names
		}
		overridden, err := checkDocument(document)
		if err != nil {
			return nil, fmt.Errorf("document %d: %w", number, err)
		}
		for _, key := range overridden {
			l.notices = append(l.notices, fmt.Sprintf("%s: document %d: only the last %s counts", name, number, key))
		}
	}
}

// leadingJSON splits off the JSON objects that a text starts with.
func leadingJSON(text []byte) (values [][]byte, rest []byte) {
	for utilyaml.IsJSONBuffer(text) {
		var value json.RawMessage
		decoder := json.NewDecoder(bytes.NewReader(text))
		if decoder.Decode(&value) != nil {
			break
		}
		values, text = append(values, value), text[decoder.InputOffset():]
	}
	return values, text
}

// checkDocument refuses two objects in one document, and returns the keys that a later one overrides.
func checkDocument(document []byte) (overridden []string, err error) {
	var first goyaml.MapSlice
	decoder := goyaml.NewDecoder(bytes.NewReader(document))
	if decoder.Decode(&first) != nil {
		return nil, nil // empty, or a fault that the parser names
	}
	overridden = overriddenKeys(first, "")
	more := !errors.Is(decoder.Decode(new(any)), io.EOF)
	if more || slices.Contains(overridden, "kind") || slices.Contains(overridden, "metadata") {
		return nil, errors.New("more follows its first object: is a line with --- missing?")
	}
	return overridden, nil
}

func overriddenKeys(value any, path string) (keys []string) {
	switch value := value.(type) {
	case []any:
		for _, item := range value {
			keys = append(keys, overriddenKeys(item, path)...)
		}
	case goyaml.MapSlice:
		seen := map[string]any{}
		for _, item := range value {
			key := path + fmt.Sprint(item.Key)
			if earlier, repeated := seen[key]; repeated && !reflect.DeepEqual(earlier, item.Value) {
				keys = append(keys, key)
			}
			seen[key] = item.Value
			keys = append(keys, overriddenKeys(item.Value, key+".")...)
		}
	}
	return keys
}
