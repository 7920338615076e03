package servers

import (
	"net/http"
	"net/url"
	"strings"
)

const identity = "identity/v3"

// Endpoint is an entry of Keystone's catalogue.
type Endpoint struct{ Name, Type, Interface, Region, URL string }

// logIn checks the password of a user that was made through the API, and takes any other for the administrator.
func (o *OpenStack) logIn(body item) reply {
	claimed := within(body, "auth", "identity", "password", "user")
	for _, user := range o.list(identity+"/users", nil) {
		isClaimed := user["id"] == text(claimed, "id") || user["name"] == text(claimed, "name")
		if isClaimed && text(user, "password") != text(claimed, "password") {
			return failure(http.StatusUnauthorized, "The request you have made requires authentication.")
		}
	}
	issued := item{"expires_at": "2999-01-01T00:00:00.000000Z"}
	projectName := text(within(body, "auth", "scope", "project"), "name")
	for _, project := range o.list(identity+"/projects", url.Values{"name": {projectName}}) {
		issued["project"], issued["catalog"] = project, o.catalogue(text(project, "id"))
	}
	return reply{http.StatusCreated, item{"token": issued}}
}

func (o *OpenStack) catalogue(projectID string) []item {
	project := strings.NewReplacer("%(tenant_id)s", projectID, "%(project_id)s", projectID)
	endpoints := o.cluster.Registered()
	for _, e := range o.list(identity+"/endpoints", nil) {
		service := o.items[identity+"/services/"+text(e, "service_id")]
		endpoints = append(endpoints, Endpoint{
			text(service, "name"), text(service, "type"),
			text(e, "interface"), text(e, "region_id", "region"), text(e, "url"),
		})
	}
	catalogue, byType := []item{}, map[string]item{}
	for _, e := range endpoints {
		if byType[e.Type] == nil {
			byType[e.Type] = item{"name": e.Name, "type": e.Type, "endpoints": []item{}}
			catalogue = append(catalogue, byType[e.Type])
		}
		byType[e.Type]["endpoints"] = append(byType[e.Type]["endpoints"].([]item), item{
			"interface": e.Interface, "region": e.Region, "region_id": e.Region, "url": project.Replace(e.URL),
		})
	}
	return catalogue
}
