//go:build services

package services

import (
	"bytes"
	"crypto/sha512"
	"fmt"
	"io"
	"maps"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
)

func allSteps() []string {
	return []string{
		"keycloak/database", "keystone/domains", "barbican/implied-roles", "object-store/identity", "glance/images",
		"nova/flavors", "neutron/networks", "octavia/resources", "octavia/implied-roles", "magnum/images",
		"manila/resources", "manila/quotas", "designate/project", "ironic/resources",
	}
}

// TestSteps is one story, since the servers are slow to start: each part builds on those before it.
func TestSteps(t *testing.T) {
	r := newRig(t)
	for _, part := range []struct {
		name string
		test func(*testing.T)
	}{
		{"AFirstRunMakesOneOfEachThoughEveryReplyIsLostOnce", r.firstRun},
		{"ASecondRunChangesNothing", r.secondRun},
		{"DriftIsCorrected", r.drift},
		{"EverySettingArrivesAndStays", r.everySetting},
		{"UnfinishedImagesAreMadeAgain", r.unfinishedImages},
		{"OtherProjectsNamesakesAreLeftAlone", r.namesakes},
		{"WhatCannotBeDoneIsExplained", r.refusals},
		{"TextStaysTextInSQL", r.textInSQL},
	} {
		if !t.Run(part.name, part.test) {
			return
		}
	}
}

// loseReplies lets each distinct write reach the server, and the first time hangs up instead of answering.
func (r *rig) loseReplies() {
	seen := map[string]bool{}
	r.meddle = func(w http.ResponseWriter, request *http.Request, server http.Handler) {
		body, _ := io.ReadAll(request.Body)
		request.Body = io.NopCloser(bytes.NewReader(body))
		key := request.Method + request.URL.Path + string(body)
		if seen[key] {
			server.ServeHTTP(w, request)
			return
		}
		seen[key] = true
		server.ServeHTTP(httptest.NewRecorder(), request)
		panic(http.ErrAbortHandler)
	}
}

// registerAgents records what Neutron's agents would report, from which it learns hosts and availability zones.
func (r *rig) registerAgents(t *testing.T) {
	for _, kind := range []string{"DHCP agent", "Open vSwitch agent"} {
		r.exec(t, "INSERT IGNORE INTO neutron.agents (id, agent_type, `binary`, topic, host, admin_state_up, created_at, started_at, "+
			"heartbeat_timestamp, configurations, availability_zone) VALUES (UUID(), ?, 'agent', 'N/A', ?, 1, NOW(), NOW(), NOW() + INTERVAL 2 DAY, ?, 'nova')",
			kind, hypervisor, `{"bridge_mappings": {"external": "br-ex"}, "tunnel_types": ["vxlan"]}`)
	}
}

func (r *rig) firstRun(t *testing.T) {
	r.loseReplies()
	waitedForZone := false
	r.heard = func(message string) {
		if strings.Contains(message, "AvailabilityZone nova could not be found") {
			waitedForZone = true
			r.registerAgents(t)
		}
	}
	got, err := r.apply(t, "", allSteps()...)
	check(t, err)
	if !waitedForZone {
		t.Error("Neutron never lacked its availability zone")
	}
	t.Logf("%d writes", len(got.writes))
	r.expectDefaults(t, got)
}

