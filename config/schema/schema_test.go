package schema

import (
	"bytes"
	"encoding/json"
	"flag"
	"os"
	"strings"
	"testing"

	"github.com/invopop/jsonschema"
	validator "github.com/santhosh-tekuri/jsonschema/v6"
	"go.yaml.in/yaml/v3"
)

var update = flag.Bool("update", false, "rewrite descriptions.json")

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func TestDescriptionsAreCurrent(t *testing.T) {
	var reflector jsonschema.Reflector
	must(t, reflector.AddGoComments("x/y", ".."))
	comments := map[string]string{}
	for name, comment := range reflector.CommentMap {
		if field := strings.TrimPrefix(name, "x."); strings.Count(field, ".") == 1 && field != name {
			comments[field] = strings.Join(strings.Fields(comment), " ")
		}
	}
	current, err := json.MarshalIndent(comments, "", "  ")
	must(t, err)
	if current = append(current, '\n'); *update {
		must(t, os.WriteFile("descriptions.json", current, 0o644))
	} else if !bytes.Equal(current, descriptions) {
		t.Error("descriptions.json is out of date: run go generate ./config/schema")
	}
}

func TestSchemaJudgesConfigs(t *testing.T) {
	data, err := JSON([]string{"keystone"})
	must(t, err)
	if !bytes.Contains(data, []byte("RegionOne by default")) {
		t.Error("the schema lacks the descriptions")
	}
	document, err := validator.UnmarshalJSON(bytes.NewReader(data))
	must(t, err)
	compiler := validator.NewCompiler()
	must(t, compiler.AddResource("schema.json", document))
	schema, err := compiler.Compile("schema.json")
	must(t, err)
	example, err := os.ReadFile("../testdata/stackctl.yaml")
	must(t, err)

	for text, valid := range map[string]bool{
		string(example): true,
		"x-shared: 1":   true,
		"stages: {a: {chart: {repo: r, name: n}, timeout: 1h5m}}": true,
		"database: {existing: {password: {env: A}}}":              true,
		"database: {existing: {password: {vault: A}}}":            false,
		"domian: a":                          false,
		"profile: big":                       false,
		"stages: {keystone: {timeout: 300}}": false,
		"stages: {mine: {chart: {url: x}}}":  false,
	} {
		var value any
		must(t, yaml.Unmarshal([]byte(text), &value))
		if err := schema.Validate(value); (err == nil) != valid {
			t.Errorf("%s: want valid = %t, got %v", text, valid, err)
		}
	}
}
