# shellcheck shell=bash
# What a tenant does first.
set -euo pipefail
openstack volume create tenant --image guest --size 1
openstack network create tenant
openstack subnet create tenant --network tenant --subnet-range 192.168.77.0/24
openstack router create tenant --external-gateway public
openstack router add subnet tenant tenant
openstack security group create tenant
openstack security group rule create tenant --protocol icmp
openstack security group rule create tenant --protocol tcp --dst-port 80
until [[ $(openstack volume show tenant --column status --format value) =~ available|error ]]; do sleep 2; done
openstack server create tenant --volume tenant --flavor m1.tiny --network tenant --security-group tenant \
	--use-config-drive --user-data /lab/user-data --wait
openstack floating ip create public --port "$(openstack port list --server tenant --column ID --format value)"
