//go:build services

package services

import (
	"context"
	"errors"
	"io"
	"math/rand/v2"
	"net"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"os"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/stackctl/stackctl/config"
	"github.com/stackctl/stackctl/internal/database"
	"github.com/stackctl/stackctl/internal/redact"
	"github.com/stackctl/stackctl/internal/sandbox"
	"github.com/stackctl/stackctl/internal/sandbox/sandboxtest"
	"github.com/stackctl/stackctl/internal/secrets"
	"github.com/stackctl/stackctl/kube"
	"github.com/stackctl/stackctl/stack/spec"
	"github.com/stackctl/stackctl/stages/atmosphere"
)

const (
	hypervisor = "node1.example.test"
	publicKey  = "ssh-ed25519 AAAAC3NzaC1lZDI1NTE5AAAAIAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAA amphora\n"
)

// rig puts the real servers behind the Services of a sandbox, so that steps reach them as they would in a cluster.
type rig struct {
	*servers
	box     *sandbox.Sandbox
	cluster *kube.Client
	secrets *secrets.Store
	// disk is what every downloaded qcow2 image holds.
	disk []byte

	mu sync.Mutex
	// meddle, if set, handles each request that would change something.
	meddle func(w http.ResponseWriter, r *http.Request, server http.Handler)
	// heard, if set, is told what the steps say.
	heard  func(message string)
	writes []string
}

func newRig(t *testing.T) *rig {
	r := &rig{servers: startServers(t), disk: make([]byte, 3<<20)}
	_, _ = rand.NewChaCha8([32]byte{}).Read(r.disk[1<<20 : 2<<20])
	copy(r.disk[2<<20:], strings.Repeat("compressible", 50000))
	check(t, os.WriteFile(r.path("disk.raw"), r.disk, 0o600))
	r.run("qemu-img", []string{"qemu-img", "convert", "-c", "-O", "qcow2", r.path("disk.raw"), r.path("disk.qcow2")})

	backends := map[string]string{"percona-xtradb-haproxy": r.address("mariadb")}
	ports := map[string]int32{"percona-xtradb-haproxy": 3306}
	for service, port := range apiPorts() {
		name, _, _ := strings.Cut(service, "-")
		backends[service], ports[service] = r.watch(t, name), port
	}
	r.box = sandboxtest.Start(t, sandbox.Options{CNI: true, Forward: func(_ context.Context, pod *corev1.Pod, _ int, conn net.Conn) {
		splice(conn, backends[pod.Labels["app"]])
	}})
	var err error
	r.cluster, err = kube.New(r.box.Config)
	check(t, err)
	t.Cleanup(r.cluster.Close)
	r.createObjects(t, ports)
	r.secrets, err = secrets.Load(t.Context(), r.cluster, &redact.Redactor{})
	check(t, err)
	r.secrets.Custom(atmosphere.AdminPasswordSecret, func() (string, error) { return password, nil })
	return r
}

func apiPorts() map[string]int32 {
	return map[string]int32{
		"keystone-api": 5000, "glance-api": 9292, "neutron-server": 9696, "nova-api": 8774, "cinder-api": 8776,
	}
}

// watch returns the address of a proxy that records the writes to a server.
func (r *rig) watch(t *testing.T, name string) string {
	server := httputil.NewSingleHostReverseProxy(&url.URL{Scheme: "http", Host: r.address(name)})
	server.ErrorHandler = func(w http.ResponseWriter, _ *http.Request, _ error) { w.WriteHeader(http.StatusBadGateway) }
	proxy := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, request *http.Request) {
		if request.Method == http.MethodGet || request.Method == http.MethodHead || request.URL.Path == "/v3/auth/tokens" {
			server.ServeHTTP(w, request)
			return
		}
		r.mu.Lock()
		defer r.mu.Unlock()
		r.writes = append(r.writes, request.Method+" "+request.URL.Path)
		if r.meddle != nil {
			r.meddle(w, request, server)
		} else {
			server.ServeHTTP(w, request)
		}
	}))
	t.Cleanup(proxy.Close)
	return proxy.Listener.Addr().String()
}

func splice(near net.Conn, address string) {
	defer func() { _ = near.Close() }()
	far, err := net.Dial("tcp", address)
	if err != nil {
		return
	}
	go func() {
		_, _ = io.Copy(far, near)
		_ = far.Close()
	}()
	_, _ = io.Copy(near, far)
}

