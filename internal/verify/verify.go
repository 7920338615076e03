// Package verify checks that an installed cloud serves its users.
package verify

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/url"
	"slices"
	"time"

	"golang.org/x/sync/errgroup"
	networkingv1 "k8s.io/api/networking/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/stackctl/stackctl/internal/ensure"
	"github.com/stackctl/stackctl/internal/incluster"
	"github.com/stackctl/stackctl/internal/openstack"
	"github.com/stackctl/stackctl/kube"
)

const (
	// callTimeout bounds the login and each endpoint: a cloud that works answers at once.
	callTimeout = 30 * time.Second
	parallel    = 8
)

// Outcome is how a check ended.
type Outcome string

// The outcomes.
const (
	Passed  Outcome = "ok"
	Failed  Outcome = "failed"
	Skipped Outcome = "skipped"
	// Notice is something amiss that is not the cloud's fault.
	Notice Outcome = "notice"
)

// Check is one thing that was tried.
type Check struct {
	Name    string  `json:"check"`
	Target  string  `json:"target"`
	Outcome Outcome `json:"outcome"`
	Reason  string  `json:"reason,omitempty"`
}

func judge(name, target string, err error) Check {
	if err != nil {
		return Check{name, target, Failed, err.Error()}
	}
	return Check{Name: name, Target: target, Outcome: Passed}
}

// Options say what to check.
type Options struct {
	Credentials openstack.Credentials
	// PublicNames must each have an Ingress if the catalogue offers them. Other hosts without one are skipped.
	PublicNames []string
	FrontDoor   FrontDoor
	// Boot, if set, describes a server to start and delete.
	Boot *openstack.Trial
	// Timeout, if set, replaces the time limit of each check.
	Timeout time.Duration
	// Progress hears of the login and the boot.
	Progress ensure.Progress
}

// Run gets a token, calls each endpoint in the catalogue at the Service behind it and each public name at the
// front door, and boots a server if asked to. It returns an error if any check failed.
func Run(ctx context.Context, client *kube.Client, options Options) ([]Check, error) {
	ingresses, err := client.Core.NetworkingV1().Ingresses(metav1.NamespaceAll).List(ctx, metav1.ListOptions{})
	if err != nil {
		return nil, fmt.Errorf("list the Ingresses: %w", err)
	}
	web := incluster.Dial(client.DialService).Client(client.Config.UserAgent)
	defer web.CloseIdleConnections()

	var cloud *openstack.Cloud
	logIn := func(ctx context.Context) (err error) {
		cloud, err = openstack.Connect(ctx, web, options.Credentials, options.Progress)
		return err
	}
	checks := []Check{judge("token", options.Credentials.Username, options.within(ctx, callTimeout, logIn))}
	if cloud != nil {
		checks = append(checks, callEndpoints(ctx, cloud, ingressRoutes(ingresses.Items), options)...)
	}
	checks = append(checks, tryNames(ctx, client, ingresses.Items, options)...)
	if cloud != nil && options.Boot != nil {
		checks = append(checks, tryServer(ctx, client, cloud, options)...)
	}
	if failed := ensure.Keep(slices.Clone(checks), func(c Check) bool { return c.Outcome == Failed }); len(failed) > 0 {
		return checks, errors.Join(fmt.Errorf("%d of %d checks failed", len(failed), len(checks)), context.Cause(ctx))
	}
	return checks, nil
}

func (o Options) within(ctx context.Context, limit time.Duration, work func(context.Context) error) error {
	ctx, cancel := context.WithTimeout(ctx, cmp.Or(o.Timeout, limit))
	defer cancel()
	return work(ctx)
}

func callEndpoints(ctx context.Context, cloud *openstack.Cloud, routes map[string]string, options Options) []Check {
	endpoints := cloud.Endpoints()
	if len(endpoints) == 0 {
		return []Check{judge("catalogue", options.Credentials.Region, errors.New("the region has no endpoint"))}
	}
	checks := make([]Check, len(endpoints))
	var calls errgroup.Group
	calls.SetLimit(parallel)
	for i, endpoint := range endpoints {
		calls.Go(func() error {
			checks[i] = callEndpoint(ctx, cloud, endpoint, routes, options)
			return nil
		})
	}
	_ = calls.Wait()
	return checks
}

func callEndpoint(
	ctx context.Context, cloud *openstack.Cloud, endpoint openstack.Endpoint, routes map[string]string, options Options,
) Check {
	name := endpoint.Type + " " + endpoint.Interface
	target, err := url.Parse(endpoint.URL)
	if err != nil {
		return judge(name, endpoint.URL, err)
	}
	host := target.Hostname()
	switch _, _, isService := incluster.Service(host); {
	case isService:
	case routes[host] != "":
		target.Scheme, target.Host = "http", routes[host]
	case slices.Contains(options.PublicNames, host):
		return judge(name, endpoint.URL, fmt.Errorf("no Ingress serves %s", host))
	default:
		return Check{name, endpoint.URL, Skipped, "outside the cluster"}
	}
	return judge(name, endpoint.URL, options.within(ctx, callTimeout, func(ctx context.Context) error {
		return cloud.Probe(ctx, endpoint.Type, *target)
	}))
}

// ingressRoutes maps each public name to the host and port of its Service. Only the cloud's own
// namespace counts: the administrator's token must not go to whoever else claims a name.
func ingressRoutes(ingresses []networkingv1.Ingress) map[string]string {
	routes := map[string]string{}
	for _, ingress := range ingresses {
		for _, rule := range ingress.Spec.Rules {
			if rule.HTTP == nil || ingress.Namespace != openstack.Namespace {
				continue
			}
			for _, path := range rule.HTTP.Paths {
				if service := path.Backend.Service; service != nil && path.Path == "/" {
					routes[rule.Host] = fmt.Sprintf("%s.%s.svc.cluster.local:%d", service.Name, ingress.Namespace, service.Port.Number)
				}
			}
		}
	}
	return routes
}
