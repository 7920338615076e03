package main

import (
	"bytes"
	"cmp"
	"context"
	"encoding/binary"
	"fmt"
	"io"
	"net"
	"net/http"
	"os"
)

// crictl knows one command, "pull IMAGE", and makes the same CRI call for it as the real program.
func crictl(args []string) error {
	if len(args) < 2 || args[len(args)-2] != "pull" {
		return fmt.Errorf("the crictl stand-in only pulls, not %q", args)
	}
	image := args[len(args)-1]
	message := firstField(firstField([]byte(image))) // PullImageRequest{image: ImageSpec{image}}
	frame := append(binary.BigEndian.AppendUint32([]byte{0}, uint32(len(message))), message...)

	var protocols http.Protocols
	protocols.SetUnencryptedHTTP2(true)
	client := http.Client{Transport: &http.Transport{
		Protocols: &protocols,
		DialContext: func(ctx context.Context, _, _ string) (net.Conn, error) {
			return new(net.Dialer).DialContext(ctx, "unix", "/run/containerd/containerd.sock")
		},
	}}
	const pullImage = "http://containerd/runtime.v1.ImageService/PullImage"
	response, err := client.Post(pullImage, "application/grpc", bytes.NewReader(frame))
	if err != nil {
		return err
	}
	defer func() { _ = response.Body.Close() }()
	if _, err := io.Copy(io.Discard, response.Body); err != nil {
		return err
	}
	if response.Trailer.Get("Grpc-Status") != "0" {
		reason := cmp.Or(response.Trailer.Get("Grpc-Message"), response.Header.Get("Grpc-Message"))
		return fmt.Errorf("pull %s: %s", image, reason)
	}
	_, _ = fmt.Fprintln(os.Stdout, "pulled", image)
	return nil
}

// firstField encodes a protobuf message whose field 1 holds value.
func firstField(value []byte) []byte {
	return append(binary.AppendUvarint([]byte{0x0a}, uint64(len(value))), value...)
}
