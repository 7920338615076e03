package network

import (
	"context"
	"crypto/tls"
	"net"
	"net/http"

	corev1 "k8s.io/api/core/v1"
	networkingv1 "k8s.io/api/networking/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/utils/ptr"

	"github.com/stackctl/stackctl/internal/sandbox/pki"
	"github.com/stackctl/stackctl/internal/sandbox/world"
)

const (
	ingressController = "ingress-nginx-controller"
	ingressClass      = "atmosphere"
	httpsPort         = 443
)

// serveIngress answers as ingress-nginx does, but passes no request on.
func (n *Network) serveIngress(ctx context.Context, pod *corev1.Pod, conn net.Conn) {
	secured := tls.Server(conn, &tls.Config{GetCertificate: func(hello *tls.ClientHelloInfo) (*tls.Certificate, error) {
		return n.ingressCertificate(ctx, hello.ServerName)
	}})
	n.serveHTTP(ctx, pod, secured, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		ingress, rule := n.ingressOf(ctx, r.Host)
		if ingress == nil {
			http.Error(w, "default backend - 404", http.StatusNotFound)
			return
		}
		for _, path := range rule.Paths {
			service := path.Backend.Service
			if service != nil && len(n.world.ReadyEndpoints(nil, ingress.Namespace, service.Name)) > 0 {
				servePlain(w, r)
				return
			}
		}
		http.Error(w, "Service Temporarily Unavailable", http.StatusServiceUnavailable)
	}))
}

// ingressOf returns the Ingress of the controller's class that has a host, or nil.
func (n *Network) ingressOf(ctx context.Context,
	host string) (*networkingv1.Ingress, *networkingv1.HTTPIngressRuleValue) {
	all, err := n.world.Core.NetworkingV1().Ingresses("").List(ctx, metav1.ListOptions{})
	if err != nil {
		return nil, nil
	}
	for _, ingress := range all.Items {
		for _, rule := range ingress.Spec.Rules {
			if rule.Host == host && rule.HTTP != nil && ptr.Deref(ingress.Spec.IngressClassName, "") == ingressClass {
				return &ingress, rule.HTTP
			}
		}
	}
	return nil, nil
}

// ingressCertificate falls back on one that nobody trusts.
func (n *Network) ingressCertificate(ctx context.Context, host string) (*tls.Certificate, error) {
	if ingress, _ := n.ingressOf(ctx, host); ingress != nil {
		for _, entry := range ingress.Spec.TLS {
			pair, _ := world.KeyPair(n.world.Secrets.Get(nil, ingress.Namespace, entry.SecretName))
			if certificate, err := pair.TLS(); err == nil && certificate.Leaf.VerifyHostname(host) == nil {
				return &certificate, nil
			}
		}
	}
	fake := pki.Subject{CommonName: "Kubernetes Ingress Controller Fake Certificate", Hosts: []string{"ingress.local"}}
	pair, err := pki.Issue(fake, nil)
	if err != nil {
		return nil, err
	}
	certificate, err := pair.TLS()
	return &certificate, err
}
