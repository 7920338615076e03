package servers

import (
	"maps"
	"net/http"
	"path"
	"slices"
	"strings"
)

const realms = "/admin/realms"

type keycloak struct{ store }

// NewKeycloak returns the admin API of a server with no realm.
func NewKeycloak() http.Handler {
	k := &keycloak{store{items: map[string]item{}}}
	return k.handle(k.serve)
}

func (k *keycloak) serve(r *http.Request, body payload) reply {
	at := path.Clean(r.URL.EscapedPath())
	switch {
	case strings.HasSuffix(at, "/openid-connect/token"):
		return reply{http.StatusOK, item{"access_token": token}}
	case !strings.HasPrefix(at, realms):
		return reply{http.StatusOK, item{}}
	case r.Header.Get("Authorization") != "Bearer "+token:
		return failure(http.StatusUnauthorized, "HTTP 401 Unauthorized")
	case k.items[at] != nil && r.Method == http.MethodDelete:
		k.remove(at)
		return reply{code: http.StatusNoContent}
	case k.items[at] != nil && r.Method == http.MethodPut:
		maps.Copy(k.items[at], body.object)
		return reply{code: http.StatusNoContent}
	case k.items[at] != nil:
		return reply{http.StatusOK, k.items[at]}
	case !k.isCollection(at):
		return failure(http.StatusNotFound, "Could not find "+path.Base(at))
	case r.Method != http.MethodPost:
		return reply{http.StatusOK, k.list(at, r.URL.Query())}
	case body.list == nil:
		body.list = []item{body.object}
	}
	for _, content := range body.list {
		k.create(at, content)
	}
	return reply{code: http.StatusCreated}
}

func (k *keycloak) isCollection(at string) bool {
	realm, _, _ := strings.Cut(strings.TrimPrefix(at, realms+"/"), "/")
	return at == realms || k.items[realms+"/"+realm] != nil &&
		(strings.Contains(at, "/role-mappings/") ||
			slices.Contains([]string{"clients", "client-scopes", "roles", "models", "users"}, path.Base(at)))
}

// create also makes what Keycloak makes along with a realm or a client.
func (k *keycloak) create(collection string, content item) {
	switch path.Base(collection) {
	case "realms":
		realm := k.add(collection, "realm", content)
		at := collection + "/" + escaped(realm, "realm")
		k.add(at+"/client-scopes", "id", item{"name": "roles"})
		k.items[at+"/authentication/required-actions/CONFIGURE_TOTP"] = item{
			"alias": "CONFIGURE_TOTP", "enabled": true, "defaultAction": false,
		}
		management := k.add(at+"/clients", "id", item{"clientId": "realm-management"})
		for _, role := range []string{"view-users", "query-users", "query-groups", "manage-users"} {
			k.add(at+"/clients/"+escaped(management, "id")+"/roles", "name", item{"name": role})
		}
	case "clients":
		at := collection + "/" + escaped(k.add(collection, "id", content), "id")
		k.items[at+"/service-account-user"] = item{"id": newID(at, nil)}
	case "roles":
		k.add(collection, "name", content)
	default:
		k.add(collection, "id", content)
	}
}
