package faults

import (
	"fmt"
	"net/http"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/stackctl/stackctl/charts"
	"github.com/stackctl/stackctl/internal/secrets"
	"github.com/stackctl/stackctl/kube"
	"github.com/stackctl/stackctl/stack/spec"
	"github.com/stackctl/stackctl/stages/atmosphere"
)

// awkward holds each character that a URL, a shell, SQL, YAML or a template would read as its own.
const awkward = `p@ss/w#r%d$x'"\{{.}}<&>+:?`

// only returns the `stages` key of a config that has the named built-in stages and the node labels.
func only(kept ...string) string {
	keys := "stages:\n"
	for _, name := range atmosphere.Names() {
		if name != spec.LabelStage && !slices.Contains(kept, name) {
			keys += "  " + name + ": {enabled: false}\n"
		}
	}
	return keys
}

const smallCloud = "domain: cloud.example.test\nstorage: {none: true, claims: {class: standard}}\n"

// existingServers names servers that a run on a sandbox never dials.
func existingServers(databasePassword, brokerPassword string) string {
	return fmt.Sprintf("database: {existing: {host: db.example.test, username: root, password: %q}}\n", databasePassword) +
		fmt.Sprintf("rabbitmq: {existing: {host: mq.example.test, username: admin, password: %q}}\n", brokerPassword)
}

func TestKeycloakAndKeystoneOnStandIns(t *testing.T) {
	r := newRig(t)
	r.Flags = append(r.Flags, "--stand-ins")
	r.each("a gate probes the API that the next step uses", gateOnAPI)
	r.each("strict mode is restored", restoreStrictMode)
	r.each("no secret is ever printed", plantSecrets)
}

// keycloak configures it with settings, on our own database.
func (r rig) keycloak(settings string) {
	r.Config(smallCloud + only("keycloak", "percona", "percona-operator", "cert-manager", "cluster-issuer", "ingress-nginx") + "  keycloak: {" + settings + "}\n")
}

func gateOnAPI(r rig) {
	r.keycloak("timeout: 2s")
	r.OK("up", "percona")
	// The pod is ready, but nothing behind it answers.
	r.Inject(when(pathHas("/namespaces/auth-system/pods/"), answer(http.StatusServiceUnavailable, "still starting")))
	r.Eventually("a run gives up on the API", func() bool { return strings.Contains(r.Fails("up").Text(), "still starting") })
	r.Says(r.Fails("status", "keycloak"), "did not finish realms")
	r.Inject(pass)
	r.keycloak("")
	r.OK("up")
}

func restoreStrictMode(r rig) {
	require := func(want, when string) {
		r.T.Helper()
		switches := slices.DeleteFunc(r.Box.Statements(), func(statement string) bool { return !strings.Contains(statement, "pxc_strict_mode") })
		if len(switches) == 0 || !strings.Contains(switches[len(switches)-1], want) {
			r.T.Fatalf("%s the mode is not %s: %q", when, want, switches)
		}
	}
	patched := func(podSpec string) string {
		return `patches: [{patch: '{apiVersion: apps/v1, kind: StatefulSet, metadata: {name: keycloak}, spec: {template: {` + podSpec + `}}}', target: {kind: StatefulSet}}]`
	}
	writesKeycloak := func(request *http.Request) bool { return isWrite(request) && pathHas("auth-system")(request) }
	killRelaxed := func() {
		r.kill(r.startUntil(writesKeycloak, "reinstall", "keycloak"))
		r.skipLeaseWait()
		require("PERMISSIVE", "after a kill")
	}
	r.keycloak("")
	r.OK("up")
	require("MASTER", "after an install")

	killRelaxed()
	r.OK("up")
	require("MASTER", "after the run that follows a kill")

	r.Inject(when(writesKeycloak, answer(http.StatusForbidden, "not today")))
	r.Fails("reinstall", "keycloak")
	require("MASTER", "after a failure")
	r.Inject(pass)

	// The old pod's readiness must not pass for that of the new generation.
	r.keycloak("timeout: 2s, " + patched("metadata: {annotations: {"+held+"}}"))
	r.Eventually("a run times out in the rollout", func() bool {
		return strings.Contains(r.Fails("up").Text(), "waiting for:\n  StatefulSet auth-system/keycloak")
	})
	require("MASTER", "after a timeout")

	r.keycloak("")
	killRelaxed()
	r.OK("down", "keycloak")
	require("MASTER", "after the removal that follows a kill")
}

// requireRawPasswords checks what the charts are given: the user's password untouched, and generated ones that need no escaping.
func (r rig) requireRawPasswords() {
	release, err := charts.Store{Cluster: r.Client, Namespace: "openstack", Name: "keystone"}.Read(r.T.Context(), 1)
	r.Check(err)
	if values := fmt.Sprint(release.Values()); !strings.Contains(values, "password:"+awkward+" ") {
		r.T.Errorf("the chart was not given the password as typed: %s", values)
	}
	stored, err := r.Client.SecretData(r.T.Context(), kube.Namespace, secrets.SecretName)
	r.Check(err)
	for name, value := range stored {
		if strings.HasSuffix(name, "password") && !regexp.MustCompile(`^[A-Za-z0-9]{32}$`).Match(value) {
			r.T.Errorf("%s is not 32 letters and digits", name)
		}
	}
}
