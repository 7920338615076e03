//go:build node

package node_test

import (
	"context"
	"encoding/json"
	"fmt"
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

// The test looks at the guest's cluster without stackctl's code, through the guest's sshd.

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

// awaitAnswer calls the pod by its Service's name, which takes CoreDNS, kube-proxy and the pod network.
func (g *guest) awaitAnswer(t *testing.T, limit time.Duration) {
	t.Helper()
	services := g.cluster(t).CoreV1().Services(metav1.NamespaceSystem)
	resolver := net.Resolver{PreferGo: true, Dial: func(ctx context.Context, _, _ string) (net.Conn, error) {
		dns, err := services.Get(ctx, "kube-dns", metav1.GetOptions{})
		if err != nil {
			return nil, err
		}
		return g.remote.DialContext(ctx, "tcp", net.JoinHostPort(dns.Spec.ClusterIP, "53"))
	}}
	client := http.Client{Timeout: time.Minute, Transport: &http.Transport{
		DisableKeepAlives: true,
		DialContext: func(ctx context.Context, network, address string) (net.Conn, error) {
			host, port, _ := net.SplitHostPort(address)
			found, err := resolver.LookupIP(ctx, "ip4", host+".")
			if err != nil {
				return nil, err
			}
			return g.remote.DialContext(ctx, network, net.JoinHostPort(found[0].String(), port))
		},
	}}
	eventually(t, limit, func() error {
		response, err := client.Get("http://answer.proof.svc.cluster.local/")
		if err != nil {
			return err
		}
		return response.Body.Close()
	})
}

// versions lists the resourceVersion of each Secret and ConfigMap, where settings and stackctl's records live,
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
