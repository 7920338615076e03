package openstack

import (
	"os/exec"
	"testing"

	"sigs.k8s.io/yaml"
)

func TestAPasswordStaysTextInBothFormats(t *testing.T) {
	for _, password := range []string{"p@ss/w#r%d$x", "it's \"two\" `words` $(echo)", "off", "0755", "1e3", "a\nb: c"} {
		access := Access{Credentials: Credentials{Password: password}}
		got, err := exec.Command("sh", "-c", string(access.OpenRC())+`printf %s "$OS_PASSWORD"`).Output()
		if err != nil || string(got) != password {
			t.Errorf("the shell read %q as %q, %v", password, got, err)
		}

		// This parser reads YAML 1.1, as OpenStack's clients do.
		var parsed struct {
			Clouds map[string]struct{ Auth map[string]any }
		}
		text, err := access.CloudsYAML("cloud")
		if err != nil {
			t.Fatal(err)
		}
		if err := yaml.Unmarshal(text, &parsed); err != nil || parsed.Clouds["cloud"].Auth["password"] != password {
			t.Errorf("YAML read %q as %v, %v", password, parsed, err)
		}
	}
}
