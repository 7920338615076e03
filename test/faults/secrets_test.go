package faults

import (
	"bytes"
	"compress/gzip"
	"encoding/base64"
	"encoding/json"
	"fmt"
	"html"
	"io"
	"net/http"
	"net/url"
	"os"
	"path/filepath"
	"strconv"
	"strings"

	"filippo.io/age"

	"github.com/stackctl/stackctl/internal/secrets"
	"github.com/stackctl/stackctl/kube"
)

// planted are the marked values, by where the user puts them.
func planted() map[string]string {
	values := map[string]string{"database": awkward}
	for _, place := range []string{"broker", "built-in values", "own values", "variable in values", "chart default", "chart template", "manifest", "manifest file", "other's Secret"} {
		values[place] = "Zq9/" + base64.RawURLEncoding.EncodeToString([]byte(place)) + "+@<7>"
	}
	return values
}

func formsOf(value string) []string {
	quoted := strconv.Quote(value)
	inJSON, _ := json.Marshal(value)
	return []string{value, quoted[1 : len(quoted)-1], string(inJSON[1 : len(inJSON)-1]), base64.StdEncoding.EncodeToString([]byte(value)), base64.URLEncoding.EncodeToString([]byte(value)), url.QueryEscape(value), url.PathEscape(value)}
}

// quoting returns a line that holds each form of the values.
func quoting(values map[string]string) string {
	text := "quoted:"
	for _, value := range values {
		text += " " + strings.Join(formsOf(value), " ")
	}
	return text
}

// plant writes a stack that holds the values. Each edition differs, so that plans have diffs to show.
func (r rig) plant(values map[string]string, edition int, more ...string) {
	r.Config(smallCloud + existingServers(values["database"], values["broker"]) + only("keystone", "memcached") + fmt.Sprintf(`
  keystone: {values: {conf: {keystone: {DEFAULT: {edition: %d}, ldap: {password: %q}}}}}
  shop: {chart: ./shop, namespace: shop, values: {edition: %[1]d, apiToken: %[3]q, env: [{name: DB_PASSWORD, value: %q}]}}
  till: {manifests: ./till, namespace: shop}
`, edition, values["built-in values"], values["own values"], values["variable in values"]))
	r.chart("shop", append(more,
		fmt.Sprintf("{apiVersion: v1, kind: Secret, metadata: {name: shop}, stringData: {edition: e{{ .Values.edition }}, licence: %q, dsn: {{ quote .Values.dsn }} }}", values["chart template"]),
		"{apiVersion: v1, kind: ConfigMap, metadata: {name: shop}, data: {edition: e{{ .Values.edition }}, url: 'https://shop.example.test/?t={{ urlquery .Values.apiToken }}', variable: {{ toJson .Values.env | b64enc }} }}")...)
	r.Write("shop/values.yaml", fmt.Sprintf("dsn: %q", values["chart default"]))
	r.Write("till/secret.yaml", fmt.Sprintf("{apiVersion: v1, kind: Secret, metadata: {name: till}, stringData: {pin: %q, till.conf: %q}}",
		values["manifest"], fmt.Sprintf("edition = %d\npassword = %s\n", edition, values["manifest file"])))
}

