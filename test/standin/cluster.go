package main

import (
	"context"
	"log"
	"strings"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/client-go/dynamic"
	"k8s.io/client-go/kubernetes"
	"k8s.io/client-go/rest"
)

const lookInterval = 2 * time.Second

// cluster is the API server, with the rights that the real chart gives the pod.
type cluster struct {
	*kubernetes.Clientset
	dynamic *dynamic.DynamicClient
}

func connect() (*cluster, error) {
	config, err := rest.InClusterConfig()
	if err != nil {
		return nil, err
	}
	config.WarningHandler, config.QPS = rest.NoWarnings{}, -1
	typed, err := kubernetes.NewForConfig(config)
	if err != nil {
		return nil, err
	}
	untyped, err := dynamic.NewForConfig(config)
	return &cluster{typed, untyped}, err
}

// until repeats an attempt until it succeeds, and logs each new reason why it did not.
func until(attempt func() error) {
	var last string
	for err := attempt(); err != nil; err = attempt() {
		if err.Error() != last {
			last = err.Error()
			log.Print("waiting: ", last)
		}
		time.Sleep(lookInterval)
	}
}

// reconcile runs a controller's pass again and again.
func reconcile(ctx context.Context, pass func() error) error {
	for ctx.Err() == nil {
		until(pass)
		time.Sleep(lookInterval)
	}
	return ctx.Err()
}

// created passes over the error that an object is there already.
func created[T any](_ T, err error) error {
	if apierrors.IsAlreadyExists(err) {
		return nil
	}
	return err
}

// option returns the value of --name=value. The real programs have many more options than their stand-ins know.
func option(args []string, name string) string {
	for _, argument := range args {
		if value, found := strings.CutPrefix(argument, "--"+name+"="); found {
			return value
		}
	}
	return ""
}
