package source

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"net/http"
)

// smallReply covers a registry's tokens, tags and manifests, which may differ from one request to the next.
const smallReply = 1 << 20

// Transport gives a registry's client the attempts that Get makes. It reads a small reply whole, and takes a large
// one up where it broke off, so the client must check those against a digest.
type Transport struct{}

// RoundTrip implements http.RoundTripper.
func (Transport) RoundTrip(request *http.Request) (response *http.Response, err error) {
	if request.Body != nil && request.Body != http.NoBody || request.Header.Get("Range") != "" {
		return http.DefaultTransport.RoundTrip(request)
	}
	var start []byte
	err = retried(request.Context(), func() (err error) {
		if response, err = send(request, http.DefaultTransport.RoundTrip); err != nil {
			return err
		}
		if start, err = io.ReadAll(io.LimitReader(response.Body, smallReply)); err != nil {
			_ = response.Body.Close()
		}
		return err
	})
	if err != nil {
		return nil, err
	}
	rest := &resumingBody{ReadCloser: response.Body, request: request, offset: int64(len(start))}
	if response.ContentLength > 0 {
		rest.last = fmt.Sprint(response.ContentLength - 1)
	}
	response.Body = body{io.MultiReader(bytes.NewReader(start), rest), rest.close}
	return response, nil
}

// resumingBody asks for the rest of a reply that broke off.
type resumingBody struct {
	io.ReadCloser
	request *http.Request
	offset  int64
	// last is the position of the last byte, if it is known. Some registries refuse a range without it.
	last string
}

func (b *resumingBody) close() error { return b.Close() }

func (b *resumingBody) Read(p []byte) (n int, err error) {
	n, err = b.ReadCloser.Read(p)
	if _, broke := errors.AsType[passing](err); broke && n > 0 {
		err = nil // the next read meets it again
	} else if broke {
		err = retried(b.request.Context(), func() (err error) {
			if err = b.reopen(); err == nil {
				n, err = io.ReadAtLeast(b.ReadCloser, p, 1)
			}
			return err
		})
		if err != nil {
			// It is not wrapped: a hang-up is an io.EOF, which a reader would take for the end.
			err = fmt.Errorf("the reply broke off after %d bytes: %v", b.offset, err)
		}
	}
	b.offset += int64(n)
	return n, err
}

func (b *resumingBody) reopen() error {
	_ = b.Close()
	request := b.request.Clone(b.request.Context())
	request.Header.Set("Range", fmt.Sprintf("bytes=%d-%s", b.offset, b.last))
	response, err := send(request, http.DefaultTransport.RoundTrip)
	if err != nil {
		return err
	}
	b.ReadCloser = response.Body
	switch response.StatusCode {
	case http.StatusPartialContent:
		return nil
	case http.StatusOK: // the server knows no ranges
		_, err = io.CopyN(io.Discard, b.ReadCloser, b.offset)
		return err
	}
	return refused(response)
}
