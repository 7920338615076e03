package controlplane

import (
	"crypto/rand"
	"fmt"
	"strings"

	"k8s.io/client-go/rest"
	"k8s.io/client-go/tools/clientcmd"
	"k8s.io/client-go/tools/clientcmd/api"

	"github.com/stackctl/stackctl/internal/sandbox/pki"
)

const (
	adminUser       = "kubernetes-admin"
	simulatorUser   = "sandbox:simulator"
	controllersUser = "sandbox:controllers"
)

// credentials use tokens, since a client certificate costs the API server a signature check per request.
type credentials struct {
	ca, serving, serviceAccounts pki.Pair
	tokens                       map[string]string
}

func newCredentials() (c credentials, err error) {
	c.tokens = map[string]string{adminUser: rand.Text(), simulatorUser: rand.Text(), controllersUser: rand.Text()}
	if c.ca, err = pki.Issue(pki.Subject{CommonName: "kubernetes", CA: true}, nil); err != nil {
		return c, err
	}
	if c.serviceAccounts, err = pki.Issue(pki.Subject{CommonName: "service-accounts"}, nil); err != nil {
		return c, err
	}
	c.serving, err = pki.Issue(pki.Subject{CommonName: APIServer, Hosts: []string{"127.0.0.1", "localhost"}}, &c.ca)
	return c, err
}

func (c credentials) tokenFile() []byte {
	var file strings.Builder
	for user, token := range c.tokens {
		fmt.Fprintf(&file, "%s,%s,%s,system:masters\n", token, user, user)
	}
	return []byte(file.String())
}

func (c *ControlPlane) restConfig(user string) *rest.Config {
	return &rest.Config{
		Host:               fmt.Sprintf("https://127.0.0.1:%d", c.port),
		BearerToken:        c.credentials.tokens[user],
		TLSClientConfig:    rest.TLSClientConfig{CAData: c.credentials.ca.Certificate},
		DisableCompression: true,
		QPS:                -1,
	}
}

func (c *ControlPlane) writeKubeconfig(path, user string) error {
	const name = "sandbox"
	config := c.restConfig(user)
	err := clientcmd.WriteToFile(api.Config{
		Clusters: map[string]*api.Cluster{
			name: {Server: config.Host, CertificateAuthorityData: config.CAData, DisableCompression: true},
		},
		AuthInfos:      map[string]*api.AuthInfo{name: {Token: config.BearerToken}},
		Contexts:       map[string]*api.Context{name: {Cluster: name, AuthInfo: name}},
		CurrentContext: name,
	}, path)
	if err != nil {
		return fmt.Errorf("write %s: %w", path, err)
	}
	return nil
}
