# shellcheck shell=bash
# tempest.sh 'SERVICE|...' runs Tempest's smoke tests of those APIs, and prints each outcome as a line of JSON.
set -euo pipefail
rm -rf /root/tempest /root/.tempest
mkdir -p /run/lock
tempest init /root/tempest >&2
cd /root/tempest
image=$(openstack image show guest --column id --format value)
flavor() { openstack flavor show "$1" --column id --format value; }
cat >etc/tempest.conf <<END
[oslo_concurrency]
lock_path = /root/tempest/tempest_lock
[auth]
admin_username = $OS_USERNAME
admin_password = $OS_PASSWORD
admin_project_name = admin
admin_domain_name = Default
[identity]
uri_v3 = ${OS_AUTH_URL%/v3}/v3
ca_certificates_file = $OS_CACERT
region = $OS_REGION_NAME
[compute]
image_ref = $image
image_ref_alt = $image
flavor_ref = $(flavor m1.tiny)
flavor_ref_alt = $(flavor m1.small)
[compute-feature-enabled]
# Nothing may dial the metadata address.
metadata_service = false
[validation]
# The lab's guest has no SSH server.
run_validation = false
[network]
public_network_id = $(openstack network show public --column id --format value)
floating_network_name = public
[network-feature-enabled]
api_extensions = $(openstack extension list --network --column Alias --format value | paste -sd,)
[volume]
catalog_type = volumev3
[service_available]
neutron = true
swift = false
END
# Debian's Keystone has a security update that forbids what this test of Debian's older Tempest does:
# moving a credential to another project.
excluded=test_credentials_create_get_update_delete
tempest run --concurrency 4 --regex "^tempest\.api\.($1)\..*\[.*\bsmoke\b" --exclude-regex $excluded \
	>/lab/log/tempest.out 2>&1 || true
stestr last --subunit >results || true
python3 - <<'END'
import json, subunit, testtools

def show(test):
    detail = "".join(part.as_text() for name, part in test["details"].items() if name.startswith(("reason", "traceback")))
    print(json.dumps({"Test": test["id"], "Status": test["status"], "Detail": detail}))

outcomes = testtools.StreamToDict(show)
outcomes.startTestRun()
subunit.ByteStreamToStreamResult(open("results", "rb")).run(outcomes)
outcomes.stopTestRun()
END
