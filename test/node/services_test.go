//go:build node

package node_test

import (
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"strings"
	"testing"
)

func (s scenario) glanceAndPlacementFollow(t *testing.T) {
	disk := strings.Repeat("a small disk", 1000)
	address := s.serve(t, func(w http.ResponseWriter, _ *http.Request) { _, _ = io.WriteString(w, disk) })
	s.write(t, "config/image.yaml", fmt.Sprintf("cloud: {images: [{name: small, url: '%s/small.raw', checksum: 'sha256:%x'}]}", address, sha256.Sum256([]byte(disk))))
	const withServices = configs + " -f config/services.yaml -f config/image.yaml"
	t.Log(s.succeed(t, "up --yes --reconfigure"+withServices))
	expectMentions(t, s.succeed(t, "verify"+withServices), "image internal", "placement internal")

	header := http.Header{"X-Auth-Token": {s.issueToken(t).id}}
	get := func(service, path string) []byte {
		_, body, err := s.call(t, service, http.MethodGet, path, "", header)
		must(t, err)
		return body
	}
	expectMentions(t, string(get("placement-api", "/resource_providers")), `"resource_providers"`)
	var listed struct{ Images []struct{ Name, File string } }
	must(t, json.Unmarshal(get("glance-api", "/v2/images"), &listed))
	if len(listed.Images) != 1 || listed.Images[0].Name != "small" || string(get("glance-api", listed.Images[0].File)) != disk {
		t.Errorf("Glance does not hold the one image: %+v", listed)
	}
	s.succeed(t, "plan --exit-code"+withServices)
}
