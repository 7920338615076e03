//go:build node

package node_test

import (
	"context"
	"encoding/json"
	"fmt"
	"io"
	"net"
	"net/http"
	"strings"
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/kubernetes"
	"k8s.io/client-go/tools/clientcmd"
)

// The test looks at the guest's cluster and OpenStack without stackctl's code, through the guest's sshd.

const kubeconfig = "/root/.kube/stackctl"

func (g *guest) cluster(t *testing.T) *kubernetes.Clientset {
	t.Helper()
	settings, err := clientcmd.RESTConfigFromKubeConfig([]byte(g.run(t, "cat "+kubeconfig)))
	must(t, err)
	settings.Dial, settings.Proxy = g.remote.DialContext, http.ProxyURL(nil)
	client, err := kubernetes.NewForConfig(settings)
	must(t, err)
	return client
}

// call sends one request to an OpenStack Service, and returns the answer if it is a success.
func (g *guest) call(t *testing.T, service, method, path, body string, header http.Header) (http.Header, []byte, error) {
	t.Helper()
	found, err := g.cluster(t).CoreV1().Services("openstack").Get(t.Context(), service, metav1.GetOptions{})
	if err != nil {
		return nil, nil, err
	}
	client := http.Client{Timeout: 3 * time.Minute, Transport: &http.Transport{DialContext: func(ctx context.Context, network, _ string) (net.Conn, error) {
		return g.remote.DialContext(ctx, network, fmt.Sprint(found.Spec.ClusterIP, ":", found.Spec.Ports[0].Port))
	}}}
	request, err := http.NewRequestWithContext(t.Context(), method, "http://"+service+path, strings.NewReader(body))
	must(t, err)
	request.Header = header
	response, err := client.Do(request)
	if err != nil {
		return nil, nil, err
	}
	defer func() { _ = response.Body.Close() }()
	if response.StatusCode >= http.StatusMultipleChoices {
		return nil, nil, fmt.Errorf("%s answered %s", service, response.Status)
	}
	answer, err := io.ReadAll(response.Body)
	return response.Header, answer, err
}

func (g *guest) callKeystone(t *testing.T, method, body string, header http.Header) (token, error) {
	t.Helper()
	header, text, err := g.call(t, "keystone-api", method, "/v3/auth/tokens", body, header)
	if err != nil {
		return token{}, err
	}
	answer := struct{ Token token }{token{id: header.Get("X-Subject-Token")}}
	err = json.Unmarshal(text, &answer)
	return answer.Token, err
}

type token struct {
	id      string
	Issued  time.Time `json:"issued_at"`
	Expires time.Time `json:"expires_at"`
}

func (g *guest) issueToken(t *testing.T) (issued token) {
	t.Helper()
	admin, err := g.cluster(t).CoreV1().Secrets("openstack").Get(t.Context(), "keystone-keystone-admin", metav1.GetOptions{})
	must(t, err)
	login := fmt.Sprintf(`{"auth": {"scope": {"project": {"name": "admin", "domain": {"id": "default"}}},
		"identity": {"methods": ["password"], "password": {"user": {"name": %q, "password": %q, "domain": {"id": "default"}}}}}}`,
		admin.Data["OS_USERNAME"], admin.Data["OS_PASSWORD"])
	// kube-proxy learns of a ready pod a little after stackctl does.
	eventually(t, 2*time.Minute, func() error {
		issued, err = g.callKeystone(t, http.MethodPost, login, http.Header{"Content-Type": {"application/json"}})
		return err
	})
	return issued
}

func (g *guest) validate(t *testing.T, issued token) error {
	t.Helper()
	_, err := g.callKeystone(t, http.MethodGet, "", http.Header{"X-Auth-Token": {issued.id}, "X-Subject-Token": {issued.id}})
	return err
}

// versions lists the resourceVersion of each Secret and ConfigMap, where releases, settings and stackctl's records live,
// and the UID of each Pod.
func (g *guest) versions(t *testing.T) map[string]string {
	t.Helper()
	core, found := g.cluster(t).CoreV1(), map[string]string{}
	for _, resource := range []string{"secrets", "configmaps", "pods"} {
		body, err := core.RESTClient().Get().Resource(resource).SetHeader("Accept", "application/json").DoRaw(t.Context())
		must(t, err)
		var list metav1.PartialObjectMetadataList
		must(t, json.Unmarshal(body, &list))
		for _, item := range list.Items {
			version := item.ResourceVersion
			if resource == "pods" {
				version = string(item.UID)
			}
			if !strings.HasPrefix(item.Name, "bootstrap-token-") && item.Name != "cluster-info" { // kubeadm's token expires.
				found[resource+"/"+item.Namespace+"/"+item.Name] = version
			}
		}
	}
	return found
}

func (g *guest) awaitNode(t *testing.T, name string) (node *corev1.Node) {
	t.Helper()
	nodes := g.cluster(t).CoreV1().Nodes()
	eventually(t, 10*time.Minute, func() (err error) {
		if node, err = nodes.Get(t.Context(), name, metav1.GetOptions{}); err != nil {
			return err
		}
		for _, condition := range node.Status.Conditions {
			if condition.Type == corev1.NodeReady && condition.Status == corev1.ConditionTrue {
				return nil
			}
		}
		return fmt.Errorf("node %s is not ready", name)
	})
	return node
}
