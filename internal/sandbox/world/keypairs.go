package world

import (
	corev1 "k8s.io/api/core/v1"

	"github.com/stackctl/stackctl/internal/sandbox/pki"
)

// KeyPair returns the certificate and key in a Secret, which may be nil, under either of the usual pairs of names.
func KeyPair(secret *corev1.Secret) (pki.Pair, bool) {
	if secret == nil {
		return pki.Pair{}, false
	}
	for _, names := range [][2]string{{corev1.TLSCertKey, corev1.TLSPrivateKeyKey}, {"cert", "key"}} {
		pair := pki.Pair{Certificate: secret.Data[names[0]], Key: secret.Data[names[1]]}
		if len(pair.Certificate) > 0 && len(pair.Key) > 0 {
			return pair, true
		}
	}
	return pki.Pair{}, false
}

// MountedSecrets names the Secrets among a pod's volumes.
func MountedSecrets(pod *corev1.Pod) (names []string) {
	for _, volume := range pod.Spec.Volumes {
		if volume.Secret != nil {
			names = append(names, volume.Secret.SecretName)
		}
		if volume.Projected != nil {
			for _, source := range volume.Projected.Sources {
				if source.Secret != nil {
					names = append(names, source.Secret.Name)
				}
			}
		}
	}
	return names
}
