package e2e

import (
	"encoding/json"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stackctl/stackctl/internal/source"
	"github.com/stackctl/stackctl/manifests"
	"github.com/stackctl/stackctl/test/harness"
)

func TestInitWritesAConfigThatWorksUnedited(t *testing.T) {
	t.Parallel()
	site := harness.Offline(t)
	site.OK("init")
	site.OK("up", "memcached", "--sandbox", "--stand-ins")

	schema, err := os.ReadFile(filepath.Join(site.Dir, "stackctl.schema.json"))
	site.Check(err)
	equal(site, "whether the schema is JSON", json.Valid(schema), true)
	equal(site, "the printed schema", site.OK("schema").Stdout, string(schema))

	site.Config("domian: a.test\nstages: {nova: {needs: [keystoen]}}")
	site.Says(site.Fails("init"), "never overwritten")
	site.Says(site.Fails("validate"), `stackctl.yaml:3: domian: unknown key; did you mean "domain"?`, `stackctl.yaml:4: stages.nova.needs[0]`)
}

func TestFetchNamesEverySourceThatAMirrorLacks(t *testing.T) {
	t.Parallel()
	site := harness.Offline(t)
	site.Env = append(site.Env, "STACKCTL_CACHE="+t.TempDir())
	site.Says(site.Fails("fetch", "--check"), "lacks the sources")
	for _, id := range source.All() {
		site.Flags = append(site.Flags, "--mirror", source.Repository(id)+"=absent")
	}
	site.Says(site.Fails("fetch"), "fetch source atmosphere from absent", "fetch source orc-v2.6.0 from absent")
	site.Says(site.Fails("fetch", "--mirror", "https://example.test/other=absent"), "not a pinned repository")
}

func TestRenderStaysValidWhateverIsMasked(t *testing.T) {
	t.Parallel()
	site := harness.Offline(t)
	site.Config(`profile: aio
domain: cloud.example.test
storage: {none: true}
stages:
  memcached:
    patches:
      - target: {kind: Deployment}
        patch: |
          - {op: add, path: /metadata/annotations, value: {token: planted-token, planted-token.sh: "12345678"}}
          - {op: add, path: /spec/minReadySeconds, value: 12345678}
          - {op: add, path: /metadata/labels/password, value: "12345678"}
`)
	text := site.OK("render", "memcached", "--stand-ins").Stdout
	_, err := manifests.Decode([]byte(text))
	site.Check(err)
	holds(site, text, "token: '***'", "'***.sh': '***'", "minReadySeconds: '***'")
	for line := range strings.Lines(site.OK("render", "memcached", "--stand-ins", "-o", "json").Stdout) {
		equal(site, "whether a line is JSON without secrets", json.Valid([]byte(line)) && !strings.Contains(line, "planted"), true)
	}
}
