package atmosphere

import (
	"encoding/json"
	"fmt"
	"net/url"
	"regexp"
	"strings"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/stackctl/stackctl/config"
	"github.com/stackctl/stackctl/stack/spec"
)

const (
	openIDSecret    = "keystone-openid-metadata"
	openIDDirectory = "/var/lib/apache2/oidc"
	// providersPath is where a browser meets Keystone's identity providers.
	providersPath = "/v3/auth/OS-FEDERATION/identity_providers/"
)

// openIDValues are the flat values with which Keystone takes each domain's users from its realm in Keycloak.
func (c *catalogue) openIDValues(env *spec.Env) config.Values {
	var files []config.Values
	domains := config.Values{}
	for _, domain := range c.cfg.Cloud.Domains {
		// mod_auth_openidc looks for files named after the issuer.
		stem := openIDDirectory + "/" + url.QueryEscape(strings.TrimPrefix(c.realmURL(domain.Name), "https://"))
		for _, kind := range []string{"client", "conf", "provider"} {
			files = append(files, config.Values{"mountPath": stem + "." + kind, "subPath": openIDKey(domain.Name, kind)})
		}
		domains[domain.Name] = nested(config.Values{
			"identity.driver":     "keycloak",
			"keycloak.server_url": "http://keycloak.auth-system.svc", "keycloak.realm_name": domain.Name,
			"keycloak.client_id": "keystone", "keycloak.client_secret_key": keystoneClientSecret(env),
		})
	}
	podMounts := mounts{}.add(openIDSecret, secretVolume(openIDSecret), files...).trust(c.signer()).in("keystone_api")
	return config.Values{
		"pod.mounts":                               podMounts,
		"conf.ks_domains":                          domains,
		"conf.keystone.auth.methods":               "password,token,openid,application_credential",
		"conf.keystone.openid.remote_id_attribute": "HTTP_OIDC_ISS",
		"conf.keystone.federation.trusted_dashboard": config.Values{"type": "multistring", "values": []any{
			"http://localhost:9990/auth/websso/", // the command-line client's browser login
			"https://" + c.hostname("dashboard") + "/auth/websso/",
		}},
	}
}

// federated says whether any domain's users log in through Keycloak.
func (c *catalogue) federated() bool { return c.enabled("keycloak") && len(c.cfg.Cloud.Domains) > 0 }

// openIDDirectives put the federation paths behind mod_auth_openidc.
func (c *catalogue) openIDDirectives(env *spec.Env) string {
	lines := []string{
		"OIDCMetadataDir " + openIDDirectory,
		"OIDCCABundlePath " + systemTrustFile,
		"OIDCClaimPrefix OIDC-",
		"OIDCSessionType client-cookie:store_id_token",
		"OIDCXForwardedHeaders X-Forwarded-Host X-Forwarded-Proto",
		fmt.Sprintf("OIDCCryptoPassphrase %q", env.Secrets.Password("keystone_oidc_crypto_passphrase")),
		"OIDCRedirectURI " + c.keystoneRedirectURL(),
	}
	protect := func(path, authType string, more ...string) {
		lines = append(lines, "<Location "+path+">")
		for _, line := range append([]string{"AuthType " + authType, "Require valid-user"}, more...) {
			lines = append(lines, "  "+line)
		}
		lines = append(lines, "</Location>")
	}
	protect(providersPath+"redirect", "openid-connect")
	protect("/v3/auth/OS-FEDERATION/websso/openid", "openid-connect")
	allowed := "OIDCRedirectURLsAllowed ^" + regexp.QuoteMeta(c.horizonLogoutURL()) + "$"
	for _, domain := range c.cfg.Cloud.Domains {
		login := providersPath + domain.Name + "/protocols/openid/websso"
		allowed += " ^" + regexp.QuoteMeta("https://"+c.hostname("identity")+login)
		discoverURL := c.keystoneRedirectURL() + "?iss=" + url.QueryEscape(c.realmURL(domain.Name))
		protect(login, "openid-connect", "OIDCDiscoverURL "+discoverURL)
		protect("/v3/OS-FEDERATION/identity_providers/"+domain.Name+"/protocols/openid/auth", "oauth20")
	}
	return "\n  " + strings.Join(append(lines, allowed), "\n  ") + "\n"
}

// openIDMetadata describes each realm, and Keystone's client in it.
func (c *catalogue) openIDMetadata(env *spec.Env) ([]*unstructured.Unstructured, error) {
	files := map[string]string{}
	for _, domain := range c.cfg.Cloud.Domains {
		for kind, document := range map[string]config.Values{
			"client":   {"client_id": "keystone", "client_secret": keystoneClientSecret(env), "response_type": "id_token"},
			"conf":     {"scope": "openid email profile"},
			"provider": realmMetadata(c.realmURL(domain.Name)),
		} {
			text, err := json.Marshal(document)
			if err != nil {
				return nil, fmt.Errorf("encode the OpenID %s file of domain %s: %w", kind, domain.Name, err)
			}
			files[openIDKey(domain.Name, kind)] = string(text)
		}
	}
	secret := openStackSecret(openIDSecret, files)
	secret.SetLabels(map[string]string{"application": "keystone"})
	return []*unstructured.Unstructured{secret}, nil
}

// realmMetadata is what Keystone needs of a realm's discovery document. All of it follows from
// the realm's address, so Keystone does not wait for Keycloak.
func realmMetadata(issuer string) config.Values {
	protocol := issuer + "/protocol/openid-connect/"
	return config.Values{
		"issuer":                 issuer,
		"authorization_endpoint": protocol + "auth",
		"token_endpoint":         protocol + "token",
		"introspection_endpoint": protocol + "token/introspect",
		"revocation_endpoint":    protocol + "revoke",
		"userinfo_endpoint":      protocol + "userinfo",
		"end_session_endpoint":   protocol + "logout",
		"check_session_iframe":   protocol + "login-status-iframe.html",
		"jwks_uri":               protocol + "certs",

		"response_types_supported":              []string{"code", "id_token", "id_token token", "code id_token"},
		"response_modes_supported":              []string{"query", "fragment", "form_post"},
		"subject_types_supported":               []string{"public", "pairwise"},
		"id_token_signing_alg_values_supported": []string{"RS256"},
		"token_endpoint_auth_methods_supported": []string{"client_secret_basic", "client_secret_post"},
	}
}

func openIDKey(domain, kind string) string { return domain + "-oidc-" + kind }

func (c *catalogue) realmURL(realm string) string {
	return "https://" + c.hostname("keycloak") + "/realms/" + realm
}

func (c *catalogue) keystoneRedirectURL() string {
	return "https://" + c.hostname("identity") + providersPath + "redirect"
}

func (c *catalogue) horizonLogoutURL() string {
	return "https://" + c.hostname("dashboard") + "/auth/logout/"
}

func keystoneClientSecret(env *spec.Env) string {
	return env.Secrets.Password("keystone_keycloak_client_secret")
}
