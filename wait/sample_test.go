package wait

import (
	"encoding/json"
	"regexp"
	"testing"

	"k8s.io/apimachinery/pkg/util/yaml"
)

func TestASampleMeetsItsSchemasBounds(t *testing.T) {
	for text, want := range map[string]string{
		"{type: object, minProperties: 1, properties: {a: {type: object}, b: {type: boolean}}}":              `{"b":false}`,
		"{type: object, minProperties: 1, required: [b], properties: {a: {type: string}, b: {minimum: 80}}}": `{"b":80}`,
		"{type: object, minProperties: 1, additionalProperties: {type: string}}":                             `{"probe0":"probe"}`,
		"{type: array, minItems: 2, items: {type: string, minLength: 6}}":                                    `["probex","probex"]`,
		"{type: string, pattern: '^v[0-9]+$'}":                                                               `"v0"`,
	} {
		var schema map[string]any
		if err := yaml.Unmarshal([]byte(text), &schema); err != nil {
			t.Fatal(err)
		}
		if got, err := json.Marshal(minimal(schema)); err != nil || string(got) != want {
			t.Errorf("%s gave %s (%v), want %s", text, got, err, want)
		}
	}
	for _, pattern := range []string{`^[a-z]+$`, `^([a-z0-9]{6})\.([a-z0-9]{16})$`, `^(https?|ftp)://[^/]+/.+$`, `^[!-%]{2,}$`} {
		if text := matching(pattern, "probe"); !regexp.MustCompile(pattern).MatchString(text) {
			t.Errorf("%q does not match %s", text, pattern)
		}
	}
}
