package redact

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"sigs.k8s.io/yaml"
)

func object(kind, name, field string, content any) *unstructured.Unstructured {
	return &unstructured.Unstructured{Object: map[string]any{
		"apiVersion": "v1", "kind": kind, "metadata": map[string]any{"name": name, "namespace": "openstack"},
		field: content,
	}}
}

func secret(name, key, text string) *unstructured.Unstructured {
	return object("Secret", name, "stringData", map[string]any{key: text})
}

func encode(t *testing.T, value any) string {
	t.Helper()
	text, err := yaml.Marshal(value)
	if err != nil {
		t.Fatal(err)
	}
	return string(text)
}

func TestASecretsDiffNamesWhatChanged(t *testing.T) {
	for _, c := range []struct{ key, file, want string }{
		{"pin", "a = %d", "  pin: *** (differs)\n"},
		{"app.ini", "[db]\nsize = %d\nsame = 1", "  app.ini:\n    db.size: *** (differs)\n"},
		{"nova.conf", "[DEFAULT]\ndebug = %d", "  nova.conf:\n    DEFAULT.debug: *** (differs)\n"},
		{"app.yaml", "a:\n  b: |\n    inner: %d", "  app.yaml:\n    a.b: *** (differs)\n"},
		{"app.env", "A=\"x\ninner=%d\"", "  app.env:\n    A: *** (differs)\n"},
		{"app.json", `{"tokens": {"x7Kq92mZ%d": "admin"}}`, "  app.json:\n    other lines: *** (differs)\n"},
		{"app.conf", "free line %d", "  app.conf:\n    other lines: *** (differs)\n"},
		{"bad.yaml", "a: [%d", "  bad.yaml:\n    other lines: *** (differs)\n"},
	} {
		before, after := secret("s", c.key, fmt.Sprintf(c.file, 1)), secret("s", c.key, fmt.Sprintf(c.file, 2))
		got := new(Redactor).Diff(before, after, false)
		if got != c.want {
			t.Errorf("got %q, want %q", got, c.want)
		}
	}
}

func TestOnlyOpenStacksFilesShowTheirLines(t *testing.T) {
	for _, c := range []struct{ secret, key, file, want string }{
		{"nova-etc", "nova.conf", "[a]\nworkers = %d", "+ workers = 2\n"},
		{"nova-etc", "nova.conf", "[a]\npassword_expires_days = %d", "+ password_expires_days = 2\n"},
		{"nova-etc", "nova.conf", "[a]\npassword = PLANT%d", "+ password = *** (differs)\n"},
		{"nova-etc", "nova.conf", "[a]\nhmac_keys = PLANT\n  PLANT = %d\nPLANT", "+   *** (differs)\n"},
		{"nova-etc", "nova.conf", "[a]\nconnection = mysql://a:PLANT/x@db%d", "+ connection = mysql://a:***@db2\n"},
		{"nova-etc", "nova.conf", "[a]\nx%d = AQ" + strings.Repeat("PLANT/", 6) + "==", "+ x2 = ***\n"},
		{"horizon-etc", "local_settings", "A = {'PASSWORD': 'PLANT', 'B': %d}", "+ A = {'PASSWORD': '***', 'B': 2}\n"},
		{"keystone-etc", "wsgi-keystone.conf", "Listen PLANT%d", "other lines"},
		{"grafana", "grafana.ini", "[a]\nb = PLANT%d", "a.b: ***"},
	} {
		state := func(n int) *unstructured.Unstructured { return secret(c.secret, c.key, fmt.Sprintf(c.file, n)) }
		got := new(Redactor).Diff(state(1), state(2), true)
		if !strings.Contains(got, c.want) || strings.Contains(got, "PLANT") {
			t.Errorf("got %q, want %q in it", got, c.want)
		}
	}
}

func TestADiffMasksWhatASecretReplaces(t *testing.T) {
	var redactor Redactor
	redactor.Add("new-value")
	state := func(value string) *unstructured.Unstructured {
		return object("Pod", "p", "args", []any{"--licence=" + value})
	}
	got := redactor.Diff(state("old-value"), state("new-value"), false)
	if strings.Contains(got, "-value") || !strings.Contains(got, "+ - --licence=***") {
		t.Errorf("got %q", got)
	}
}

func TestWordsAndNamesStayReadable(t *testing.T) {
	var redactor Redactor
	redactor.AddObject(object("Secret", "s", "stringData", map[string]any{
		"password": "postgres", "target": "shop-api", "where": "openstack", "stage": "production",
		"app.ini": "host = db.shop.svc\nport = 54321\nssl = enabled\nlog = /var/log/shop\ntimeout = 3000s\n",
	}), true, nil)
	redactor.AddObject(object("Service", "shop-api", "spec", nil), true, nil)
	plain := object("ConfigMap", "postgres", "data", map[string]any{
		"postgres": "shop-api in openstack is for production use, with /var/lib/postgres and postgresql",
		"copied":   "db.shop.svc 54321 enabled /var/log/shop 3000s",
	})
	got := encode(t, redactor.Object(plain))
	if got != encode(t, plain) {
		t.Errorf("got %s", got)
	}
	got = redactor.Redact(`tried postgres. Invalid value: "production"`)
	if got != `tried ***. Invalid value: "***"` {
		t.Errorf("got %s", got)
	}
}

func TestAValueInASecretShowsNowhere(t *testing.T) {
	files := []struct{ key, format string }{
		{"p", "%s"}, {"app.ini", "[a]\nb = %s\n"}, {"app.yaml", "a:\n  b: |\n    %s\n"}, {"env", "A='%s'\nB=1\n"},
		{"config", `{"a": [{"b": %q}]}`}, {"dsn", "host=db password='%s' ssl=off"}, {"list", "first\n%s\n"},
		{"hook", "https://chat.test/x?t=%s"},
	}
	for seed := range uint64(300) {
		random := rand.New(rand.NewPCG(seed, 0))
		file := files[random.IntN(len(files))]
		var redactor Redactor
		var secrets, users [2]*unstructured.Unstructured
		for i := range 2 {
			words := make([]string, 1+random.IntN(2)*random.IntN(20))
			for j := range words {
				words[j] = fmt.Sprintf("Zq9%c%x", "/+@-_x"[random.IntN(6)], random.Uint32()|1<<31)
			}
			value := strings.Join(words, " ")
			if file.key == "list" || file.key == "hook" {
				value = words[0]
			}
			secrets[i] = secret("s", file.key, fmt.Sprintf(file.format, value))
			users[i] = object("Pod", "p", "spec", map[string]any{
				"env": []any{map[string]any{"name": "A", "value": value}}, "args": []any{"--a=" + value},
				"file": encode(t, map[string]any{"folded": value}), "replicas": int64(i),
			})
			redactor.AddObject(secrets[i], true, nil)
		}
		shown := encode(t, redactor.Object(secrets[1])) + encode(t, redactor.Object(users[1])) +
			redactor.Diff(secrets[0], secrets[1], false) + redactor.Diff(users[0], users[1], false) +
			redactor.Redact(fmt.Sprintf("invalid: %q", encode(t, users[0])))
		if strings.Contains(shown, "Zq9") || !strings.Contains(shown, "+   replicas: 1") {
			t.Fatalf("seed %d, %s:\n%s", seed, file.key, shown)
		}
	}
}
