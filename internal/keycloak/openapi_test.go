//go:build openapi

package keycloak_test

import (
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"os"
	"path"
	"regexp"
	"slices"
	"strings"
	"testing"
)

type schema struct {
	Ref                  string `json:"$ref"`
	Type, Format         string
	Properties           map[string]schema
	Items                *schema
	AdditionalProperties *schema
}

type operation struct {
	Parameters  []struct{ Name, In string }
	RequestBody struct {
		Content map[string]struct{ Schema schema }
	}
}

type description struct {
	Paths      map[string]map[string]json.RawMessage
	Components struct{ Schemas map[string]schema }
}

// TestEveryRequestIsInThePublishedAPI reads Keycloak's openapi.json from the path in KEYCLOAK_OPENAPI.
func TestEveryRequestIsInThePublishedAPI(t *testing.T) {
	var api description
	data, err := os.ReadFile(os.Getenv("KEYCLOAK_OPENAPI"))
	if err == nil {
		err = json.Unmarshal(data, &api)
	}
	if err != nil {
		t.Fatalf("KEYCLOAK_OPENAPI must name Keycloak's openapi.json: %v", err)
	}

	// These runs take every path through the package: creating, registering and correcting.
	r := start(t)
	missing := true
	r.refuse = func(request *http.Request) int {
		switch last := path.Base(request.URL.Path); {
		case last == "CONFIGURE_TOTP" && missing:
			return http.StatusNotFound
		case last == "register-required-action":
			missing = false
			return http.StatusNoContent
		}
		return 0
	}
	r.console(t, http.MethodPut, r.rolesMapper(t, r.converge(t, "Staff", "one")), `{"config": {}}`)
	r.converge(t, "People", "two")

	operations := map[string]bool{}
	for _, sent := range r.requests {
		name, err := api.check(sent)
		if operations[name] = true; err != nil {
			t.Errorf("%s %s: %v", sent.method, sent.path, err)
		}
	}
	t.Logf("%d requests to %d operations", len(r.requests), len(operations))
}

func (d description) check(sent request) (name string, err error) {
	for template, methods := range d.Paths {
		pattern := regexp.MustCompile(`\{[^}]*\}`).ReplaceAllString(template, `[^/]+`)
		declared := methods[strings.ToLower(sent.method)]
		if declared == nil || !regexp.MustCompile("^"+pattern+"$").MatchString(sent.path) {
			continue
		}
		var op operation
		if err := json.Unmarshal(declared, &op); err != nil {
			return "", err
		}
		return sent.method + template, d.checkOperation(op, sent)
	}
	return "", errors.New("no such operation")
}

func (d description) checkOperation(op operation, sent request) error {
	query, err := url.ParseQuery(sent.query)
	for name := range query {
		if !slices.Contains(op.Parameters, struct{ Name, In string }{name, "query"}) {
			return fmt.Errorf("no parameter %s", name)
		}
	}
	if err != nil || len(sent.body) == 0 {
		return err
	}
	body := op.RequestBody.Content["application/json"].Schema
	if body.Format == "binary" {
		// Creating a realm is described as an upload. What is uploaded is the realm.
		body = schema{Ref: "RealmRepresentation"}
	}
	var value any
	if err := json.Unmarshal(sent.body, &value); err != nil {
		return err
	}
	return d.checkValue("body", body, value)
}

func (d description) checkValue(at string, s schema, value any) (err error) {
	if s.Ref != "" {
		s = d.Components.Schemas[path.Base(s.Ref)]
	}
	found := map[string]string{
		"string": "string", "bool": "boolean", "float64": "integer", "[]interface {}": "array", "map[string]interface {}": "object",
	}[fmt.Sprintf("%T", value)]
	if found != s.Type {
		return fmt.Errorf("%s is a %s, and the API has %q there", at, found, s.Type)
	}
	items, _ := value.([]any)
	for _, item := range items {
		if err := d.checkValue(at+"[]", *s.Items, item); err != nil {
			return err
		}
	}
	fields, _ := value.(map[string]any)
	for key, field := range fields {
		inner, declared := s.Properties[key]
		if !declared && s.AdditionalProperties != nil {
			inner = *s.AdditionalProperties
		}
		if err := d.checkValue(at+"."+key, inner, field); err != nil {
			return err
		}
	}
	return nil
}
