package atmosphere

import (
	"context"
	"database/sql/driver"
	"net"
	"slices"
	"testing"

	"github.com/go-sql-driver/mysql"

	"github.com/stackctl/stackctl/config"
	"github.com/stackctl/stackctl/internal/redact"
	"github.com/stackctl/stackctl/internal/sandbox/servers"
	"github.com/stackctl/stackctl/internal/secrets"
	"github.com/stackctl/stackctl/stack/spec"
)

func TestStrictModeIsSwitchedOnlyOnOurOwnDatabase(t *testing.T) {
	for _, test := range []struct {
		existing *config.Server
		want     []string
	}{
		{nil, []string{"SET GLOBAL pxc_strict_mode = 'PERMISSIVE'", "SET GLOBAL pxc_strict_mode = 'MASTER'"}},
		{&config.Server{Host: "db.example.test"}, nil},
	} {
		server := servers.NewMySQL()
		env := &spec.Env{Secrets: secrets.Placeholders(&redact.Redactor{}), Progress: func(string) {}}
		env.Outside.Database = func(context.Context, config.Server) (driver.Connector, error) {
			settings := mysql.NewConfig()
			settings.InterpolateParams = true
			settings.DialFunc = func(context.Context, string, string) (net.Conn, error) {
				near, far := net.Pipe()
				go server.Serve(far)
				return near, nil
			}
			return mysql.NewConnector(settings)
		}
		c := &catalogue{cfg: &config.Stack{Database: config.Database{Existing: test.existing}}}
		for _, work := range []spec.Func{c.relaxStrictMode(), c.restoreStrictMode()} {
			if err := work(t.Context(), env); err != nil {
				t.Fatal(err)
			}
		}
		if got := server.Statements(); !slices.Equal(got, test.want) {
			t.Errorf("with the existing server %v: %q", test.existing, got)
		}
	}
}

func TestImagesAreFetchedEarlyWithTheirChecksums(t *testing.T) {
	cfg := &config.Stack{Cloud: config.Cloud{Images: []config.GuestImage{{URL: "a", Checksum: "1"}, {URL: "b", Checksum: "2"}}}}
	var fetched []string
	env := &spec.Env{Outside: spec.Outside{Download: func(_ context.Context, url, checksum string, _ func(_, _ int64)) (string, error) {
		fetched = append(fetched, url+checksum)
		return "", net.ErrClosed
	}}}
	err := (&catalogue{cfg: cfg}).glanceImages().Action.Prefetch(t.Context(), env)
	if err == nil || !slices.Equal(fetched, []string{"a1", "b2"}) {
		t.Errorf("fetched %v, %v", fetched, err)
	}
}
