package main

import (
	"context"
	"encoding/json"
	"fmt"
	"net/http"
	"strings"

	admissionv1 "k8s.io/api/admission/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/stackctl/stackctl/internal/sandbox/pki"
)

// answer satisfies the probes of a program that has no other part in the tests, such as an exporter.
func answer(address string) error {
	return http.ListenAndServe(address, http.HandlerFunc(func(http.ResponseWriter, *http.Request) {}))
}

// serveManager plays an operator that reconciles nothing: it answers its probes and admits every object.
func serveManager(probes string) error {
	const certificates = "/tmp/k8s-webhook-server/serving-certs/"
	ended := make(chan error)
	go func() { ended <- answer(probes) }()
	go func() { ended <- admitAll(":9443", certificates+"tls.crt", certificates+"tls.key") }()
	return <-ended
}

func admitAll(address, certificate, key string) error {
	admit := func(w http.ResponseWriter, r *http.Request) {
		var review admissionv1.AdmissionReview
		if err := json.NewDecoder(r.Body).Decode(&review); err != nil || review.Kind != "AdmissionReview" {
			http.NotFound(w, r)
			return
		}
		review.Response, review.Request = &admissionv1.AdmissionResponse{UID: review.Request.UID, Allowed: true}, nil
		w.Header().Set("Content-Type", "application/json")
		_ = json.NewEncoder(w).Encode(review)
	}
	return http.ListenAndServeTLS(address, certificate, key, http.HandlerFunc(admit))
}

// generateWebhookCertificate is kube-webhook-certgen: "create" makes a Secret, and "patch" has a webhook trust it.
func generateWebhookCertificate(ctx context.Context, c *cluster, args []string) error {
	secrets, name := c.CoreV1().Secrets(option(args, "namespace")), option(args, "secret-name")
	if args[0] == "create" {
		authority, err := pki.Issue(pki.Subject{CommonName: name + "-ca", CA: true}, nil)
		if err != nil {
			return err
		}
		pair, err := pki.Issue(pki.Subject{CommonName: name, Hosts: strings.Split(option(args, "host"), ",")}, &authority)
		if err != nil {
			return err
		}
		return created(secrets.Create(ctx, &corev1.Secret{
			ObjectMeta: metav1.ObjectMeta{Name: name},
			Data:       map[string][]byte{"ca": authority.Certificate, "cert": pair.Certificate, "key": pair.Key},
		}, metav1.CreateOptions{}))
	}
	secret, err := secrets.Get(ctx, name, metav1.GetOptions{})
	if err != nil {
		return err
	}
	configurations := c.AdmissionregistrationV1().ValidatingWebhookConfigurations()
	configuration, err := configurations.Get(ctx, option(args, "webhook-name"), metav1.GetOptions{})
	if err != nil {
		return err
	}
	for i := range configuration.Webhooks {
		configuration.Webhooks[i].ClientConfig.CABundle = secret.Data["ca"]
	}
	if _, err := configurations.Update(ctx, configuration, metav1.UpdateOptions{}); err != nil {
		return fmt.Errorf("patch %s: %w", configuration.Name, err)
	}
	return nil
}
