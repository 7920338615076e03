// Package schema describes stackctl.yaml as a JSON Schema, for editors.
package schema

import (
	_ "embed"
	"encoding/json"
	"fmt"
	"reflect"
	"strings"
	"time"

	"github.com/invopop/jsonschema"

	"github.com/stackctl/stackctl/config"
)

// descriptions holds the doc comments of the config's fields, by "Type.Field".
//
//go:generate go test . -run TestDescriptionsAreCurrent -update
//go:embed descriptions.json
var descriptions []byte

// JSON returns the schema. Editors offer the names in builtIn under stages.
// No key is required, since any file may be one of several.
func JSON(builtIn []string) ([]byte, error) {
	var comments map[string]string
	if err := json.Unmarshal(descriptions, &comments); err != nil {
		return nil, fmt.Errorf("read the descriptions: %w", err)
	}
	structs := map[reflect.Type]bool{}
	reflector := jsonschema.Reflector{
		FieldNameTag:               "yaml",
		Anonymous:                  true,
		RequiredFromJSONSchemaTags: true,
		Mapper:                     textForms,
		LookupComment: func(owner reflect.Type, field string) string {
			if field != "" {
				structs[owner] = true
			}
			return comments[owner.Name()+"."+field]
		},
	}
	root := reflector.Reflect(config.Stack{})
	for owner := range structs {
		if definition := root.Definitions[owner.Name()]; definition != nil {
			addEnums(definition, owner)
		}
	}
	root.Definitions["Chart"] = &jsonschema.Schema{
		AnyOf: []*jsonschema.Schema{{Type: "string"}, root.Definitions["Chart"]},
	}
	stack := root.Definitions["Stack"]
	stack.PatternProperties = map[string]*jsonschema.Schema{"^x-": jsonschema.TrueSchema}
	stages := stack.Properties.Value("stages")
	stages.Properties = jsonschema.NewProperties()
	for _, name := range builtIn {
		stages.Properties.Set(name, stages.AdditionalProperties)
	}
	data, err := json.MarshalIndent(root, "", "  ")
	return append(data, '\n'), err
}

// textForms covers the types that are not written the way Go holds them.
func textForms(t reflect.Type) *jsonschema.Schema {
	switch t {
	case reflect.TypeFor[time.Duration]():
		return &jsonschema.Schema{Type: "string", Pattern: `^([0-9.]+(ms|s|m|h))+$`}
	case reflect.TypeFor[config.Secret]():
		forms := []*jsonschema.Schema{{Type: "string"}}
		for _, key := range []string{"file", "env"} {
			form := &jsonschema.Schema{
				Type: "object", Properties: jsonschema.NewProperties(),
				Required: []string{key}, AdditionalProperties: jsonschema.FalseSchema,
			}
			form.Properties.Set(key, &jsonschema.Schema{Type: "string"})
			forms = append(forms, form)
		}
		return &jsonschema.Schema{AnyOf: forms}
	}
	return nil
}

func addEnums(definition *jsonschema.Schema, owner reflect.Type) {
	for field := range owner.Fields() {
		allowed, ok := field.Tag.Lookup("enum")
		if !ok {
			continue
		}
		name, _, _ := strings.Cut(field.Tag.Get("yaml"), ",")
		property := definition.Properties.Value(name)
		if property.Items != nil {
			property = property.Items
		}
		for value := range strings.SplitSeq(allowed, ",") {
			property.Enum = append(property.Enum, value)
		}
	}
}