func plantSecrets(r rig) {
	values, scratch := planted(), r.T.TempDir()
	r.Env, r.Flags = append(r.Env[:1:1], "TMPDIR="+scratch, "STACKCTL_CACHE="+scratch), append(r.Flags[:len(r.Flags):len(r.Flags)], "--verbose")
	printed := map[string]string{}
	run := func(code int, line string, phrases ...string) {
		r.T.Helper()
		printed[fmt.Sprintf("command %d, %s", len(printed), line)] = r.exits(code, r.Start(strings.Fields(line)...), phrases...).Text()
	}
	reports := func(name string) string {
		return fmt.Sprintf(" --junit %s.xml --report %[1]s.html --diagnose-on-failure %[1]s.tar.gz", filepath.Join(scratch, name))
	}
	r.Config(smallCloud + existingServers("Zq9 with a space", awkward))
	run(1, "validate", "database.existing.password")

	r.plant(values, 1)
	run(0, "render", "kind: Secret")
	run(0, "render -o json")
	run(0, "up -o json")
	r.requireRawPasswords()
	stored, err := r.Client.SecretData(r.T.Context(), kube.Namespace, secrets.SecretName)
	r.Check(err)
	for name, value := range stored {
		values[name] = string(value)
	}
	r.plant(values, 2)
	run(0, "plan", "+ edition = 2", "till.conf:", "edition: *** (differs)")
	run(0, "status -o json")
	run(0, "upgrade keystone shop till")
	run(0, "rollback shop")

	// The API server quotes a value that it rejects.
	r.plant(values, 2, fmt.Sprintf("{apiVersion: v1, kind: ConfigMap, metadata: {name: bad, labels: {a: %q}}}", values["chart template"]))
	run(1, "upgrade shop", "Invalid value")

	// A log may quote any Secret that its pod reads, even one that stackctl has never seen.
	r.Create(fmt.Sprintf("{apiVersion: v1, kind: Secret, metadata: {name: theirs, namespace: shop}, stringData: {pin: %q}}", values["other's Secret"]))
	r.plant(values, 3, strings.Replace(job("sync", postHook, "sandbox.stackctl/fail: oops"), "name: main,", "name: main, envFrom: [{secretRef: {name: theirs}}],", 1))
	const fromNowhere = "Zq9-held-by-no-Secret"
	log := quoting(values) + "\nconnecting with password=" + fromNowhere
	shopLog := func(request *http.Request) bool { return pathHas("/shop/pods/")(request) && pathHas("/log")(request) }
	r.Inject(when(shopLog, func(w http.ResponseWriter, _ *http.Request, _ http.Handler) { _, _ = io.WriteString(w, log) }))
	run(1, "up"+reports("log"), "| quoted: ***", "| connecting with password=***")
	run(0, "diagnose --file "+filepath.Join(scratch, "diagnosis.tar.gz"))

	r.plant(values, 4)
	theirs := values["other's Secret"]
	delete(values, "other's Secret")
	r.Inject(when(pathHas("/shop/configmaps/shop"), answer(http.StatusUnprocessableEntity, quoting(values))))
	run(1, "up -o json"+reports("error"), "quoted: ***")
	run(1, "plan", "quoted: ***")
	values["other's Secret"] = theirs
	r.Inject(pass)

	identity, err := age.GenerateX25519Identity()
	r.Check(err)
	backup := filepath.Join(scratch, "backup.age")
	run(0, "secrets export "+backup+" --recipient "+identity.Recipient().String())
	if info, err := os.Stat(backup); err != nil || info.Mode().Perm() != 0o600 {
		r.T.Errorf("the backup is not private: %v, %v", info, err)
	}
	run(0, "down shop till --delete-data")

	// The audit log holds every URL, and so the arguments of each command run in a pod.
	for _, request := range r.Audit() {
		printed["the requests"] += request.URI
	}
	files, err := filepath.Glob(filepath.Join(scratch, "*.*"))
	r.Check(err)
	for _, file := range files {
		printed[file] = r.textOf(file)
	}
	if len(files) != 8 || !strings.Contains(printed[filepath.Join(scratch, "diagnosis.tar.gz")], "quoted: ***") {
		r.T.Errorf("a file is missing, or the diagnosis lacks the log: %v", files)
	}
	values["refused password"], values["a log"] = "Zq9 with a space", fromNowhere
	for where, text := range printed {
		for name, value := range values {
			for _, form := range formsOf(value) {
				if strings.Contains(text, form) {
					r.T.Errorf("%s shows the secret from %s as %s", where, name, form)
				}
			}
		}
	}
}

// textOf unpacks an archive, and undoes the escaping of HTML and XML.
func (r rig) textOf(file string) string {
	content, err := os.ReadFile(file)
	r.Check(err)
	if strings.HasSuffix(file, ".gz") {
		archive, err := gzip.NewReader(bytes.NewReader(content))
		r.Check(err)
		content, err = io.ReadAll(archive)
		r.Check(err)
	}
	return html.UnescapeString(string(content))
}
