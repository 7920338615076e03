package atmosphere

import (
	"context"
	"fmt"
	"slices"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/stackctl/stackctl/config"
	"github.com/stackctl/stackctl/stack/spec"
)

func (c *catalogue) prometheusLayers(ctx context.Context, env *spec.Env) ([]config.Values, error) {
	// The inhibitions and the node exporter's collectors go with Atmosphere's alert rules,
	// so they come from the same source.
	upstream, err := roleSetting[config.Values](ctx, env,
		"kube_prometheus_stack/vars/main.yml", "_kube_prometheus_stack_helm_values")
	if err != nil {
		return nil, err
	}
	monitors, err := staticValues("prometheus-monitors")
	if err != nil {
		return nil, err
	}
	etcd, err := etcdOverTLS(ctx, env)
	if err != nil {
		return nil, err
	}
	login, err := c.loginValues()
	if err != nil {
		return nil, err
	}
	pods, err := c.prometheusPods()
	return slices.Concat(c.prometheusImages(), []config.Values{
		monitors, etcd, login, pods,
		c.rollWithSigner("grafana.podAnnotations"), c.rollWithSigner("prometheus.prometheusSpec.podMetadata.annotations"),
		c.rollWithSigner("alertmanager.alertmanagerSpec.podMetadata.annotations"),
		valueAt("alertmanager.config.inhibit_rules", mapAt(upstream, "alertmanager", "config")["inhibit_rules"]),
		valueAt("prometheus-node-exporter.extraArgs", mapAt(upstream, "prometheus-node-exporter")["extraArgs"]),
		valueAt("grafana.adminPassword", env.Secrets.Password("kube_prometheus_stack_grafana_admin_password")),
		valueAt("grafana.ingress", c.chartIngress("grafana")),
		{"grafana": config.Values{"grafana.ini": valueAt("server.root_url", "https://"+c.hostname("grafana"))}},
		valueAt("prometheus.prometheusSpec.storageSpec.volumeClaimTemplate.spec.storageClassName",
			c.cfg.Storage.Claims.Class),
		valueAt("alertmanager.alertmanagerSpec.storage.volumeClaimTemplate.spec.storageClassName",
			c.cfg.Storage.Claims.Class),
	}), err
}

func (c *catalogue) prometheusImages() []config.Values {
	layers := []config.Values{c.pullPolicyAt("grafana.sidecar.imagePullPolicy")}
	for path, key := range map[string]string{
		"alertmanager.alertmanagerSpec":               "alertmanager",
		"grafana":                                     "grafana",
		"grafana.sidecar":                             "grafana_sidecar",
		"kube-state-metrics":                          "kube_state_metrics",
		"prometheus.prometheusSpec":                   "prometheus",
		"prometheus-node-exporter":                    "prometheus_node_exporter",
		"prometheusOperator":                          "prometheus_operator",
		"prometheusOperator.admissionWebhooks.patch":  "prometheus_operator_kube_webhook_certgen",
		"prometheusOperator.prometheusConfigReloader": "prometheus_config_reloader",
	} {
		layers = append(layers, valueAt(path+".image", c.registryImage(key)))
	}
	return layers
}

// prometheusPods adds the sidecars: one that fetches the pod's certificate and, with Keycloak, a login proxy.
func (c *catalogue) prometheusPods() (config.Values, error) {
	parts, err := staticValues("prometheus-sidecars")
	if err != nil {
		return nil, err
	}
	sidecar := func(name string, own config.Values) config.Values {
		container := config.Merge(mapAt(parts, name), own)
		c.setImages(anyList(container))
		return container
	}
	mount := func(name, path string) config.Values { return config.Values{"name": name, "mountPath": path} }
	const template = prometheusStack + "-prometheus-tls"
	certificateMounts := anyList(mount(template, "/config"), mount("certs", "/certs"))
	containers := anyList(sidecar("certificate", valueAt("volumeMounts", certificateMounts)))
	volumes := anyList(
		config.Values{"name": "certs", "emptyDir": config.Values{"medium": "Memory"}},
		config.Values{"name": template, "configMap": config.Values{"name": template}},
	)
	pods := valueAt("prometheus-node-exporter.sidecars",
		anyList(sidecar("certificate", valueAt("volumeMounts", anyList(mount(prometheusStack+"-node-exporter", "/config"))))))

	if c.enabled("keycloak") {
		proxy := func(page string) config.Values {
			return sidecar("login", valueAt("envFrom", anyList(valueAt("secretRef.name", loginSecret(page, "oauth2-proxy")))))
		}
		trust := config.Values{"name": "ca-certificates", "configMap": config.Values{"name": caBundleConfigMap}}
		containers, volumes = append(containers, proxy("prometheus")), append(anyList(trust), volumes...)
		pods["alertmanager"] = valueAt("alertmanagerSpec", config.Values{
			"containers": anyList(proxy("alertmanager")), "volumes": anyList(trust),
		})
	}
	pods["prometheus"] = valueAt("prometheusSpec", config.Values{"containers": containers, "volumes": volumes})
	return pods, nil
}

// chartIngress is the Ingress of one of the three pages, in the form that their charts share.
func (c *catalogue) chartIngress(page string) config.Values {
	host, annotations := c.hostname(page), config.Values{}
	for key, value := range publicCertificateAnnotations(host) {
		annotations[key] = value
	}
	return config.Values{
		"enabled": true, "ingressClassName": ingressClass, "annotations": annotations, "hosts": anyList(host),
		"tls": anyList(config.Values{"secretName": pageCertificate(page), "hosts": anyList(host)}),
	}
}

// etcdOverTLS scrapes etcd's client port if the cluster already holds a certificate for it, as Atmosphere's do.
// stackctl makes none, because that certificate also reads every Secret; the chart's default is the metrics port.
func etcdOverTLS(ctx context.Context, env *spec.Env) (config.Values, error) {
	const secret = prometheusStack + "-etcd-client-cert"
	if env.Cluster == nil {
		return nil, nil
	}
	_, err := env.Cluster.Core.CoreV1().Secrets(monitoringNamespace).Get(ctx, secret, metav1.GetOptions{})
	if apierrors.IsNotFound(err) {
		return nil, nil
	}
	if err != nil {
		return nil, fmt.Errorf("read secret %s/%s: %w", monitoringNamespace, secret, err)
	}
	return staticValues("prometheus-etcd-tls")
}
