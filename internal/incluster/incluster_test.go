package incluster_test

import (
	"context"
	"fmt"
	"net"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"testing"

	"github.com/stackctl/stackctl/internal/incluster"
)

func TestTheClientReachesServicesAndNothingElse(t *testing.T) {
	var dialled, agents []string
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		agents = append(agents, r.UserAgent())
		http.Redirect(w, r, "/elsewhere", http.StatusFound)
	}))
	defer server.Close()
	client := incluster.Dial(func(_ context.Context, namespace, service string, port int) (net.Conn, error) {
		dialled = append(dialled, fmt.Sprint(namespace, "/", service, ":", port))
		return net.Dial("tcp", server.Listener.Addr().String())
	}).Client("stackctl/test")
	defer client.CloseIdleConnections()

	for _, url := range []string{"http://nova-api.openstack.svc.cluster.local:8774/", "http://keycloak.auth-system.svc/"} {
		reply, err := client.Get(url)
		if err != nil || reply.Body.Close() != nil || reply.StatusCode != http.StatusFound {
			t.Fatalf("%s: %v, %v", url, reply, err)
		}
	}
	if _, err := client.Get(server.URL); err == nil || !strings.Contains(err.Error(), "not the address of a Service") {
		t.Errorf("an address outside the cluster gave %v", err)
	}
	if !slices.Equal(dialled, []string{"openstack/nova-api:8774", "auth-system/keycloak:80"}) ||
		!slices.Equal(agents, []string{"stackctl/test", "stackctl/test"}) {
		t.Errorf("dialled %v as %v", dialled, agents)
	}
}
