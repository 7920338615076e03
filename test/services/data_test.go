//go:build services

package services

import (
	"crypto/sha256"
	"fmt"
	"os"
	"os/exec"
	"os/user"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"github.com/stackctl/stackctl/internal/source"
)

// prepareData fills MariaDB's folder with migrated schemas. Migrating takes minutes, so the result
// is cached for each set of package versions.
func (s *servers) prepareData() {
	packages := strings.Fields(string(readFile(s.t, "testdata/packages.txt")))
	versions, err := exec.Command("dpkg-query", append([]string{"-W"}, packages...)...).Output()
	if err != nil {
		s.t.Fatalf("the servers' packages are missing (%v): run make test-services, which installs them", err)
	}
	root, err := source.DefaultDir()
	check(s.t, err)
	cached := filepath.Join(root, fmt.Sprintf("test-services-%.6x", sha256.Sum256(versions)))
	if _, err := os.Stat(cached); err == nil {
		check(s.t, os.CopyFS(s.path("data"), os.DirFS(cached)))
		return
	}

	s.run("mariadb", append([]string{"mariadb-install-db"}, s.databaseFlags("--skip-test-db")...))
	exited := s.startDatabase()
	s.migrate()
	s.exec(s.t, "SHUTDOWN")
	<-exited
	check(s.t, os.MkdirAll(root, 0o700))
	partial, err := os.MkdirTemp(root, "partial")
	check(s.t, err)
	check(s.t, os.CopyFS(partial, os.DirFS(s.path("data"))))
	check(s.t, os.Rename(partial, cached))
}

func (s *servers) migrate() {
	for _, name := range []string{"keystone", "glance", "neutron", "cinder", "nova", "nova_api", "nova_cell0"} {
		s.exec(s.t, "CREATE DATABASE "+name+" CHARACTER SET utf8")
	}
	// The port differs from run to run, so the cells take it from Nova's settings.
	const cell = "{scheme}://{username}:{password}@{hostname}:{port}/"
	for _, line := range [][]string{
		{"keystone", "keystone.cmd.manage", "db_sync"},
		{"glance", "glance.cmd.manage", "db", "sync"},
		{"neutron", "neutron.db.migration.cli", "upgrade", "heads"},
		{"cinder", "cinder.cmd.manage", "db", "sync"},
		{"nova", "nova.cmd.manage", "api_db", "sync"},
		{"nova", "nova.cmd.manage", "cell_v2", "map_cell0", "--database_connection", cell + "nova_cell0"},
		{"nova", "nova.cmd.manage", "cell_v2", "create_cell", "--database_connection", cell + "nova"},
		{"nova", "nova.cmd.manage", "db", "sync"},
	} {
		s.run(line[0], s.program(line[0], line[1], line[2:]...))
	}
}

func (s *servers) databaseFlags(more ...string) []string {
	me, err := user.Current()
	check(s.t, err)
	return append([]string{
		"--no-defaults", "--datadir=" + s.path("data"), "--user=" + me.Username,
		"--innodb-log-file-size=8M", "--innodb-file-per-table=0", "--innodb-flush-log-at-trx-commit=0", "--sync-frm=0",
	}, more...)
}

func (s *servers) startDatabase() <-chan struct{} {
	setup := fmt.Sprintf("CREATE USER IF NOT EXISTS root@'127.0.0.1' IDENTIFIED BY '%s';\n"+
		"GRANT ALL ON *.* TO root@'127.0.0.1' WITH GRANT OPTION;\n", password)
	check(s.t, os.WriteFile(s.path("setup.sql"), []byte(setup), 0o600))
	exited := s.start("mariadb", append([]string{"/usr/sbin/mariadbd"}, s.databaseFlags(
		"--bind-address=127.0.0.1", "--port="+strconv.Itoa(s.ports["mariadb"]), "--socket=mariadb.sock",
		"--skip-name-resolve", "--init-file="+s.path("setup.sql"))...))
	s.await("mariadb")
	s.db = s.open(s.root())
	return exited
}

func (s *servers) exec(t *testing.T, statement string, arguments ...any) {
	t.Helper()
	_, err := s.db.ExecContext(t.Context(), statement, arguments...)
	check(t, err)
}

// query returns the first column of each row, joined by spaces.
func (s *servers) query(t *testing.T, query string, arguments ...any) string {
	t.Helper()
	rows, err := s.db.QueryContext(t.Context(), query, arguments...)
	check(t, err)
	var values []string
	for rows.Next() {
		var value string
		check(t, rows.Scan(&value))
		values = append(values, value)
	}
	check(t, rows.Err())
	return strings.Join(values, " ")
}
