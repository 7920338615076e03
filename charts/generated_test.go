package charts

import (
	"encoding/base64"
	"testing"

	"helm.sh/helm/v3/pkg/chart"
)

func TestARandomValueIsFoundAgainInTheLiveSecret(t *testing.T) {
	encoded := func(text string) string { return base64.StdEncoding.EncodeToString([]byte(text)) }
	for _, c := range []struct{ rendered, live, want string }{
		{"NEW", "old", "old"},
		{"size = 2\npassword = NEW\n", "size = 1\npassword = old\n", "old"},
		{"postgres://app:NEW@there/db", "postgres://app:old@here/db", "old"},
		{"OTHER:NEW", "first:old", "old"},
		{encoded("key=NEW"), encoded("key=old"), "old"},
		{"token = NEW\n", "password = old\n", ""},
		{"password = fixed", "password = old", ""},
	} {
		if got, _ := counterpart("NEW", []string{"OTHER", "NEW"}, c.rendered, c.live); got != c.want {
			t.Errorf("in %q as %q: found %q, want %q", c.rendered, c.live, got, c.want)
		}
	}
}

func TestOnlyCallsOfRandomFunctionsAreRerouted(t *testing.T) {
	for template, want := range map[string]string{
		`{{ randAlphaNum 8 | b64enc }}`:           `{{ include "stackctl.randAlphaNum" 8 | b64enc }}`,
		`{{- $id := printf "}}%s" uuidv4 -}}`:     `{{- $id := printf "}}%s" (include "stackctl.uuidv4" 0) -}}`,
		`# randAlpha {{ .Values.randAlpha }}`:     "",
		`{{ fail "use randAlpha" }}{{ $uuidv4 }}`: "",
		`{{/* randAlpha isn't "used }} */}}`:      "",
	} {
		file := &chart.File{Data: []byte(template)}
		showDice(&chart.Chart{Templates: []*chart.File{file}})
		if want == "" {
			want = template
		}
		if got := string(file.Data); got != want {
			t.Errorf("%s became %s", template, got)
		}
	}
}
