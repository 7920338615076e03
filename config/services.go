package config

import (
	"cmp"
	"crypto/tls"
	"crypto/x509"
	"net/mail"
	"strings"
	"unicode"
)

// TLS says who signs the public certificates: CA, ACME or, with neither, a self-signed CA.
type TLS struct {
	// CA is your own authority.
	CA *CA `yaml:"ca" choice:"issuer"`
	// ACME gets certificates from Let's Encrypt or another ACME server.
	ACME *ACME `yaml:"acme" choice:"issuer"`
}

// CA is the operator's own authority, in PEM.
type CA struct {
	// Certificate is the authority's certificate, in PEM.
	Certificate Secret `yaml:"certificate"`
	// Key is its private key, in PEM.
	Key Secret `yaml:"key"`
}

// ACME is an account with any cert-manager solvers.
type ACME struct {
	// Email is the account's address.
	Email string `yaml:"email"`
	// Server is the ACME directory, Let's Encrypt's by default.
	Server string `yaml:"server"`
	// CA is a private server's root certificate, in PEM. cert-manager and the cloud's pods then trust it.
	CA Secret `yaml:"ca"`
	// Solvers are written as in a cert-manager issuer. The default is HTTP-01 through the ingress.
	Solvers []Values `yaml:"solvers"`
	// Secrets are made in cert-manager's namespace for the solvers: name, then key.
	Secrets map[string]map[string]Secret `yaml:"secrets"`
}

// Images adjusts the pinned container images.
type Images struct {
	// Prefix goes in front of every pinned reference, its registry included.
	Prefix string `yaml:"prefix"`
	// Overrides replaces images by their Atmosphere key, such as keystone_api.
	Overrides map[string]string `yaml:"overrides"`
	// PullPolicy replaces the charts' own.
	PullPolicy string `yaml:"pullPolicy" enum:"Always,IfNotPresent,Never"`
}

// Database replaces Percona with an existing server.
type Database struct {
	// Existing is a MySQL or MariaDB server.
	Existing *Server `yaml:"existing"`
}

// RabbitMQ replaces the per-service clusters with an existing broker.
type RabbitMQ struct {
	// Existing is a broker with its management API on.
	Existing *Server `yaml:"existing"`
}

// Server is an existing server and its administrator.
type Server struct {
	// Host is a name or address that pods can reach.
	Host string `yaml:"host"`
	// Port is 3306 for a database and 5672 for RabbitMQ by default.
	Port int `yaml:"port"`
	// Username is the administrator's: root by default for a database.
	Username string `yaml:"username"`
	// Password is the administrator's.
	Password Secret `yaml:"password"`
}

func (s *Stack) defaultServices() {
	if acme := s.TLS.ACME; acme != nil {
		acme.Server = cmp.Or(acme.Server, "https://acme-v02.api.letsencrypt.org/directory")
		if len(acme.Solvers) == 0 {
			acme.Solvers = []Values{{"http01": Values{"ingress": Values{"class": "atmosphere"}}}}
		}
	}
	if s.Images.Prefix != "" {
		s.Images.Prefix = strings.TrimSuffix(s.Images.Prefix, "/") + "/"
	}
	if server := s.Database.Existing; server != nil {
		server.Port, server.Username = cmp.Or(server.Port, 3306), cmp.Or(server.Username, "root")
	}
	if server := s.RabbitMQ.Existing; server != nil {
		server.Port = cmp.Or(server.Port, 5672)
	}
}

func (s *Stack) validateServices(p *problems) {
	s.TLS.CA.validate(p)
	s.TLS.ACME.validate(p)
	s.Database.Existing.validate(p, "database.existing")
	s.RabbitMQ.Existing.validate(p, "rabbitmq.existing")
	p.imageReference("images.prefix", s.Images.Prefix)
	for name, reference := range sorted(s.Images.Overrides) {
		p.require(child("images.overrides", name), reference)
		p.imageReference(child("images.overrides", name), reference)
	}
}

func (c *CA) validate(p *problems) {
	if c == nil {
		return
	}
	p.require("tls.ca.certificate", string(c.Certificate))
	p.require("tls.ca.key", string(c.Key))
	if c.Certificate == "" || c.Key == "" {
		return
	}
	if pair, err := tls.X509KeyPair([]byte(c.Certificate), []byte(c.Key)); err != nil {
		p.add("tls.ca", "%v", err)
	} else if !pair.Leaf.IsCA {
		p.add("tls.ca.certificate", "the certificate is not that of a CA")
	}
}

func (a *ACME) validate(p *problems) {
	if a == nil {
		return
	}
	if a.CA != "" && !x509.NewCertPool().AppendCertsFromPEM([]byte(a.CA)) {
		p.add("tls.acme.ca", "holds no certificate in PEM")
	}
	p.require("tls.acme.email", a.Email)
	if address, err := mail.ParseAddress(a.Email); err != nil || address.Address != a.Email {
		p.add("tls.acme.email", "%q is not an email address", a.Email)
	}
	p.webURL("tls.acme.server", a.Server)
	for name := range sorted(a.Secrets) {
		p.dnsName(child("tls.acme.secrets", name), name)
	}
}

func (s *Server) validate(p *problems, key string) {
	if s == nil {
		return
	}
	p.require(key+".host", s.Host)
	p.hostOrAddress(key+".host", s.Host)
	p.between(key+".port", s.Port, 1, 65535)
	p.require(key+".username", s.Username)
	p.plainName(key+".username", s.Username)
	p.require(key+".password", string(s.Password))
	p.password(key+".password", s.Password)
}

// password refuses what the charts cannot carry: their URLs turn a space into a plus sign.
func (p *problems) password(key string, password Secret) {
	if strings.ContainsFunc(string(password), func(r rune) bool { return unicode.IsSpace(r) || unicode.IsControl(r) }) {
		p.add(key, "must not contain a space or a control character: the charts would change it")
	}
}

func (p *problems) imageReference(key, text string) {
	if strings.Contains(text, "://") || !onlyOf(strings.ToLower(text), "._-/:@[]") {
		p.add(key, "expected an image reference without a scheme, such as registry.example.test/name")
	}
}
