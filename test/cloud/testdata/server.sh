# shellcheck shell=bash
# What a tenant does first. One client runs it all, as each start of it takes seconds.
set -euo pipefail
openstack >/dev/null <<-'END'
	network create tenant
	subnet create tenant --network tenant --subnet-range 192.168.77.0/24
	router create tenant --external-gateway public
	router add subnet tenant tenant
	security group create tenant
	security group rule create tenant --protocol icmp
	security group rule create tenant --protocol tcp --dst-port 80
	volume create tenant --image guest --size 1
END
until [[ $(openstack volume show tenant --column status --format value) =~ available|error ]]; do sleep 2; done
openstack server create tenant --volume tenant --flavor m1.tiny --network tenant --security-group tenant \
	--use-config-drive --user-data /lab/user-data --wait
openstack floating ip create public --port "$(openstack port list --server tenant --column ID --format value)"
