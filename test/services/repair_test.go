//go:build services

package services

import (
	"crypto/sha512"
	"fmt"
	"io"
	"net"
	"net/http"
	"strings"
	"testing"

	"github.com/stackctl/stackctl/config"
	"github.com/stackctl/stackctl/internal/database"
)

func (r *rig) drift(t *testing.T) {
	const passwordHash = "SELECT password_hash FROM keystone.password p JOIN keystone.local_user u ON u.id = local_user_id " +
		"WHERE name = 'rgw-RegionOne' ORDER BY p.id DESC LIMIT 1"
	const amphora = "SELECT flavorid FROM nova_api.flavors WHERE name = 'm1.amphora'"
	flavorID := r.query(t, amphora)
	for _, statement := range []string{
		"ALTER USER keycloak@'%' IDENTIFIED BY 'other'",
		"UPDATE keystone.project SET enabled = 0 WHERE name = 'atmosphere'",
		"UPDATE keystone.idp_remote_ids SET remote_id = 'https://old.example.test'",
		"UPDATE keystone.mapping SET rules = REPLACE(rules, 'OIDC-sub', 'OIDC-email')",
		"UPDATE keystone.endpoint SET url = 'https://old.example.test/swift' WHERE url LIKE '%swift%'",
		"UPDATE keystone.user SET enabled = 0 WHERE domain_id != 'default'",
		"DELETE FROM keystone.implied_role WHERE implied_role_id IN (SELECT id FROM keystone.role WHERE name = 'creator')",
		"UPDATE nova_api.flavors SET memory_mb = 1 WHERE name IN ('m1.tiny', 'm1.amphora')",
		"INSERT INTO nova_api.flavor_extra_specs (`key`, value, flavor_id) SELECT 'theirs', 'kept', id FROM nova_api.flavors WHERE name = 'm1.amphora'",
		"INSERT INTO nova_api.flavor_projects (project_id, flavor_id) SELECT p.id, f.id FROM nova_api.flavors f, keystone.project p WHERE f.name = 'm1.amphora' AND p.name = 'admin'",
		"UPDATE nova_api.key_pairs SET public_key = 'old'",
		"UPDATE nova_api.quotas SET hard_limit = 5",
		"UPDATE neutron.networks SET mtu = 1300 WHERE name = 'public'",
		"UPDATE neutron.ml2_port_bindings SET host = 'old' WHERE host = 'node2'",
		"DELETE FROM neutron.securitygrouprules WHERE port_range_min = 9443",
		"UPDATE glance.images SET visibility = 'private'",
		"DELETE FROM glance.image_tags",
	} {
		r.exec(t, statement)
	}
	oldHash := r.query(t, passwordHash)
	r.loseReplies()
	got, err := r.apply(t, "", allSteps()...)
	check(t, err)
	r.expectDefaults(t, got)
	r.expect(t, map[string]string{
		amphora: flavorID,
		"SELECT value FROM nova_api.flavor_extra_specs":        "kept",
		"SELECT COUNT(*) FROM nova_api.flavor_projects":        "1",
		"SELECT rules LIKE '%OIDC-sub%' FROM keystone.mapping": "1",
	})
	if r.query(t, passwordHash) == oldHash || got.downloads > 0 {
		t.Errorf("the gateway's password was not set, or images were downloaded (%d)", got.downloads)
	}
	r.applyIdly(t, "", allSteps()...)
}

func (r *rig) everySetting(t *testing.T) {
	steps := []string{"keystone/domains", "glance/images", "nova/flavors", "neutron/networks"}
	overlay := string(readFile(t, "testdata/more.yaml"))
	_, err := r.apply(t, overlay, steps...)
	check(t, err)
	r.applyIdly(t, overlay, steps...)

	overlay = strings.NewReplacer("dedicated", "shared", "ram: 1024", "ram: 2048", `"<&>"`, "other", "minDisk: 3", "minDisk: 4",
		"192.0.2.110", "192.0.2.120", "gateway: none", "gateway: 192.0.2.1", "shared: false", "shared: true").Replace(overlay)
	_, err = r.apply(t, overlay, steps...)
	check(t, err)
	r.applyIdly(t, overlay, steps...)
	r.expect(t, map[string]string{
		"SELECT CONCAT_WS(',', name, memory_mb, ephemeral_gb, swap, is_public, value) FROM nova_api.flavors f " +
			"JOIN nova_api.flavor_extra_specs ON f.id = flavor_id WHERE flavorid = 'custom-1'": "c1 a&b=c/ü,2048,1,256,0,shared",
		"SELECT CONCAT_WS(',', n.name, physical_network, segmentation_id, mtu) FROM neutron.networks n " +
			"JOIN neutron.networksegments ON n.id = network_id WHERE network_type = 'vlan'": "office #2&x=y,external,120,1400",
		"SELECT CONCAT_WS(',', cidr, gateway_ip, enable_dhcp, ipv6_ra_mode) FROM neutron.subnets WHERE cidr NOT LIKE '172%' ORDER BY 1": "192.0.2.0/24,192.0.2.1,0 2001:db8::/64,2001:db8::1,1,slaac",
		"SELECT last_ip FROM neutron.ipallocationpools WHERE first_ip LIKE '192%' ORDER BY 1":                                           "192.0.2.120 192.0.2.30",
		"SELECT CONCAT_WS(',', i.name, visibility, min_disk, min_ram, value) FROM glance.images i " +
			"JOIN glance.image_properties p ON i.id = image_id WHERE p.name = 'a/b~c'": "ubuntu:24.04 <a&b>,community,4,64,other",
	})
}

