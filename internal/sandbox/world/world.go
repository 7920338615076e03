// Package world is the simulators' shared view of the cluster: one watch per kind, and a way to
// sleep until something that was read changes.
package world

import (
	"context"
	"fmt"
	"log/slog"
	"sync"
	"time"

	"github.com/go-logr/logr"
	admissionv1 "k8s.io/api/admissionregistration/v1"
	appsv1 "k8s.io/api/apps/v1"
	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	discoveryv1 "k8s.io/api/discovery/v1"
	networkingv1 "k8s.io/api/networking/v1"
	storagev1 "k8s.io/api/storage/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/client-go/dynamic"
	"k8s.io/client-go/kubernetes"
	"k8s.io/client-go/metadata"
	"k8s.io/client-go/rest"

	"github.com/stackctl/stackctl/internal/sandbox/pace"
	"github.com/stackctl/stackctl/internal/sandbox/pki"
)

// World holds the clients and the watched objects. Objects that it returns must not be changed.
type World struct {
	Core     kubernetes.Interface
	Dynamic  dynamic.Interface
	Metadata metadata.Interface
	Pace     pace.Factor
	Log      *slog.Logger
	// CA signs for every program that makes its own authority.
	CA pki.Pair
	// Real names the programs that are not simulated.
	Real []string

	Pods         *Table[*corev1.Pod]
	Secrets      *Table[*corev1.Secret]
	ConfigMaps   *Table[*corev1.ConfigMap]
	Services     *Table[*corev1.Service]
	Endpoints    *Table[*discoveryv1.EndpointSlice]
	Claims       *Table[*corev1.PersistentVolumeClaim]
	Volumes      *Table[*corev1.PersistentVolume]
	Classes      *Table[*storagev1.StorageClass]
	Jobs         *Table[*batchv1.Job]
	StatefulSets *Table[*appsv1.StatefulSet]
	Ingresses    *Table[*networkingv1.Ingress]
	CRDs         *Table[*metav1.PartialObjectMetadata]
	// Webhooks are the validating and the mutating configurations.
	Webhooks map[schema.GroupVersionResource]*Table[*unstructured.Unstructured]

	ctx     context.Context
	cancel  context.CancelFunc
	running sync.WaitGroup
	topics  topics
	custom  sync.Map
}

// CRDResource is the resource of custom resource definitions.
func CRDResource() schema.GroupVersionResource {
	return schema.GroupVersionResource{Group: "apiextensions.k8s.io", Version: "v1", Resource: "customresourcedefinitions"}
}

// New starts watching the cluster, until Stop.
func New(config *rest.Config, factor pace.Factor, log *slog.Logger) (w *World, err error) {
	w = &World{Pace: factor, Log: log}
	if w.CA, err = pki.Issue(pki.Subject{CommonName: "sandbox", CA: true}, nil); err != nil {
		return nil, err
	}
	if err := w.connect(config); err != nil {
		return nil, fmt.Errorf("connect the simulators: %w", err)
	}
	w.ctx, w.cancel = context.WithCancel(logr.NewContextWithSlogLogger(context.Background(), log))

	core := w.Core.CoreV1()
	w.Pods = newTable(w, &corev1.Pod{}, from(core.Pods(""), ""), podKeys)
	w.Secrets = newTable(w, &corev1.Secret{}, from(core.Secrets(""), "type!=helm.sh/release.v1"), byNamespace)
	w.ConfigMaps = newTable(w, &corev1.ConfigMap{}, from(core.ConfigMaps(""), ""), nil)
	w.Services = newTable(w, &corev1.Service{}, from(core.Services(""), ""), serviceKeys)
	endpointSlices := from(w.Core.DiscoveryV1().EndpointSlices(""), "")
	w.Endpoints = newTable(w, &discoveryv1.EndpointSlice{}, endpointSlices, endpointKeys)
	w.Claims = newTable(w, &corev1.PersistentVolumeClaim{}, from(core.PersistentVolumeClaims(""), ""), nil)
	w.Volumes = newTable(w, &corev1.PersistentVolume{}, from(core.PersistentVolumes(), ""), nil)
	w.Classes = newTable(w, &storagev1.StorageClass{}, from(w.Core.StorageV1().StorageClasses(), ""), nil)
	w.Jobs = newTable(w, &batchv1.Job{}, from(w.Core.BatchV1().Jobs(""), ""), byNamespace)
	w.StatefulSets = newTable(w, &appsv1.StatefulSet{}, from(w.Core.AppsV1().StatefulSets(""), ""), nil)
	w.Ingresses = newTable(w, &networkingv1.Ingress{}, from(w.Core.NetworkingV1().Ingresses(""), ""), nil)
	w.CRDs = newTable(w, &metav1.PartialObjectMetadata{}, from(w.Metadata.Resource(CRDResource()), ""), nil)
	w.Webhooks = map[schema.GroupVersionResource]*Table[*unstructured.Unstructured]{}
	for _, kind := range []string{"validating", "mutating"} {
		resource := admissionv1.SchemeGroupVersion.WithResource(kind + "webhookconfigurations")
		w.Webhooks[resource] = newTable(w, &unstructured.Unstructured{}, from(w.Dynamic.Resource(resource), ""), nil)
	}
	return w, nil
}

func (w *World) connect(config *rest.Config) (err error) {
	config = rest.CopyConfig(config)
	config.UserAgent = "sandbox-simulator"
	config.WarningHandler = rest.NoWarnings{}
	if w.Dynamic, err = dynamic.NewForConfig(config); err != nil {
		return err
	}
	if w.Metadata, err = metadata.NewForConfig(config); err != nil {
		return err
	}
	config.ContentType = runtime.ContentTypeProtobuf
	w.Core, err = kubernetes.NewForConfig(config)
	return err
}

// Go runs work in the background until Stop.
func (w *World) Go(work func(ctx context.Context)) { w.running.Go(func() { work(w.ctx) }) }

// Context ends when the world stops.
func (w *World) Context() context.Context { return w.ctx }

// Stop ends all watches and background work, and waits for them.
func (w *World) Stop() {
	w.cancel()
	w.running.Wait()
}

// Sleep waits for a time on the wall clock.
func Sleep(ctx context.Context, d time.Duration) error {
	if d > 0 {
		select {
		case <-time.After(d):
		case <-ctx.Done():
		}
	}
	return ctx.Err()
}
