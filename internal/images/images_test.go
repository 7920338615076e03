package images

import (
	"strings"
	"testing"

	"go.yaml.in/yaml/v3"
)

func TestImagesAreFoundWhereverAnOperatorIsToldThem(t *testing.T) {
	pinned := "r.test:5000/a/b:v1@sha256:" + strings.Repeat("0", 64)
	for object, want := range map[string]string{
		"containers: [{image: busybox}]":                                 "busybox",
		"spec: {pxc: {image: '" + pinned + "'}}":                         pinned,
		"spec: {initImage: 'r.test/a:1'}":                                "r.test/a:1",
		"env: [{name: DEFAULT_RABBITMQ_IMAGE, value: 'rabbitmq:4'}]":     "rabbitmq:4",
		"args: ['--acme-http01-solver-image=r.test/a:1']":                "r.test/a:1",
		"args: ['--prometheus-config-reloader=r.test/a:1']":              "r.test/a:1",
		`data: {pod.yaml: "spec:\n  image: \"r.test/a:1\"\n  port: 80"}`: "r.test/a:1",

		"data: {image_api: 'https://image.test:443/v2', image_format: raw, host: 'a.test:80'}": "",
		"{kind: CustomResourceDefinition, spec: {default: {image: a}}}":                        "",
		"metadata: {annotations: {image: a}}":                                                  "",
		"data: {ROOK_CSI_CEPH_IMAGE: 'r.test/a:1'}":                                            "",
	} {
		var value map[string]any
		err := yaml.Unmarshal([]byte(object), &value)
		if err != nil {
			t.Fatal(err)
		}
		got := strings.Join(Find(value), " ")
		if got != want {
			t.Errorf("%s: found %q, want %q", object, got, want)
		}
	}
}
