package redact

import (
	"cmp"
	"encoding/base64"
	"encoding/json"
	"fmt"
	"net/url"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/stackctl/stackctl/config"
)

func TestNoEncodingOfASecretSurvives(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		const mark = "Zq9Zq9"
		secret := mark + rapid.StringMatching(`[ -~]{4,30}`).Draw(t, "rest")
		var redactor Redactor
		redactor.Add(secret)
		inJSON, _ := json.Marshal(secret)
		for _, text := range []string{
			secret, fmt.Sprintf("%q", secret), string(inJSON),
			url.QueryEscape(secret), url.PathEscape(secret), url.UserPassword("u", secret).String(),
		} {
			if masked := redactor.Redact("<" + text + ">"); strings.Contains(masked, mark) {
				t.Fatalf("%s became %s", text, masked)
			}
		}
		file := rapid.StringMatching(`[a-z]{0,5}`).Draw(t, "before") + secret + "\n"
		masked := redactor.Redact(base64.StdEncoding.EncodeToString([]byte(file)))
		if !strings.Contains(masked, Mask) {
			t.Fatalf("%q in base64 became %s", file, masked)
		}
	})
}

func TestALogLosesItsSecretsAndKeepsTheRest(t *testing.T) {
	for _, c := range []struct{ key, value, log, want string }{
		{"pin", "4711-0815", "pin 4711-0815 refused", "pin *** refused"},
		{"OS_PASSWORD", "letmein", "tried letmein", "tried ***"},
		{"OS_USERNAME", "keystone", "keystone is down", "keystone is down"},
		{"OS_USERNAME", "neutron-test", "neutron-test is locked", "neutron-test is locked"},
		{"OS_AUTH_URL", "http://identity.test/v3", "GET http://identity.test/v3", "GET http://identity.test/v3"},
		{"DB_CONNECTION", "mysql://nova:p%40ssword@db/nova", "db refused p@ssword", "db refused ***"},
		{"hook", "https://chat.test/services/T0/B0/0123456789abcdef",
			"POST https://chat.test/services/T0/B0/0123456789abcdef", "POST https://chat.test***"},
		{"nova.conf", "auth_type = password\nhost = compute-1\npassword = s3cr3t\n",
			"compute-1: password s3cr3t", "compute-1: password ***"},
		{"clouds.json", "{\n \"token\": \"abc123\",\n \"user\": \"operator\"\n}", "operator abc123", "operator ***"},
		{"tls.key", "-----BEGIN KEY-----\nMIIEvQIBADANBgkqhkiG\nAB==\n-----END KEY-----",
			"  MIIEvQIBADANBgkqhkiG", "  ***"},
		{"wrapped", "MIIEvQIBADANBgkqhkiG\nMIIEvQIBADANBgkqhk==", "MIIEvQIBADANBgkqhkiG", "***"},
	} {
		got := new(Redactor).MaskLog(c.log, []map[string][]byte{{c.key: []byte(c.value)}})
		if got != c.want {
			t.Errorf("%s: got %q, want %q", c.key, got, c.want)
		}
	}
}

func TestValuesAreKnownByTheirKeyOrVariable(t *testing.T) {
	var redactor Redactor
	redactor.AddValues(map[string]any{
		"auth": map[string]any{"adminPassword": "first", "existingSecret": "shop-auth", "user": "alice"},
		"env": []any{
			map[string]any{"name": "API_TOKEN", "value": "second"}, map[string]any{"name": "MODE", "value": "quick"},
		},
	})
	got, want := redactor.Redact("first second shop-auth alice quick"), "*** *** shop-auth alice quick"
	if got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestSecretsThatNoSecretHoldsAreMasked(t *testing.T) {
	for _, text := range []string{
		`password = planted`, `{"client_secret": "two planted"}`, `mysql --password planted`, `mysql://nova:planted@db`,
		`X-Auth-Token: planted`, `Authorization: Bearer planted-token`,
		"-----BEGIN RSA PRIVATE KEY-----\nplanted\n-----END",
		"gAAAAA" + strings.Repeat("planted", 8),
		"private_key = -----BEGIN RSA PRIVATE KEY-----\nplanted\n-----END", `X-Auth-Token: Bearer planted-token`,
		"planted\nAB==\n-----END PRIVATE KEY-----",
	} {
		if masked := new(Redactor).MaskLog(text, nil); strings.Contains(masked, "planted") {
			t.Errorf("%q is left as %q", text, masked)
		}
	}
	if plain := `secret "keystone-etc" not found`; new(Redactor).MaskLog(plain, nil) != plain {
		t.Errorf("%q became %q", plain, new(Redactor).MaskLog(plain, nil))
	}
}

func TestCephsKeysAreMaskedPlainAndInBase64(t *testing.T) {
	key := "AQ" + strings.Repeat("Bx+/", 9) + "=="
	encode := func(text string) string { return base64.StdEncoding.EncodeToString([]byte(text)) }
	harmless := "+ echo " + encode("a sentence that holds no key at all")
	for log, want := range map[string]string{
		"\tkey = " + key:                                 "\tkey = ***",
		"+ ENCODED_KEYRING=" + encode(key+"\n"):          "+ ENCODED_KEYRING=***",
		"++ echo " + encode(key):                         "++ echo ***",
		"keyring: " + encode("[client.a]\n\tkey = "+key): "keyring: ***",
		harmless: harmless,
	} {
		if got := new(Redactor).MaskLog(log, nil); got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}

func TestURLsLoseOnlyTheirCredentials(t *testing.T) {
	for text, want := range map[string]string{
		"postgres://app:a/b@db/app":            "postgres://app:***@db/app",
		"postgres://app:12/b@c@db/app":         "postgres://app:***@db/app",
		"redis://:abc@cache":                   "redis://:***@cache",
		"rabbit://a:one@h1:5672,a:two@h2/nova": "rabbit://a:***@h1:5672,a:***@h2/nova",
		"get https://abc123@host/c: refused":   "get https://***@host/c: refused",
		"https://abc:x-oauth-basic@host":       "https://***:***@host",
		"https://host/c?ref=main&token=abc: 1": "https://host/c?ref=main&token=***: 1",
		"https://host/c?t=x7Kq92mZp0Lw83nB":    "https://host/c?t=***",
		"app:a/b@tcp(db:3306)/app":             "app:***@tcp(db:3306)/app",
		"oci://host:5000/c@sha256:abc":         "",
		"https://a.test:8443/users/me@b.test":  "",
		"ssh://git@host/c":                     "",
		"mysql://nova:${PASSWORD}@db":          "",
		"https://host/api?timeout=10s":         "",
	} {
		got := new(Redactor).Redact(text)
		if got != cmp.Or(want, text) {
			t.Errorf("%s became %s", text, got)
		}
	}
}

func TestTheConfigsSecretsAreKnown(t *testing.T) {
	var redactor Redactor
	redactor.AddConfig(&config.Stack{
		Database: config.Database{Existing: &config.Server{Host: "db.test", Password: "typed-1"}},
		Stages: map[string]config.Stage{"shop": {
			Chart:  &config.Chart{Repo: "https://in-repo@charts.test"},
			Values: config.Values{"dbPass": 4711081, "args": []any{"--token", "a-flag", "--mode", "quick"}},
		}},
	})
	got := redactor.Redact("db.test typed-1 in-repo 4711081 a-flag quick")
	if got != "db.test *** *** *** *** quick" {
		t.Errorf("got %q", got)
	}
}
