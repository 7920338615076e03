// Package servers holds the in-memory stand-ins for OpenStack's APIs, Keycloak and MySQL.
// They remember what they are told and check almost nothing: real servers test those steps elsewhere.
package servers

import (
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"maps"
	"net/http"
	"net/url"
	"path"
	"slices"
	"strings"
	"sync"
)

// item is a JSON object.
type item = map[string]any

// store keeps JSON objects by their escaped paths.
type store struct {
	mu    sync.Mutex
	items map[string]item
}

// reply is a status code and a body to encode, which may be nil.
type reply struct {
	code int
	body any
}

func failure(code int, message string) reply {
	return reply{code, item{"error": item{"code": code, "message": message}}}
}

// handle serves one request at a time. The body is read first, so a slow upload holds up no other.
func (s *store) handle(serve func(r *http.Request, body payload) reply) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		body, err := readPayload(r)
		if err != nil {
			http.Error(w, err.Error(), http.StatusBadRequest)
			return
		}
		s.mu.Lock()
		answer := serve(r, body)
		encoded, _ := json.Marshal(answer.body)
		s.mu.Unlock()
		w.Header().Set("Content-Type", "application/json")
		w.Header().Set("X-Subject-Token", token)
		w.WriteHeader(answer.code)
		if answer.body != nil {
			_, _ = w.Write(encoded)
		}
	})
}

// newID is the same in every sandbox for the same content, so two rehearsals can be compared.
func newID(collection string, content item) string {
	encoded, _ := json.Marshal(content)
	sum := sha256.Sum256(append(encoded, collection...))
	return fmt.Sprintf("%x-%x-%x-%x-%x", sum[:4], sum[4:6], sum[6:8], sum[8:10], sum[10:16])
}

// add stores content under the value of its field key, and gives it an ID if it has none.
func (s *store) add(collection, key string, content item) item {
	if content["id"] == nil {
		content["id"] = newID(collection, content)
	}
	s.items[collection+"/"+escaped(content, key)] = content
	return content
}

func escaped(content item, key string) string { return url.PathEscape(fmt.Sprint(content[key])) }

// list returns the items of a collection whose fields equal the filter's. A field that an item lacks does not count.
func (s *store) list(collection string, filter url.Values) []item {
	found := []item{}
	for _, at := range slices.Sorted(maps.Keys(s.items)) {
		matches := path.Dir(at) == collection
		for key := range filter {
			value, has := s.items[at][key]
			matches = matches && (!has || fmt.Sprint(value) == strings.TrimPrefix(filter.Get(key), "eq:"))
		}
		if matches {
			found = append(found, s.items[at])
		}
	}
	return found
}

func (s *store) remove(at string) {
	maps.DeleteFunc(s.items, func(other string, _ item) bool { return other == at || strings.HasPrefix(other, at+"/") })
}
