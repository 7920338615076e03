// Package database prepares accounts and settings on a MySQL server.
package database

import (
	"cmp"
	"context"
	"database/sql/driver"
	"net"
	"strconv"
	"time"

	"github.com/go-sql-driver/mysql"

	"github.com/stackctl/stackctl/config"
	"github.com/stackctl/stackctl/internal/incluster"
	"github.com/stackctl/stackctl/kube"
)

const (
	defaultPort = 3306
	dialTimeout = 30 * time.Second
)

// Connect gives access to a server as one user.
type Connect = func(ctx context.Context, server config.Server) (driver.Connector, error)

// Connector connects to real servers: a host that names a Service (NAME.NAMESPACE.svc…) through
// the API server, any other directly.
func Connector(client *kube.Client) Connect {
	return func(_ context.Context, server config.Server) (driver.Connector, error) {
		dial := new(net.Dialer).DialContext
		if _, _, ok := incluster.Service(server.Host); ok {
			dial = incluster.Dial(client.DialService).DialContext
		}
		settings := mysql.NewConfig()
		settings.User, settings.Passwd = server.Username, string(server.Password)
		settings.Net, settings.Addr = "tcp", net.JoinHostPort(server.Host, strconv.Itoa(cmp.Or(server.Port, defaultPort)))
		settings.Timeout = dialTimeout
		settings.TLSConfig = "preferred"
		settings.Logger = &mysql.NopLogger{}
		// Account statements cannot be prepared with parameters, so the driver quotes them.
		settings.InterpolateParams = true
		settings.DialFunc = func(ctx context.Context, network, address string) (net.Conn, error) {
			conn, err := dial(ctx, network, address)
			if err != nil {
				return nil, &net.OpError{Op: "connect", Net: network, Err: err}
			}
			return conn, nil
		}
		return mysql.NewConnector(settings)
	}
}
