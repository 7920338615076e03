package servers

import (
	"fmt"
	"maps"
	"net/http"
	"net/url"
	"path"
	"slices"
	"strings"
)

// Cluster is what the APIs know of the cluster that they run in.
type Cluster interface {
	// Registered lists the endpoints that the charts' Jobs have put in the catalogue.
	Registered() []Endpoint
	// NetworkAgentsPending says that Neutron has no availability zone yet.
	NetworkAgentsPending() bool
	// Broken says whether the rehearsal asks for a fault.
	Broken(fault Fault) bool
}

// OpenStack is one store behind all of the cloud's APIs.
type OpenStack struct {
	store
	cluster Cluster
}

// NewOpenStack returns a cloud as Keystone's bootstrap leaves it.
func NewOpenStack(cluster Cluster) *OpenStack {
	o := &OpenStack{store: store{items: map[string]item{}}, cluster: cluster}
	o.add(identity+"/domains", "id", item{"id": "default", "name": "Default", "enabled": true})
	o.add(identity+"/projects", "id", item{"name": "admin", "domain_id": "default", "enabled": true})
	for _, role := range []string{"admin", "member", "reader", "service"} {
		o.add(identity+"/roles", "id", item{"name": role})
	}
	return o
}

// Handler serves the API of a service type, such as identity.
func (o *OpenStack) Handler(service string) http.Handler {
	return o.handle(func(r *http.Request, body payload) reply {
		at := path.Join(service, r.URL.EscapedPath())
		switch {
		case at == identity+"/auth/tokens" && r.Method == http.MethodPost:
			return o.logIn(body.object)
		case strings.Count(at, "/") < 2:
			return reply{http.StatusOK, item{"versions": []item{}}}
		case r.Header.Get("X-Auth-Token") != token:
			return failure(http.StatusUnauthorized, "The request you have made requires authentication.")
		case service == "image" && r.Method != http.MethodDelete && path.Base(at) != "images":
			return o.image(r.Method, at, body)
		}
		return o.serve(r, strings.TrimSuffix(at, "/detail"), body)
	})
}

// itemKey is the name under which an item of a collection is wrapped, or empty if the path is no collection.
func itemKey(at string) string {
	name := strings.ReplaceAll(strings.TrimPrefix(path.Base(at), "os-"), "-", "_")
	const collections = `regions domains projects roles implies users services endpoints identity_providers
		mappings protocols images flavors keypairs servers quota_sets quotas networks subnets ports security_groups
		security_group_rules agents routers floatingips`
	if !slices.Contains(strings.Fields(collections), name) {
		return ""
	}
	return strings.TrimSuffix(name, "s")
}

func (o *OpenStack) serve(r *http.Request, at string, body payload) reply {
	if key := itemKey(path.Dir(at)); key != "" {
		return o.serveItem(r.Method, at, key, within(body.object, key))
	}
	switch key := itemKey(at); {
	case key != "" && r.Method == http.MethodPost:
		return o.create(at, key, body.object)
	case key != "":
		return reply{http.StatusOK, item{key + "s": o.list(at, r.URL.Query())}}
	case path.Base(at) == "os-extra_specs":
		if o.items[at] == nil {
			o.items[at] = item{}
		}
		maps.Copy(o.items[at], within(body.object, "extra_specs"))
		return reply{http.StatusOK, item{"extra_specs": o.items[at]}}
	case strings.HasSuffix(at, "_router_interface"):
		return o.changeInterface(at, body.object)
	case body.object["os-getConsoleOutput"] != nil:
		return o.console(o.items[path.Dir(at)])
	case path.Base(at) == "os-flavor-access":
		return reply{http.StatusOK, item{"flavor_access": []item{}}}
	}
	return reply{http.StatusOK, item{}}
}

func (o *OpenStack) serveItem(method, at, key string, content item) reply {
	// Every project has quotas.
	if o.items[at] == nil && (method == http.MethodPut || strings.HasPrefix(key, "quota")) {
		id, _ := url.PathUnescape(path.Base(at))
		o.items[at] = item{"id": id}
	}
	switch {
	case o.items[at] == nil:
		return failure(http.StatusNotFound, "Could not find "+key+": "+path.Base(at))
	case method == http.MethodDelete && key == "server" && o.cluster.Broken(FailingDeletion):
		return failDeletion(o.items[at])
	case method == http.MethodDelete:
		if inUse := o.release(key, path.Base(at)); inUse {
			return failure(http.StatusConflict, "The "+key+" is in use by one or more ports.")
		}
		o.remove(at)
		return reply{code: http.StatusNoContent}
	}
	maps.Copy(o.items[at], content)
	return reply{http.StatusOK, item{key: o.items[at]}}
}

func (o *OpenStack) create(collection, key string, body item) reply {
	content := within(body, key)
	switch key {
	case "image":
		body["status"] = "queued"
		return reply{http.StatusCreated, o.add(collection, "id", body)}
	case "keypair":
		return reply{http.StatusOK, item{key: o.add(collection, "name", content)}}
	case "network":
		if o.cluster.NetworkAgentsPending() {
			return reply{http.StatusNotFound, item{"NeutronError": item{
				"type": "AvailabilityZoneNotFound", "message": "AvailabilityZone nova could not be found.",
			}}}
		}
	case "port":
		return reply{http.StatusCreated, item{key: o.addPort(content)}}
	case "floatingip":
		return o.addFloatingIP(content)
	case "server":
		return reply{http.StatusAccepted, item{key: o.addServer(collection, content)}}
	}
	return reply{http.StatusCreated, item{key: o.add(collection, "id", content)}}
}

// image serves one of Glance's images, which are not wrapped.
func (o *OpenStack) image(method, at string, body payload) reply {
	image := o.items[strings.TrimSuffix(at, "/file")]
	switch {
	case image == nil:
		return failure(http.StatusNotFound, "No image found")
	case method == http.MethodPut:
		image["status"], image["size"] = "active", body.size
		return reply{code: http.StatusNoContent}
	}
	for _, operation := range body.list {
		pointer := strings.TrimPrefix(fmt.Sprint(operation["path"]), "/")
		image[strings.NewReplacer("~1", "/", "~0", "~").Replace(pointer)] = operation["value"]
	}
	return reply{http.StatusOK, image}
}
