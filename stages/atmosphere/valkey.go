package atmosphere

import (
	"time"

	"github.com/stackctl/stackctl/config"
	"github.com/stackctl/stackctl/stack/spec"
)

func (c *catalogue) valkeyStage() spec.Stage {
	const domain = ".openstack.svc.cluster.local"
	key := config.Values{"algorithm": "RSA", "size": int64(2048)}
	certificates := fixedStep("certificates", openStackNamespace,
		caCertificate(openStackNamespace, "valkey-ca", "valkey-ca", "valkey-ca", config.Values{"privateKey": key}),
		caIssuer(openStackNamespace, "valkey", "valkey-ca"),
		certificate(openStackNamespace, "valkey-server", config.Values{
			"commonName": "valkey", "secretName": "valkey-server-certs", "issuerRef": issuerRef("Issuer", "valkey"),
			"duration": "87600h0m0s", "renewBefore": "720h0m0s", "privateKey": key,
			"dnsNames": anyList("127.0.0.1", "localhost",
				"valkey"+domain, "*.valkey"+domain, "valkey-headless"+domain, "*.valkey-headless"+domain),
		}),
	)
	certificates.Wait = issuersReady("valkey")
	chart := releaseStep(openStackNamespace, "valkey", fixedLayers(
		valueAt("image", c.registryImage("valkey")),
		valueAt("sentinel.image", c.registryImage("valkey_sentinel")),
		valueAt("metrics.image", c.registryImage("redis_exporter")),
		valuesIf(!c.ha(), valueAt("replica.replicaCount", int64(1))),
		valuesIf(!c.ha(), valueAt("sentinel.quorum", int64(1))),
		c.claimClass("replica.persistence.storageClass"),
	))
	return spec.Stage{
		Name: "valkey", Summary: "Valkey with Sentinel, Octavia's job board",
		Needs: []string{"cluster-issuer", "csi"}, Estimate: 60 * time.Second,
		KeySecrets: KeySecretsOf("valkey"),
		Steps:      []spec.Step{certificates, chart},
	}
}
