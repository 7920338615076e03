package verify

import (
	"context"
	"crypto/tls"
	"crypto/x509"
	"errors"
	"fmt"
	"net"
	"net/http"
	"slices"
	"strings"
	"sync"
	"time"

	networkingv1 "k8s.io/api/networking/v1"

	"github.com/stackctl/stackctl/internal/ensure"
	"github.com/stackctl/stackctl/internal/incluster"
	"github.com/stackctl/stackctl/kube"
)

const (
	// reloadTime is how long the ingress controller may take to serve a certificate that was just issued.
	reloadTime    = 5 * time.Second
	lookUpTimeout = 5 * time.Second
)

// FrontDoor is where users' HTTPS requests arrive.
type FrontDoor struct {
	// Service is the ingress controller's, as host:port.
	Service string
	// Roots sign the public certificates. Nil stands for this machine's.
	Roots *x509.CertPool
	// Closed, if set, says why the names are not tried.
	Closed string
	// LookUp, if set, asks this machine's DNS.
	LookUp func(ctx context.Context, host string) ([]string, error)
}

// tryNames calls each public name that has an Ingress. No request carries a credential.
func tryNames(ctx context.Context, client *kube.Client, ingresses []networkingv1.Ingress, options Options) []Check {
	door := options.FrontDoor
	if door.Closed != "" {
		return []Check{{"https", "the public names", Skipped, "not tried: " + door.Closed}}
	}
	var names []string
	for _, ingress := range ingresses {
		for _, rule := range ingress.Spec.Rules {
			if slices.Contains(options.PublicNames, rule.Host) && !slices.Contains(names, rule.Host) {
				names = append(names, rule.Host)
			}
		}
	}
	slices.Sort(names)
	web := &http.Client{
		Transport: &http.Transport{
			DialContext: func(ctx context.Context, network, _ string) (net.Conn, error) {
				return incluster.Dial(client.DialService).DialContext(ctx, network, door.Service)
			},
			TLSClientConfig: &tls.Config{RootCAs: door.Roots}, DisableKeepAlives: true,
		},
		CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse },
	}
	checks := make([]Check, len(names))
	var calls sync.WaitGroup
	for i, name := range names {
		calls.Go(func() {
			checks[i] = judge("https", name, options.within(ctx, callTimeout, func(ctx context.Context) error {
				settled := time.Now().Add(reloadTime)
				return ensure.Retry(ctx, func(string) {}, "the ingress controller does not serve it", func() error {
					err := getRoot(ctx, web, name, client.Config.UserAgent)
					if err == nil {
						return nil
					} else if time.Now().After(settled) {
						return ensure.Permanent(err)
					}
					return ensure.Transient(err)
				})
			}))
		})
	}
	calls.Wait()
	return append(checks, door.unknownNames(ctx, names)...)
}

// getRoot takes any answer of the program behind the name, be it a list of versions, a redirect or a refusal.
func getRoot(ctx context.Context, web *http.Client, name, userAgent string) error {
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, "https://"+name+"/", nil)
	if err != nil {
		return err
	}
	request.Header.Set("User-Agent", userAgent)
	_, err = ensure.Send(web, request)
	reply, answered := errors.AsType[*ensure.StatusError](err)
	if answered && reply.Code < http.StatusInternalServerError && !strings.Contains(reply.Body, "default backend - 404") {
		return nil
	}
	return err
}

// unknownNames is no failure: a new cloud has no DNS records, and its users may ask another server.
func (d FrontDoor) unknownNames(ctx context.Context, names []string) []Check {
	if d.LookUp == nil || len(names) == 0 {
		return nil
	}
	ctx, cancel := context.WithTimeout(ctx, lookUpTimeout)
	defer cancel()
	unknown := slices.Clone(names)
	var lookUps sync.WaitGroup
	for i, name := range names {
		lookUps.Go(func() {
			if _, err := d.LookUp(ctx, name); err == nil {
				unknown[i] = ""
			}
		})
	}
	lookUps.Wait()
	check := Check{Name: "local DNS", Target: "the public names", Outcome: Passed}
	if unknown = ensure.Keep(unknown, func(name string) bool { return name != "" }); len(unknown) > 0 {
		check.Outcome = Notice
		check.Reason = fmt.Sprintf("this machine does not know %s: clients here need them in DNS or /etc/hosts",
			strings.Join(unknown, ", "))
	}
	return []Check{check}
}