func (r *rig) createObjects(t *testing.T, ports map[string]int32) {
	ctx, core, options := t.Context(), r.cluster.Core.CoreV1(), metav1.CreateOptions{}
	for _, name := range []string{"openstack", kube.Namespace} {
		_, err := core.Namespaces().Create(ctx, &corev1.Namespace{ObjectMeta: metav1.ObjectMeta{Name: name}}, options)
		check(t, err)
	}
	for name, data := range map[string]map[string]string{
		"percona-xtradb": {"root": password}, "octavia-amphora-ssh-key": {"id_rsa.pub": publicKey},
	} {
		_, err := core.Secrets("openstack").Create(ctx, &corev1.Secret{ObjectMeta: metav1.ObjectMeta{Name: name}, StringData: data}, options)
		check(t, err)
	}
	for name, port := range ports {
		meta := metav1.ObjectMeta{Name: name, Labels: map[string]string{"app": name}}
		_, err := core.Services("openstack").Create(ctx, &corev1.Service{ObjectMeta: meta, Spec: corev1.ServiceSpec{
			Selector: meta.Labels, Ports: []corev1.ServicePort{{Port: port}},
		}}, options)
		check(t, err)
		_, err = r.cluster.Core.AppsV1().Deployments("openstack").Create(ctx, &appsv1.Deployment{ObjectMeta: meta, Spec: appsv1.DeploymentSpec{
			Selector: &metav1.LabelSelector{MatchLabels: meta.Labels},
			Template: corev1.PodTemplateSpec{ObjectMeta: meta, Spec: corev1.PodSpec{Containers: []corev1.Container{{Name: name, Image: name}}}},
		}}, options)
		check(t, err)
	}
}

// outcome is what one pass over the steps did.
type outcome struct {
	writes    []string
	downloads int
	outputs   map[string]string
}

// apply runs steps, given as STAGE/STEP, of the catalogue for testdata/stackctl.yaml with overlay laid over it.
func (r *rig) apply(t *testing.T, overlay string, steps ...string) (outcome, error) {
	t.Helper()
	cfg, err := config.ParseFiles([]config.File{
		{Name: "stackctl.yaml", Data: readFile(t, "testdata/stackctl.yaml")}, {Name: "overlay.yaml", Data: []byte(overlay)},
	}, atmosphere.Names())
	check(t, err)
	stages, err := atmosphere.Stages(cfg)
	check(t, err)
	actions := map[string]*spec.Action{}
	for _, stage := range stages {
		for _, step := range stage.Steps {
			actions[stage.Name+"/"+step.Name] = step.Action
		}
	}

	ctx, cancel := context.WithTimeout(t.Context(), 5*time.Minute)
	defer cancel()
	result := outcome{outputs: map[string]string{}}
	var failures error
	for _, name := range steps {
		if actions[name] == nil {
			t.Fatalf("the catalogue has no action %s", name)
		}
		failures = errors.Join(failures, actions[name].Run(ctx, r.env(cfg, name, &result)))
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	result.writes, r.writes, r.meddle, r.heard = slices.Clone(r.writes), nil, nil, nil
	return result, failures
}

func (r *rig) env(cfg *config.Stack, step string, result *outcome) *spec.Env {
	stage, _, _ := strings.Cut(step, "/")
	say := func(message string) {
		if r.heard != nil {
			r.heard(message)
		}
	}
	return &spec.Env{
		Config: cfg, Cluster: r.cluster, Secrets: r.secrets, Progress: say, Notice: say,
		Facts:   spec.Facts{Nodes: []spec.Node{{Name: "node1", Controller: true}, {Name: "node2", Controller: true}, {Name: "node3"}}},
		Publish: func(key, value string) { result.outputs[stage+"/"+key] = value },
		Outside: spec.Outside{
			Database: database.Connector(r.cluster),
			Download: func(context.Context, string, string, func(done, total int64)) (string, error) {
				result.downloads++
				return r.path("disk.qcow2"), nil
			},
		},
	}
}

// expect compares the first column of queries with what it should be.
func (r *rig) expect(t *testing.T, queries map[string]string) {
	t.Helper()
	for query, want := range queries {
		if got := r.query(t, query); got != want {
			t.Errorf("%s\n got %s\nwant %s", query, got, want)
		}
	}
}
