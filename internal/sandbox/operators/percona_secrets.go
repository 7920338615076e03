package operators

import (
	"cmp"
	"errors"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/stackctl/stackctl/internal/sandbox/pki"
)

// keepPerconaCopy makes the copy of the passwords that the pods read. Like all in this file, it has no owner.
func (s *subject) keepPerconaCopy() error {
	users := s.secret(cmp.Or(s.text("spec.secretsName"), s.GetName()+"-secrets"))
	if users == nil {
		return nil
	}
	internal := &corev1.Secret{ObjectMeta: s.beside("internal-" + s.GetName()), Data: users.Data}
	return keepSecret(s.ctx, s.world, s.view, internal)
}

// keepPerconaTLS asks cert-manager for the cluster's certificates, or makes them itself, unless their Secret exists.
func (s *subject) keepPerconaTLS() (err error) {
	name := s.GetName()
	servers, hosts := []string{name + "-ssl", name + "-ssl-internal"}, []string{name + "-pxc"}
	if s.secret(servers[0]) != nil {
		return nil
	}
	if s.world.CRDs.Get(nil, "", "certificates.cert-manager.io") == nil {
		pair, err := pki.Issue(pki.Subject{CommonName: name, Hosts: hosts}, &s.world.CA)
		for _, server := range servers {
			if err == nil {
				err = keepSecret(s.ctx, s.world, nil, tlsSecret(s.beside(server), pair, s.world.CA))
			}
		}
		return err
	}
	create := func(kind, object string, spec fields) {
		wanted := &unstructured.Unstructured{Object: fields{
			"apiVersion": "cert-manager.io/v1", "kind": kind, "metadata": fields{"name": object}, "spec": spec,
		}}
		plural := map[string]string{"Issuer": issuers, "Certificate": certificates}[kind]
		client := s.world.Dynamic.Resource(resource(plural)).Namespace(s.GetNamespace())
		err = errors.Join(err, created(client.Create(s.ctx, wanted, metav1.CreateOptions{})))
	}
	root, signer, authority := name+"-pxc-ca-issuer", name+"-pxc-issuer", name+"-ca-cert"
	create("Issuer", root, fields{"selfSigned": fields{}})
	create("Certificate", authority,
		fields{"secretName": authority, "commonName": name + "-ca", "isCA": true, "issuerRef": fields{"name": root}})
	create("Issuer", signer, fields{"ca": fields{"secretName": authority}})
	for _, server := range servers {
		create("Certificate", server, fields{"secretName": server, "dnsNames": hosts, "issuerRef": fields{"name": signer}})
	}
	return err
}
