package keycloak_test

import (
	"bytes"
	"encoding/json"
	"errors"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/stackctl/stackctl/config"
	"github.com/stackctl/stackctl/internal/ensure"
	"github.com/stackctl/stackctl/internal/keycloak"
	"github.com/stackctl/stackctl/internal/sandbox/servers"
)

type request struct {
	method, path, query string
	body                []byte
}

// recorder is a simulated Keycloak that remembers the requests to its admin API.
type recorder struct {
	*keycloak.Admin
	requests []request
	// refuse, if set, returns the code with which to refuse a request, or zero.
	refuse func(r *http.Request) int
}

func start(t *testing.T) *recorder {
	rec, simulated := &recorder{}, servers.NewKeycloak()
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		r.Body = io.NopCloser(bytes.NewReader(body))
		if strings.HasPrefix(r.URL.Path, "/admin/") {
			rec.requests = append(rec.requests, request{r.Method, r.URL.EscapedPath(), r.URL.RawQuery, body})
		}
		if rec.refuse != nil {
			if code := rec.refuse(r); code != 0 {
				w.WriteHeader(code)
				return
			}
		}
		simulated.ServeHTTP(w, r)
	}))
	t.Cleanup(server.Close)
	rec.Admin = &keycloak.Admin{HTTP: server.Client(), URL: server.URL, Username: "admin", Password: "hunter2", Progress: func(string) {}}
	return rec
}

// converge sets up a realm and a client with every option, and returns the writes that it took.
func (r *recorder) converge(t *testing.T, label, secret string) (writes []request) {
	t.Helper()
	before := len(r.requests)
	err := errors.Join(
		r.EnsureRealm(t.Context(), config.Domain{
			Name: "staff", Label: label, PasswordPolicy: "length(12)", BruteForceProtection: new(true), MaxLoginFailures: 5, RequireTOTP: new(true),
		}),
		r.EnsureClient(t.Context(), "staff", keycloak.Client{
			ID: "a&b", Secret: secret, RedirectURIs: []string{"https://b.example.test/", "https://a.example.test/"},
			Roles: []string{"read/write"}, Audience: true, ManagementRoles: []string{"view-users"},
		}),
		r.EnsureRolesInIDToken(t.Context(), "staff"),
	)
	if err != nil {
		t.Fatal(err)
	}
	for _, sent := range r.requests[before:] {
		if sent.method != http.MethodGet {
			writes = append(writes, sent)
		}
	}
	return writes
}

// console makes a request as another administrator would.
func (r *recorder) console(t *testing.T, method, path, body string) []byte {
	t.Helper()
	sent, err := http.NewRequest(method, r.URL+path, strings.NewReader(body))
	if err != nil {
		t.Fatal(err)
	}
	sent.Header = http.Header{"Authorization": {"Bearer simulated"}, "Content-Type": {"application/json"}}
	reply, err := ensure.Send(r.HTTP, sent)
	if err != nil {
		t.Fatal(err)
	}
	return reply
}

// rolesMapper returns the path of the mapper that the last of writes made.
func (r *recorder) rolesMapper(t *testing.T, writes []request) string {
	t.Helper()
	path := writes[len(writes)-1].path
	var mappers []struct{ ID string }
	if err := json.Unmarshal(r.console(t, http.MethodGet, path, ""), &mappers); err != nil || len(mappers) != 1 {
		t.Fatalf("%s holds %v, %v", path, mappers, err)
	}
	return path + "/" + mappers[0].ID
}

func TestASecondRunWritesNothing(t *testing.T) {
	r := start(t)
	if first, second := r.converge(t, "Staff", "one"), r.converge(t, "Staff", "one"); len(first) == 0 || len(second) > 0 {
		t.Errorf("the runs made %d and %d writes", len(first), len(second))
	}
}

func TestACorrectionKeepsWhatOthersSet(t *testing.T) {
	r := start(t)
	mapper := r.rolesMapper(t, r.converge(t, "Staff", "one"))
	r.console(t, http.MethodPut, "/admin/realms/staff", `{"loginTheme": "theirs"}`)
	r.console(t, http.MethodPut, mapper, `{"config": {"jsonType.label": "String"}}`)

	writes := r.converge(t, "People", "two")
	want := [][]string{
		{`"displayName":"People"`, `"loginTheme":"theirs"`},
		{`"secret":"two"`},
		{`"id.token.claim":"true"`, `"jsonType.label":"String"`},
	}
	if len(writes) != len(want) {
		t.Fatalf("wrote %s", writes)
	}
	for i, parts := range want {
		for _, part := range parts {
			if !bytes.Contains(writes[i].body, []byte(part)) {
				t.Errorf("%s lacks %s", writes[i], part)
			}
		}
	}
}

func TestAStartingServerAndAnExpiredTokenAreWaitedOut(t *testing.T) {
	r := start(t)
	refusals := map[int]int{1: http.StatusServiceUnavailable, 9: http.StatusUnauthorized}
	count, logins := 0, 0
	r.refuse = func(request *http.Request) int {
		if count++; strings.HasSuffix(request.URL.Path, "/token") {
			logins++
		}
		return refusals[count]
	}
	r.converge(t, "Staff", "one")
	// The refused one, its repeat, one for the new realm's roles and one for the expiry.
	if logins != 4 {
		t.Errorf("logged in %d times", logins)
	}
}

func TestAWrongPasswordFailsAtOnceAndIsNotShown(t *testing.T) {
	r := start(t)
	r.refuse = func(*http.Request) int { return http.StatusUnauthorized }
	err := r.EnsureRealm(t.Context(), config.Domain{Name: "staff"})
	if err == nil || !strings.Contains(err.Error(), "log in to Keycloak as admin") || strings.Contains(err.Error(), r.Password) {
		t.Errorf("got %v", err)
	}
}
