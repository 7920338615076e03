package network

import (
	"crypto/tls"

	corev1 "k8s.io/api/core/v1"

	"github.com/stackctl/stackctl/internal/sandbox/pki"
	"github.com/stackctl/stackctl/internal/sandbox/world"
)

// certificate is what a pod presents: the one it mounts, else one in its namespace that fits the name,
// else one from the authority of the programs that make their own. A kubelet has no pod.
func (n *Network) certificate(pod *corev1.Pod, name string) (*tls.Certificate, error) {
	if pod != nil {
		var secrets []*corev1.Secret
		for _, mounted := range world.MountedSecrets(pod) {
			secrets = append(secrets, n.world.Secrets.Get(nil, pod.Namespace, mounted))
		}
		for _, secret := range append(secrets, n.world.Secrets.Find(nil, pod.Namespace)...) {
			if pair, found := world.KeyPair(secret); found {
				if certificate, err := pair.TLS(); err == nil && certificate.Leaf.VerifyHostname(name) == nil {
					return &certificate, nil
				}
			}
		}
	}
	pair, err := pki.Issue(pki.Subject{CommonName: "sandbox server", Hosts: []string{name}}, &n.world.CA)
	if err != nil {
		return nil, err
	}
	certificate, err := pair.TLS()
	return &certificate, err
}
