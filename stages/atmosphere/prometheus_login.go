package atmosphere

import (
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/stackctl/stackctl/config"
	"github.com/stackctl/stackctl/stack/spec"
	"github.com/stackctl/stackctl/wait"
)

// loginSecret names one of the Secrets with which a monitoring page signs its users in.
func loginSecret(page, purpose string) string { return prometheusStack + "-" + page + "-" + purpose }

func (c *catalogue) operatorsRealmURL() string {
	return "https://" + c.hostname("keycloak") + "/realms/" + operatorsRealm
}

// loginSecretsStep has secretgen make each page's client secret, and the settings of the two login proxies.
func (c *catalogue) loginSecretsStep() spec.Step {
	var objects []*unstructured.Unstructured
	var waits []wait.Target
	add := func(group, kind, resource, name string, spec config.Values) {
		objects = append(objects, object(group+"/v1alpha1", kind, monitoringNamespace, name, config.Values{"spec": spec}))
		waits = append(waits, wait.Condition(resource+"."+group, monitoringNamespace, name, "ReconcileSucceeded"))
	}
	password := func(name string, length int64) {
		add("secretgen.k14s.io", "Password", "passwords", name, config.Values{"length": length})
	}
	password(loginSecret("grafana", "client-secret"), 64)
	for _, page := range []struct{ name, port string }{{"alertmanager", "9093"}, {"prometheus", "9090"}} {
		password(loginSecret(page.name, "client-secret"), 64)
		password(loginSecret(page.name, "cookie-secret"), 32)
		add("secretgen.carvel.dev", "SecretTemplate", "secrettemplates", loginSecret(page.name, "oauth2-proxy"),
			c.loginProxySettings(page.name, page.port))
	}
	step := fixedStep("login-secrets", monitoringNamespace, objects...)
	step.Needs, step.Wait = []string{"secretgen"}, waits
	return step
}

func (c *catalogue) loginProxySettings(page, port string) config.Values {
	input := func(purpose string) config.Values {
		return config.Values{
			"name": purpose,
			"ref":  config.Values{"apiVersion": "v1", "kind": "Secret", "name": loginSecret(page, purpose)},
		}
	}
	settings := config.Values{}
	for name, value := range map[string]string{
		"PROVIDER": "keycloak-oidc", "OIDC_ISSUER_URL": c.operatorsRealmURL(), "CODE_CHALLENGE_METHOD": "S256",
		"CLIENT_ID": page, "ALLOWED_ROLE": page + ":member", "EMAIL_DOMAINS": "*",
		"REDIRECT_URL": "https://" + c.hostname(page) + "/oauth2/callback", "UPSTREAMS": "http://127.0.0.1:" + port,
		"HTTP_ADDRESS": "0.0.0.0:8081", "METRICS_ADDRESS": "0.0.0.0:8082", "REVERSE_PROXY": "true",
		"SKIP_PROVIDER_BUTTON": "true", "SKIP_JWT_BEARER_TOKENS": "true", "SSL_INSECURE_SKIP_VERIFY": "false",
	} {
		settings["OAUTH2_PROXY_"+name] = value
	}
	return config.Values{
		"inputResources": anyList(input("client-secret"), input("cookie-secret")),
		"template": config.Values{"stringData": settings, "data": config.Values{
			"OAUTH2_PROXY_CLIENT_SECRET": "$(.client-secret.data.password)",
			"OAUTH2_PROXY_COOKIE_SECRET": "$(.cookie-secret.data.password)",
		}},
	}
}

// loginValues put the three pages behind Keycloak. Without it Grafana keeps its own login form, and
// Prometheus and Alertmanager, which have none, get no Ingress.
func (c *catalogue) loginValues() (config.Values, error) {
	if !c.enabled("keycloak") {
		return nil, nil
	}
	protocol := c.operatorsRealmURL() + "/protocol/openid-connect/"
	signOut := protocol + "logout?post_logout_redirect_uri=https://" + c.hostname("grafana") + "/login"
	layers := []config.Values{{"grafana": config.Values{"grafana.ini": config.Values{
		"auth": config.Values{"signout_redirect_url": signOut},
		"auth.generic_oauth": config.Values{
			"auth_url": protocol + "auth", "token_url": protocol + "token", "api_url": protocol + "userinfo",
		},
	}}}}
	for _, page := range []string{"alertmanager", "prometheus"} {
		layers = append(layers, valueAt(page+".ingress", c.chartIngress(page)))
	}
	return staticValues("prometheus-login", layers...)
}