func (r *rig) expectDefaults(t *testing.T, got outcome) {
	t.Helper()
	adminID := r.query(t, "SELECT id FROM keystone.project WHERE name = 'admin'")
	serviceID := r.query(t, "SELECT id FROM keystone.project WHERE name = 'service' AND NOT is_domain")
	managers := strings.Fields(r.query(t, "SELECT ip_address FROM neutron.ipallocations ORDER BY CONCAT(ip_address, ':')"))
	if len(managers) != 2 {
		t.Fatalf("two controllers have the addresses %v", managers)
	}
	rules := func(group string) string {
		return "SELECT CONCAT_WS('/', protocol, port_range_min, remote_ip_prefix) AS r FROM neutron.securitygrouprules JOIN neutron.securitygroups g " +
			"ON g.id = security_group_id WHERE direction = 'ingress' AND g.name = '" + group + "' ORDER BY port_range_min, protocol, CONCAT(remote_ip_prefix, ':')"
	}
	limits := func(table, column, project string) string {
		return fmt.Sprintf("SELECT resource FROM %s WHERE %s = -1 AND project_id = '%s' ORDER BY 1", table, column, project)
	}
	queries := map[string]string{
		"SELECT name FROM keystone.project WHERE is_domain AND enabled ORDER BY 1":                                              "atmosphere Default service",
		"SELECT CONCAT(idp_id, '=', remote_id) FROM keystone.idp_remote_ids":                                                    "atmosphere=https://keycloak.cloud.example.test/realms/atmosphere",
		"SELECT CONCAT(idp_id, '/', id, '=', mapping_id) FROM keystone.federation_protocol":                                     "atmosphere/openid=atmosphere-openid",
		"SELECT url FROM keystone.endpoint WHERE url LIKE '%swift%' ORDER BY 1":                                                 "http://rook-ceph-rgw-ceph.openstack.svc.cluster.local/swift/v1/%(tenant_id)s https://object-store.cloud.example.test/swift/v1/%(tenant_id)s",
		"SELECT target_id FROM keystone.assignment JOIN keystone.local_user ON user_id = actor_id WHERE name = 'rgw-RegionOne'": serviceID,
		"SELECT CONCAT(p.name, '>', i.name) FROM keystone.implied_role JOIN keystone.role p ON p.id = prior_role_id " +
			"JOIN keystone.role i ON i.id = implied_role_id ORDER BY 1": "admin>member member>creator member>load-balancer_member member>reader reader>load-balancer_observer",
		"SELECT CONCAT_WS('/', name, memory_mb, is_public) FROM nova_api.flavors ORDER BY name":                                        "m1.amphora/2048/0 m1.large/8192/1 m1.manila/2048/0 m1.medium/4096/1 m1.small/2048/1 m1.tiny/512/1 m1.xlarge/16384/1",
		"SELECT CONCAT(name, '=', public_key) FROM nova_api.key_pairs":                                                                 "octavia-amphora-ssh-key=" + strings.TrimSpace(publicKey),
		"SELECT CONCAT_WS(',', n.name, cidr, gateway_ip) FROM neutron.networks n JOIN neutron.subnets ON n.id = network_id ORDER BY 1": "baremetal,172.24.6.0/24,172.24.6.1 lb-mgmt-net,172.24.0.0/22 public,172.24.4.0/24,172.24.4.1",
		"SELECT CONCAT(name, '/', mtu) FROM neutron.networks JOIN neutron.externalnetworks ON id = network_id":                         "public/1500",
		"SELECT CONCAT(name, '@', host) FROM neutron.ports JOIN neutron.ml2_port_bindings ON id = port_id ORDER BY 1":                  "octavia-health-manager-port-node1@" + hypervisor + " octavia-health-manager-port-node2@node2",
		"SELECT project_id FROM neutron.securitygroups WHERE name LIKE 'manila%'":                                                      serviceID,
		rules("lb-health-mgr-sec-grp"):         "udp/5555 tcp/10514 udp/10514 tcp/20514 udp/20514",
		rules("manila-service-security-group"): "icmp tcp/22 tcp/111 tcp/2049",
		"SELECT COUNT(*) FROM (" + rules("lb-mgmt-sec-grp") + ") t WHERE r REGEXP '^tcp/(22|9443)/(" + strings.Join(managers, "|") + ")/32$'": "4",
		"SELECT CONCAT_WS('/', name, disk_format, status) FROM glance.images WHERE NOT deleted ORDER BY name": "amphora-x64-haproxy/raw/active cirros/raw/active " +
			"ipa-centos9-zed.initramfs/ari/active ipa-centos9-zed.kernel/aki/active manila-service-image/qcow2/active " +
			"ubuntu-2204-kube-v1.32.10/raw/active ubuntu-2204-kube-v1.33.7/raw/active ubuntu-2204-kube-v1.34.3/raw/active",
		"SELECT DISTINCT os_hash_value FROM glance.images WHERE NOT deleted AND disk_format = 'raw'":  fmt.Sprintf("%x", sha512.Sum512(r.disk)),
		"SELECT DISTINCT os_hash_value FROM glance.images WHERE NOT deleted AND disk_format != 'raw'": fmt.Sprintf("%x", sha512.Sum512(readFile(t, r.path("disk.qcow2")))),
		"SELECT value FROM glance.image_tags WHERE NOT deleted":                                       "amphora",
		"SELECT visibility FROM glance.images WHERE NOT deleted AND name = 'cirros'":                  "public",
		"SELECT CONCAT(user, '@', host) FROM mysql.db WHERE db = 'keycloak'":                          "keycloak@%",
	}
	for _, project := range []string{adminID, serviceID} {
		queries[limits("nova_api.quotas", "hard_limit", project)] = "cores instances ram"
		queries[limits("cinder.quotas", "hard_limit", project)] = "gigabytes volumes"
		queries[limits("neutron.quotas", "`limit`", project)] = "security_group security_group_rule"
	}
	r.expect(t, queries)

	outputs := map[string]string{
		"octavia/network-id":           r.query(t, "SELECT id FROM neutron.networks WHERE name = 'lb-mgmt-net'"),
		"octavia/security-group-id":    r.query(t, "SELECT id FROM neutron.securitygroups WHERE name = 'lb-mgmt-sec-grp'"),
		"octavia/flavor-id":            r.query(t, "SELECT flavorid FROM nova_api.flavors WHERE name = 'm1.amphora'"),
		"octavia/image-owner-id":       r.query(t, "SELECT owner FROM glance.images WHERE NOT deleted AND name LIKE 'amphora%'"),
		"octavia/health-managers":      managers[0] + ":5555," + managers[1] + ":5555",
		"manila/flavor-id":             r.query(t, "SELECT flavorid FROM nova_api.flavors WHERE name = 'm1.manila'"),
		"designate/service-project-id": serviceID,
		"ironic/kernel-id":             r.query(t, "SELECT id FROM glance.images WHERE NOT deleted AND disk_format = 'aki'"),
		"ironic/ramdisk-id":            r.query(t, "SELECT id FROM glance.images WHERE NOT deleted AND disk_format = 'ari'"),
	}
	if !maps.Equal(got.outputs, outputs) {
		t.Errorf("outputs:\n got %v\nwant %v", got.outputs, outputs)
	}
}

func (r *rig) secondRun(t *testing.T) {
	r.expectDefaults(t, r.applyIdly(t, "", allSteps()...))
}

// applyIdly runs steps that must find nothing to do.
func (r *rig) applyIdly(t *testing.T, overlay string, steps ...string) outcome {
	t.Helper()
	const accountStatements = "SELECT SUM(variable_value) FROM information_schema.global_status " +
		"WHERE variable_name IN ('COM_CREATE_DB', 'COM_CREATE_USER', 'COM_ALTER_USER', 'COM_GRANT')"
	before := r.query(t, accountStatements)
	got, err := r.apply(t, overlay, steps...)
	check(t, err)
	if len(got.writes) > 0 || got.downloads > 0 {
		t.Errorf("downloaded %d images and wrote %q", got.downloads, got.writes)
	}
	r.expect(t, map[string]string{accountStatements: before})
	return got
}
