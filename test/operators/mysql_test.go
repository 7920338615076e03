//go:build cloud

package operators

import (
	"context"
	"database/sql"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"

	"github.com/go-sql-driver/mysql"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/stackctl/stackctl/test/harness"
)

// database runs a plain MySQL for Percona's pod. Its data lasts as long as the pod's claim.
func (p *program) database(ctx context.Context, site *harness.Site, pod *corev1.Pod) (*exec.Cmd, error) {
	claim, err := site.Client.Core.CoreV1().PersistentVolumeClaims(pod.Namespace).
		Get(ctx, "datadir-"+pod.Name, metav1.GetOptions{})
	if err != nil {
		return nil, err
	}
	data := filepath.Join(p.dir, string(claim.UID))
	if _, err := os.Stat(data); err != nil {
		if err := p.initialize(ctx, site, pod, data); err != nil {
			return nil, err
		}
	}
	return p.mysqld(ctx, data, "--bind-address=127.0.0.1", "--admin-address=127.0.0.1", "--admin-port="+p.port), nil
}

func (p *program) mysqld(ctx context.Context, data string, args ...string) *exec.Cmd {
	return p.command(ctx, "mysqld", append([]string{
		"--no-defaults", "--user=root", "--datadir=" + data, "--socket=socket", "--mysqlx=off", "--skip-name-resolve",
		"--skip-log-bin", "--performance-schema=off", "--innodb-use-native-aio=off",
	}, args...)...)
}

// initialize makes the users that Percona's image makes on an empty volume, from the Secret that the pod names.
func (p *program) initialize(ctx context.Context, site *harness.Site, pod *corev1.Pod, data string) error {
	secret, err := site.Client.Core.CoreV1().Secrets(pod.Namespace).Get(ctx, usersSecret(pod), metav1.GetOptions{})
	if err != nil {
		return err
	}
	var script strings.Builder
	for _, user := range []string{"root", "operator", "monitor", "xtrabackup", "replication"} {
		password := strings.NewReplacer(`\`, `\\`, `'`, `\'`).Replace(string(secret.Data[user]))
		fmt.Fprintf(&script, "CREATE USER '%s' IDENTIFIED BY '%s';\n", user, password)
	}
	script.WriteString("GRANT ALL ON *.* TO 'root', 'operator' WITH GRANT OPTION;\n")
	if err := os.WriteFile(data+".sql", []byte(script.String()), 0o600); err != nil {
		return err
	}
	// A pod may be deleted halfway.
	unfinished, err := os.MkdirTemp(p.dir, "unfinished")
	if err != nil {
		return err
	}
	if err := p.mysqld(ctx, unfinished, "--initialize-insecure", "--init-file="+data+".sql").Run(); err != nil {
		return err
	}
	return os.Rename(unfinished, data)
}

func usersSecret(pod *corev1.Pod) string {
	for _, container := range pod.Spec.Containers {
		for _, variable := range container.Env {
			if variable.Name == "MYSQL_ROOT_PASSWORD" {
				return variable.ValueFrom.SecretKeyRef.Name
			}
		}
	}
	return ""
}

// asRoot runs a statement with the password that the OpenStack charts are given.
func asRoot(site *harness.Site, statement string) error {
	config := mysql.NewConfig()
	config.Net, config.Addr, config.User = "tcp", "127.0.0.1:3306", "root"
	config.Passwd = string(secrets(site)["openstack/percona-xtradb"].Data["root"])
	connector, err := mysql.NewConnector(config)
	site.Check(err)
	db := sql.OpenDB(connector)
	defer func() { _ = db.Close() }()
	_, err = db.ExecContext(site.T.Context(), statement)
	return err
}
