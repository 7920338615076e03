package importer

import (
	"cmp"

	"github.com/stackctl/stackctl/config"
)

const acme = "cluster_issuer_acme_"

// dnsSolver maps the variables of one of Atmosphere's DNS-01 solvers to cert-manager's fields.
type dnsSolver struct {
	provider string
	// fields are keyed by the variable's name after the solver's.
	fields map[string]string
	// The variable credential goes to key in the Secret that the field reference names.
	credential, reference, secret, key string
}

func dnsSolvers() map[string]dnsSolver {
	return map[string]dnsSolver{
		"cloudflare": {"cloudflare", map[string]string{"email": "email"},
			"api_token", "apiTokenSecretRef", "cloudflare-api-token", "api-token"},
		"rfc2136": {"rfc2136", map[string]string{
			"nameserver": "nameserver", "tsig_algorithm": "tsigAlgorithm", "tsig_key_name": "tsigKeyName",
		},
			"tsig_secret_key", "tsigSecretSecretRef", "cert-manager-issuer-tsig-secret-key", "tsig-secret-key"},
		"route53": {"route53", map[string]string{
			"region": "region", "hosted_zone_id": "hostedZoneID", "role_arn": "role", "access_key_id": "accessKeyID",
		},
			"secret_access_key", "secretAccessKeySecretRef", "cert-manager-issuer-route53-credentials", "secret-access-key"},
		"azuredns": {"azureDNS", map[string]string{
			"client_id": "clientID", "subscription_id": "subscriptionID", "tenant_id": "tenantID",
			"resourcegroup_name": "resourceGroupName", "hostedzone_name": "hostedZoneName", "environment": "environment",
		}, "client_secret", "clientSecretSecretRef", "cert-manager-issuer-azuredns-credentials", "client-secret"},
	}
}

func (c *conversion) tls() {
	switch issuer := cmp.Or(c.text("cluster_issuer_type"), "acme"); issuer {
	case "self-signed":
	case "ca":
		c.set("tls.ca.certificate", c.secretFile("ca.crt", c.text("cluster_issuer_ca_certificate")))
		c.set("tls.ca.key", c.secretFile("ca.key", c.text("cluster_issuer_ca_private_key")))
	case "acme":
		c.set("tls.acme", config.Values{})
		c.carry(map[string]string{acme + "email": "tls.acme.email", acme + "server": "tls.acme.server"})
		c.solver(cmp.Or(c.text(acme+"solver"), "http01"))
	default:
		c.skip("cluster_issuer_type",
			"stackctl has no issuer of type "+issuer+": up would use a self-signed one, so set tls first")
	}
}

func (c *conversion) solver(name string) {
	solver, known := dnsSolvers()[name]
	if !known {
		if name != "http01" {
			c.skip(acme+"solver", "up would use HTTP-01 in place of "+name+", so write its solver in tls.acme.solvers first")
		}
		return
	}
	prefix, settings := acme+name+"_", config.Values{}
	for variable, field := range solver.fields {
		put(settings, field, c.value(prefix+variable))
	}
	if file := c.secretFile(solver.key, c.text(prefix+solver.credential)); file != nil {
		secret := cmp.Or(c.text(prefix+"secret_name"), solver.secret)
		settings[solver.reference] = config.Values{"name": secret, "key": solver.key}
		c.set("tls.acme.secrets", config.Values{secret: config.Values{solver.key: file}})
	}
	c.set("tls.acme.solvers", []config.Values{{"dns01": config.Values{solver.provider: settings}}})
}
