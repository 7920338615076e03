package main

import (
	"bytes"
	"cmp"
	"context"
	"crypto/sha256"
	_ "embed"
	"fmt"
	"os"
	"os/exec"
	"slices"
	"syscall"
	"text/template"

	networkingv1 "k8s.io/api/networking/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/informers"
	corelisters "k8s.io/client-go/listers/core/v1"
	"k8s.io/utils/ptr"
)

const (
	nginxFolder = "/tmp/nginx/"
	nginxConfig = nginxFolder + "nginx.conf"
)

//go:embed nginx.conf.tmpl
var nginxTemplate string

// site is one public name.
type site struct {
	Host, Backend string
	// Pair is the file with its certificate and key.
	Pair        string
	annotations map[string]string
}

// Setting returns one of ingress-nginx's annotations, or its default.
func (s site) Setting(name, fallback string) string {
	return cmp.Or(s.annotations["nginx.ingress.kubernetes.io/"+name], fallback)
}

// serveIngresses has Debian's nginx serve the Ingresses of its class, each with one name and one backend.
func serveIngresses(ctx context.Context, c *cluster, args []string) error {
	if err := os.MkdirAll(nginxFolder, 0o700); err != nil {
		return err
	}
	factory := informers.NewSharedInformerFactory(c, 0)
	services, secrets := factory.Core().V1().Services().Lister(), factory.Core().V1().Secrets().Lister()
	factory.Start(ctx.Done())
	factory.WaitForCacheSync(ctx.Done())

	ended := make(chan error)
	go func() {
		ended <- admitAll(option(args, "validating-webhook"),
			option(args, "validating-webhook-certificate"), option(args, "validating-webhook-key"))
	}()
	server := nginx{layout: template.Must(template.New("").Parse(nginxTemplate)), ended: ended}
	go func() {
		ended <- reconcile(ctx, func() error {
			ingresses, err := c.NetworkingV1().Ingresses("").List(ctx, metav1.ListOptions{})
			if err != nil {
				return err
			}
			var sites []site
			for _, ingress := range ingresses.Items {
				if ptr.Deref(ingress.Spec.IngressClassName, "") != option(args, "ingress-class") {
					continue
				}
				// One whose Service or certificate is not there yet is served once they are.
				if s, err := siteOf(ingress, services, secrets); err == nil {
					sites = append(sites, s)
				}
			}
			return server.serve(sites)
		})
	}()
	return <-ended
}

func siteOf(
	ingress networkingv1.Ingress, services corelisters.ServiceLister, secrets corelisters.SecretLister,
) (site, error) {
	if len(ingress.Spec.Rules) != 1 || len(ingress.Spec.TLS) != 1 {
		return site{}, fmt.Errorf("ingress %s does not have one rule and one certificate", ingress.Name)
	}
	rule := ingress.Spec.Rules[0]
	backend := rule.HTTP.Paths[0].Backend.Service
	service, err := services.Services(ingress.Namespace).Get(backend.Name)
	if err != nil {
		return site{}, err
	}
	secret, err := secrets.Secrets(ingress.Namespace).Get(ingress.Spec.TLS[0].SecretName)
	if err != nil {
		return site{}, err
	}
	pair := slices.Concat(secret.Data["tls.crt"], secret.Data["tls.key"])
	// Named by its content, so that a new certificate changes the configuration.
	file := fmt.Sprintf("%s%x.pem", nginxFolder, sha256.Sum256(pair))
	if _, err = os.Stat(file); err != nil {
		err = os.WriteFile(file, pair, 0o600)
	}
	address := fmt.Sprintf("%s:%d", service.Spec.ClusterIP, backend.Port.Number)
	return site{Host: rule.Host, Backend: address, Pair: file, annotations: ingress.Annotations}, err
}

type nginx struct {
	layout  *template.Template
	config  []byte
	process *os.Process
	ended   chan<- error
}

// serve starts nginx, or reloads it if the sites have changed.
func (n *nginx) serve(sites []site) error {
	var config bytes.Buffer
	if err := n.layout.Execute(&config, sites); err != nil || bytes.Equal(config.Bytes(), n.config) {
		return err
	}
	if err := os.WriteFile(nginxConfig, config.Bytes(), 0o600); err != nil {
		return err
	}
	n.config = config.Bytes()
	if n.process != nil {
		return n.process.Signal(syscall.SIGHUP)
	}
	cmd := exec.Command("nginx", "-e", "stderr", "-c", nginxConfig)
	cmd.Stderr = os.Stderr
	if err := cmd.Start(); err != nil {
		return err
	}
	n.process = cmd.Process
	go func() { n.ended <- fmt.Errorf("nginx has ended: %w", cmd.Wait()) }()
	return nil
}
