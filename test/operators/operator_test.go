//go:build cloud

package operators

import (
	"context"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"strings"

	authenticationv1 "k8s.io/api/authentication/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/stackctl/stackctl/test/harness"
)

const (
	accountDir = "var/run/secrets/kubernetes.io/serviceaccount/"
	// hosts are the names by which Percona's operator calls the database.
	hosts = "127.0.0.1 percona-xtradb-pxc-0.percona-xtradb-pxc.openstack percona-xtradb-pxc-unready.openstack " +
		"percona-xtradb-haproxy.openstack\n"
)

// operator runs a static binary in a root folder of its own, with its pod's arguments, environment and rights.
func (p *program) operator(ctx context.Context, site *harness.Site, pod *corev1.Pod) (*exec.Cmd, error) {
	if err := p.fillRoot(ctx, site, pod); err != nil {
		return nil, err
	}
	server, err := url.Parse(site.Box.Config.Host)
	if err != nil {
		return nil, err
	}
	command := p.command(ctx, "/"+p.name)
	command.SysProcAttr.Chroot, command.Dir = p.dir, "/"
	command.Env = []string{
		"HOSTNAME=" + pod.Name, "KUBERNETES_SERVICE_HOST=" + server.Hostname(), "KUBERNETES_SERVICE_PORT=" + server.Port(),
	}
	fields := map[string]string{"metadata.name": pod.Name, "metadata.namespace": pod.Namespace}
	var references []string
	for _, variable := range pod.Spec.Containers[0].Env {
		if from := variable.ValueFrom; from != nil && from.FieldRef != nil {
			variable.Value = fields[from.FieldRef.FieldPath]
		}
		command.Env = append(command.Env, variable.Name+"="+variable.Value)
		references = append(references, "$("+variable.Name+")", variable.Value)
	}
	for _, arg := range pod.Spec.Containers[0].Args {
		command.Args = append(command.Args, strings.NewReplacer(references...).Replace(arg))
	}
	return command, nil
}

func (p *program) fillRoot(ctx context.Context, site *harness.Site, pod *corev1.Pod) error {
	binary, err := os.ReadFile(filepath.Join("../../.tools/operators", p.name))
	if err != nil {
		return err
	}
	request := &authenticationv1.TokenRequest{Spec: authenticationv1.TokenRequestSpec{
		BoundObjectRef: &authenticationv1.BoundObjectReference{APIVersion: "v1", Kind: "Pod", Name: pod.Name, UID: pod.UID},
	}}
	token, err := site.Client.Core.CoreV1().ServiceAccounts(pod.Namespace).
		CreateToken(ctx, pod.Spec.ServiceAccountName, request, metav1.CreateOptions{})
	if err != nil {
		return err
	}
	for name, content := range map[string][]byte{
		p.name:                   binary,
		"etc/hosts":              []byte(hosts),
		accountDir + "token":     []byte(token.Status.Token),
		accountDir + "namespace": []byte(pod.Namespace),
		accountDir + "ca.crt":    site.Box.Config.CAData,
	} {
		path := filepath.Join(p.dir, name)
		if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
			return err
		}
		if err := os.WriteFile(path, content, 0o700); err != nil {
			return err
		}
	}
	return nil
}
