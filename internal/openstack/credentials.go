package openstack

import (
	"bytes"
	"errors"
	"fmt"

	"al.essio.dev/pkg/shellescape"
	"go.yaml.in/yaml/v3"
)

// Access is what a client outside the cluster needs in order to log in.
type Access struct {
	Credentials
	AuthURL string
	// CAFile is empty if the system's roots will do.
	CAFile string
}

// CloudsYAML returns a clouds.yaml that holds one cloud.
func (a Access) CloudsYAML(name string) ([]byte, error) {
	type cloud struct {
		Auth     map[string]string `yaml:"auth"`
		Region   string            `yaml:"region_name"`
		Identity int               `yaml:"identity_api_version"`
		CAFile   string            `yaml:"cacert,omitempty"`
	}
	auth := map[string]string{
		"auth_url": a.AuthURL, "username": a.Username, "password": a.Password,
		"project_name": a.Project, "user_domain_name": a.Domain, "project_domain_name": a.Domain,
	}
	var text bytes.Buffer
	encoder := yaml.NewEncoder(&text)
	encoder.SetIndent(2)
	clouds := map[string]map[string]cloud{"clouds": {name: {auth, a.Region, 3, a.CAFile}}}
	err := errors.Join(encoder.Encode(clouds), encoder.Close())
	return text.Bytes(), err
}

// OpenRC returns a script for a POSIX shell to source.
func (a Access) OpenRC() []byte {
	var script []byte
	for _, variable := range [][2]string{
		{"AUTH_URL", a.AuthURL}, {"IDENTITY_API_VERSION", "3"}, {"REGION_NAME", a.Region},
		{"USER_DOMAIN_NAME", a.Domain}, {"USERNAME", a.Username}, {"PASSWORD", a.Password},
		{"PROJECT_DOMAIN_NAME", a.Domain}, {"PROJECT_NAME", a.Project}, {"CACERT", a.CAFile},
	} {
		if variable[1] == "" {
			script = fmt.Appendf(script, "unset OS_%s\n", variable[0])
		} else {
			script = fmt.Appendf(script, "export OS_%s=%s\n", variable[0], shellescape.Quote(variable[1]))
		}
	}
	return script
}
