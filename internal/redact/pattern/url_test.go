package pattern

import "testing"

func TestABareURLKeepsOnlyItsPlace(t *testing.T) {
	for address, want := range map[string]string{
		"/a/path@b?c":                   "/a/path@b?c",
		"https://token@host/c":          "https://host/c",
		"https://a:b/c?d=e@host/c":      "https://host/c",
		"https://host/c?me=a@b&token=c": "https://host/c",
		"oci://a:b@host/c@sha256:abc":   "oci://host/c@sha256:abc",
	} {
		got := BareURL(address)
		if got != want {
			t.Errorf("%s became %s", address, got)
		}
	}
}
