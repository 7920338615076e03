package sandbox

import (
	"context"
	"database/sql/driver"
	"encoding/binary"
	"net"
	"os"
	"path/filepath"
	"strings"

	"github.com/go-sql-driver/mysql"
	"github.com/google/renameio/v2"

	"github.com/stackctl/stackctl/config"
	"github.com/stackctl/stackctl/internal/incluster"
	"github.com/stackctl/stackctl/internal/sandbox/servers"
	"github.com/stackctl/stackctl/stack/spec"
)

// Outside returns stand-ins for all that real holds, so that a rehearsal touches nothing real.
// A database that is named by a Service is still reached through real, since that leads into the sandbox.
// Guest images are tiny generated files in dir.
func Outside(real spec.Outside, dir string) spec.Outside {
	database := servers.NewMySQL()
	return spec.Outside{
		Database: func(ctx context.Context, server config.Server) (driver.Connector, error) {
			if _, _, isService := incluster.Service(server.Host); isService {
				return real.Database(ctx, server)
			}
			settings := mysql.NewConfig()
			settings.User, settings.Passwd, settings.InterpolateParams = server.Username, string(server.Password), true
			settings.DialFunc = func(context.Context, string, string) (net.Conn, error) {
				near, far := net.Pipe()
				go database.Serve(far)
				return near, nil
			}
			return mysql.NewConnector(settings)
		},
		Download: func(_ context.Context, url, _ string, _ func(done, total int64)) (string, error) {
			return guestImage(dir, url)
		},
	}
}

// guestImage is an empty disk. It is qcow2, which can also be uploaded as raw, unless the URL says otherwise.
func guestImage(dir, url string) (string, error) {
	path, content := filepath.Join(dir, "simulated-guest.qcow2"), emptyQcow2()
	if strings.Contains(url, ".raw") || strings.Contains(url, ".iso") {
		path, content = filepath.Join(dir, "simulated-guest.raw"), make([]byte, guestDiskSize)
	}
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return "", err
	}
	return path, renameio.WriteFile(path, content, 0o600)
}

const guestDiskSize = 64 << 10

// emptyQcow2 has four clusters: the header, the reference count table, its one block, and the L1 table.
func emptyQcow2() []byte {
	const clusterBits, clusters = 12, 4
	const cluster = 1 << clusterBits
	image, order := make([]byte, clusters*cluster), binary.BigEndian
	copy(image, "QFI\xfb")
	order.PutUint32(image[4:], 2) // version
	order.PutUint32(image[20:], clusterBits)
	order.PutUint64(image[24:], guestDiskSize)
	order.PutUint32(image[36:], 1) // entries in the L1 table
	order.PutUint64(image[40:], 3*cluster)
	order.PutUint64(image[48:], cluster)
	order.PutUint32(image[56:], 1) // clusters in the reference count table
	order.PutUint64(image[cluster:], 2*cluster)
	for i := range clusters {
		order.PutUint16(image[2*cluster+2*i:], 1)
	}
	return image
}
