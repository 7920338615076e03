// Package keycloak converges realms and clients through Keycloak's admin API, version 24.
package keycloak

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"net/http"
	"net/url"
	"strings"

	"github.com/stackctl/stackctl/internal/ensure"
)

// Admin works on a Keycloak server as an administrator of its master realm. It serves one goroutine.
type Admin struct {
	HTTP               *http.Client
	URL                string
	Username, Password string
	Progress           ensure.Progress

	token string
}

func (a *Admin) login(ctx context.Context) error {
	form := url.Values{
		"grant_type": {"password"}, "client_id": {"admin-cli"},
		"username": {a.Username}, "password": {a.Password},
	}
	request, err := http.NewRequestWithContext(ctx, http.MethodPost,
		a.URL+"/realms/master/protocol/openid-connect/token", strings.NewReader(form.Encode()))
	if err != nil {
		return err
	}
	request.Header.Set("Content-Type", "application/x-www-form-urlencoded")
	var reply struct {
		Token string `json:"access_token"`
	}
	data, err := ensure.Send(a.HTTP, request)
	if err == nil {
		err = json.Unmarshal(data, &reply)
	}
	if err != nil {
		return fmt.Errorf("log in to Keycloak as %s: %w", a.Username, err)
	}
	a.token = reply.Token
	return nil
}

// call makes one request below /admin/realms.
func (a *Admin) call(ctx context.Context, method, path string, body []byte) ([]byte, error) {
	if a.token == "" {
		if err := a.login(ctx); err != nil {
			return nil, err
		}
	}
	request, err := http.NewRequestWithContext(ctx, method, a.URL+"/admin/realms"+path, bytes.NewReader(body))
	if err != nil {
		return nil, err
	}
	request.Header.Set("Authorization", "Bearer "+a.token)
	request.Header.Set("Accept", "application/json")
	if body != nil {
		request.Header.Set("Content-Type", "application/json")
	}
	data, err := ensure.Send(a.HTTP, request)
	if ensure.Status(err) == http.StatusUnauthorized {
		// The master realm's tokens last a minute.
		a.token = ""
		return nil, ensure.Transient(err)
	}
	return data, err
}

func get[T any](ctx context.Context, a *Admin, path string) (T, error) {
	var reply T
	data, err := a.call(ctx, http.MethodGet, path, nil)
	if err == nil {
		err = json.Unmarshal(data, &reply)
	}
	return reply, err
}

func send[T any](ctx context.Context, a *Admin, method, path string, value T) error {
	body, err := json.Marshal(value)
	if err != nil {
		return err
	}
	_, err = a.call(ctx, method, path, body)
	return err
}

// amend writes the whole representation back with the changes in it, since a PUT resets some of what it omits.
func (a *Admin) amend(ctx context.Context, path string, changes ensure.Changes) error {
	whole, err := get[map[string]json.RawMessage](ctx, a, path)
	if err != nil {
		return err
	}
	for key, value := range changes {
		whole[key] = value
	}
	return send(ctx, a, http.MethodPut, path, whole)
}

// join makes a path of segments that may hold any character.
func join(segments ...string) string {
	var path strings.Builder
	for _, segment := range segments {
		path.WriteString("/" + url.PathEscape(segment))
	}
	return path.String()
}
