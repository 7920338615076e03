package main

import (
	"cmp"
	"crypto/tls"
	"crypto/x509"
	"encoding/json"
	"fmt"
	"net"
	"net/http"
	"os"
	"strings"
	"time"
)

const serviceAccount = "/var/run/secrets/kubernetes.io/serviceaccount/"

// dependency holds the fields of an Endpoints object or a Job that say whether it is met.
type dependency struct {
	Subsets []struct{ Addresses []struct{ IP string } }
	Status  struct{ Succeeded int }
}

func (d dependency) met() bool {
	for _, subset := range d.Subsets {
		if len(subset.Addresses) > 0 {
			return true
		}
	}
	return d.Status.Succeeded > 0
}

// awaitDependencies blocks, as OpenStack-Helm's init container does, until the Services and Jobs in the environment are there.
func awaitDependencies() error {
	authority, err := os.ReadFile(serviceAccount + "ca.crt")
	if err != nil {
		return err
	}
	roots := x509.NewCertPool()
	roots.AppendCertsFromPEM(authority)
	client := &http.Client{Timeout: time.Minute, Transport: &http.Transport{TLSClientConfig: &tls.Config{RootCAs: roots}}}
	for variable, pattern := range map[string]string{
		"DEPENDENCY_SERVICE": "/api/v1/namespaces/%s/endpoints/%s",
		"DEPENDENCY_JOBS":    "/apis/batch/v1/namespaces/%s/jobs/%s",
	} {
		for _, item := range strings.FieldsFunc(os.Getenv(variable), func(r rune) bool { return r == ',' }) {
			namespace, name, found := strings.Cut(item, ":")
			if !found {
				namespace, name = "", item
			}
			path := fmt.Sprintf(pattern, cmp.Or(namespace, os.Getenv("NAMESPACE")), name)
			for err := check(client, path); err != nil; err = check(client, path) {
				_, _ = fmt.Fprintln(os.Stdout, "waiting:", err)
				time.Sleep(5 * time.Second)
			}
		}
	}
	return nil
}

func check(client *http.Client, path string) error {
	token, err := os.ReadFile(serviceAccount + "token")
	if err != nil {
		return err
	}
	server := net.JoinHostPort(os.Getenv("KUBERNETES_SERVICE_HOST"), os.Getenv("KUBERNETES_SERVICE_PORT"))
	request, err := http.NewRequest(http.MethodGet, "https://"+server+path, nil)
	if err != nil {
		return err
	}
	request.Header.Set("Authorization", "Bearer "+string(token))
	response, err := client.Do(request)
	if err != nil {
		return err
	}
	defer func() { _ = response.Body.Close() }()
	if response.StatusCode != http.StatusOK {
		return fmt.Errorf("%s: %s", path, response.Status)
	}
	var state dependency
	if err := json.NewDecoder(response.Body).Decode(&state); err != nil {
		return err
	}
	if !state.met() {
		return fmt.Errorf("%s is not ready", path)
	}
	return nil
}