func (r *rig) unfinishedImages(t *testing.T) {
	whole := map[string]string{
		"SELECT CONCAT(status, os_hash_value) FROM glance.images WHERE NOT deleted AND name = 'cirros'": fmt.Sprintf("active%x", sha512.Sum512(r.disk)),
	}
	for _, state := range []string{"status = 'queued', size = NULL", "status = 'saving', size = NULL", "size = 100"} {
		r.exec(t, "UPDATE glance.images SET os_hash_value = 'unfinished', "+state+" WHERE NOT deleted AND name = 'cirros'")
		_, err := r.apply(t, "", "glance/images")
		check(t, err)
		r.expect(t, whole)
	}

	// Here the connection ends a third of the way through the data, as it does when the installer is killed.
	r.exec(t, "UPDATE glance.images SET name = 'old' WHERE name = 'cirros'")
	cut := false
	r.meddle = func(w http.ResponseWriter, request *http.Request, server http.Handler) {
		if request.Method != http.MethodPut || cut {
			server.ServeHTTP(w, request)
			return
		}
		cut = true
		if conn, err := net.Dial("tcp", r.address("glance")); err == nil {
			request.Body = io.NopCloser(io.LimitReader(request.Body, request.ContentLength/3))
			_ = request.Write(conn)
			_ = conn.(*net.TCPConn).CloseWrite()
			_, _ = io.Copy(io.Discard, conn)
			_ = conn.Close()
		}
		panic(http.ErrAbortHandler)
	}
	got, err := r.apply(t, "", "glance/images")
	check(t, err)
	r.expect(t, whole)
	if got.downloads != 2 {
		t.Errorf("the image was read %d times, not twice", got.downloads)
	}
}

func (r *rig) namesakes(t *testing.T) {
	const images = "SELECT CONCAT(owner = 'tenant', status) FROM glance.images WHERE NOT deleted AND name LIKE 'amphora%' ORDER BY 1"
	r.exec(t, "UPDATE glance.images SET owner = 'tenant', status = 'queued' WHERE NOT deleted AND name LIKE 'amphora%'")
	r.exec(t, "UPDATE neutron.networks SET project_id = 'tenant' WHERE name = 'lb-mgmt-net'")
	r.exec(t, "UPDATE neutron.securitygroups SET project_id = 'tenant' WHERE name LIKE 'lb-%'")
	got, err := r.apply(t, "", "octavia/resources")
	check(t, err)
	r.expect(t, map[string]string{
		images: "0active 1queued",
		"SELECT id FROM neutron.networks WHERE name = 'lb-mgmt-net' AND project_id != 'tenant'":           got.outputs["octavia/network-id"],
		"SELECT id FROM neutron.securitygroups WHERE name = 'lb-mgmt-sec-grp' AND project_id != 'tenant'": got.outputs["octavia/security-group-id"],
	})
}

func (r *rig) refusals(t *testing.T) {
	for overlay, want := range map[string]string{
		"cloud: {networks: [{name: public, subnets: [{cidr: 192.0.2.0/24}]}]}":           `subnet public-subnet: cidr cannot be changed to "192.0.2.0/24"`,
		"cloud: {networks: [{name: public, type: vlan}]}":                                `provider:network_type cannot be changed`,
		"cloud: {networks: [{name: second, type: flat}]}":                                "Physical network external is in use",
		"cloud: {networks: [{name: second, type: vlan, physicalNetwork: unknown}]}":      "physical_network 'unknown' unknown",
		"cloud: {images: [{name: cd, url: 'https://a.example.test/', diskFormat: iso}]}": "is a qcow2 image, not iso",
		"region: Elsewhere": "login to Keystone as admin-Elsewhere",
	} {
		if _, err := r.apply(t, overlay, "neutron/networks", "glance/images"); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s\n got %v\nwant %s", overlay, err, want)
		}
	}
}

func (r *rig) textInSQL(t *testing.T) {
	admin := database.Admin{Connect: database.Connector(r.cluster), Server: r.root()}
	for i, mode := range []string{"", "NO_BACKSLASH_ESCAPES"} {
		r.exec(t, "SET GLOBAL sql_mode = ?", mode)
		account := database.Account{Database: fmt.Sprint("a_b`; c'", i), User: fmt.Sprint("o'brien?", i), Password: `p@ss/w#r%d$x \' "?; --`}
		changes := 0
		admin.Progress = func(string) { changes++ }
		check(t, admin.EnsureAccount(t.Context(), account))
		check(t, admin.EnsureAccount(t.Context(), account))
		if changes != 1 {
			t.Errorf("sql_mode %q: two runs made %d changes", mode, changes)
		}

		// The underscore must not let the user into a database with a similar name.
		r.exec(t, fmt.Sprintf("CREATE DATABASE `aXb``; c'%d`", i))
		owner := r.root()
		owner.Username, owner.Password = account.User, config.Secret(account.Password)
		var visible string
		check(t, r.open(owner).QueryRow("SELECT GROUP_CONCAT(schema_name) FROM information_schema.schemata WHERE schema_name LIKE 'a%'").Scan(&visible))
		if visible != account.Database {
			t.Errorf("the user sees %q", visible)
		}
	}
	r.exec(t, "SET GLOBAL sql_mode = DEFAULT")
}
