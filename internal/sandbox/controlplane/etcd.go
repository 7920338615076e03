package controlplane

import (
	"context"
	"net/url"
	"time"

	"go.etcd.io/etcd/server/v3/embed"
)

// startEtcd runs one member in this process. It listens on the socket alone and has no peer listener.
func startEtcd(ctx context.Context, dir, socket, log string) (*embed.Etcd, error) {
	config := embed.NewConfig()
	config.Dir = dir
	config.ListenClientUrls = []url.URL{{Scheme: "unix", Path: socket}}
	config.AdvertiseClientUrls = config.ListenClientUrls
	config.ListenPeerUrls = nil
	config.EnableGRPCGateway = false
	config.UnsafeNoFsync = true
	config.WatchProgressNotifyInterval = 5 * time.Second
	config.LogLevel = "error"
	config.LogOutputs = []string{(&url.URL{Scheme: "file", Path: log}).String()}

	etcd, err := embed.StartEtcd(config)
	if err != nil {
		return nil, err
	}
	select {
	case <-etcd.Server.ReadyNotify():
		return etcd, nil
	case <-ctx.Done():
		etcd.Close()
		return nil, ctx.Err()
	}
}
