package atmosphere

import (
	"context"
	"crypto/x509"

	"github.com/stackctl/stackctl/config"
	"github.com/stackctl/stackctl/internal/verify"
	"github.com/stackctl/stackctl/kube"
)

// FrontDoor says where the public names are served, and who signs for them.
func FrontDoor(ctx context.Context, cfg *config.Stack, client *kube.Client) (verify.FrontDoor, error) {
	c := &catalogue{cfg: cfg}
	door := verify.FrontDoor{Service: ingressService + ":443"}
	if !c.enabled("ingress-nginx") {
		door.Closed = "the stage ingress-nginx is off"
	}
	if door.Closed != "" || !c.enabled("cluster-issuer") {
		return door, nil
	}
	authority, err := Authority(ctx, cfg, client)
	if err != nil {
		return door, err
	}
	door.Roots = x509.NewCertPool()
	if cfg.TLS.ACME != nil {
		if door.Roots, err = x509.SystemCertPool(); err != nil {
			return door, err
		}
	}
	door.Roots.AppendCertsFromPEM([]byte(authority))
	return door, nil
}
