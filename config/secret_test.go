package config_test

import (
	"fmt"
	"strings"
	"testing"
)

func TestSecretsComeFromTextFileOrEnvironmentAndNeverPrint(t *testing.T) {
	t.Setenv("BROKER", "planted-env")
	stack, _ := load(t, map[string]string{
		"site/c.yaml": header + `
database: {existing: {host: db, password: {file: db.txt}}}
rabbitmq: {existing: {host: mq, username: admin, password: {env: BROKER}}}
tls: {acme: {email: a@example.test, secrets: {dns: {a: 0755, b: 'planted@/#%$"{{}}'}}}}`,
		"site/db.txt": "\ufeffplanted-file\r\n",
	}, "site/c.yaml")

	dns := stack.TLS.ACME.Secrets["dns"]
	equal(t, []string{string(stack.Database.Existing.Password), string(stack.RabbitMQ.Existing.Password)},
		[]string{"planted-file", "planted-env"})
	equal(t, []string{string(dns["a"]), string(dns["b"])}, []string{"0755", `planted@/#%$"{{}}`})
	if text := fmt.Sprintf("%v %+[1]v %#[1]v %q %v", *stack.Database.Existing, stack.RabbitMQ.Existing.Password, *stack.TLS.ACME); strings.Contains(text, "planted") {
		t.Errorf("printed %s", text)
	}
}

func TestErrorsNeverQuoteASecret(t *testing.T) {
	for _, password := range []string{"*70707", "!70707", "&70707", "{70707}", "[70707]", "@70707", "'70707", "070707"} {
		for _, place := range []string{"database:\n existing:\n  host: a\n  password: %s\n", "stages:\n nova:\n  values:\n   password: %s\n"} {
			if _, err := parse(header + fmt.Sprintf(place, password)); strings.Contains(fmt.Sprint(err), "70707") {
				t.Errorf("%s: %v", password, err)
			}
		}
	}
}
