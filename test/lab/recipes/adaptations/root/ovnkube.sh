#!/bin/bash
# Stands in for ovn-kubernetes' launcher, for databases of one member. The daemons are Debian's.
set -eu
case $1 in
nb-ovsdb | sb-ovsdb)
	side=${1%-ovsdb}
	port=OVN_${side^^}_PORT
	database=/etc/ovn/ovn${side}_db.db
	[[ -e $database ]] || ovsdb-tool create "$database" "/usr/share/ovn/ovn-$side.ovsschema"
	exec tini -s -- ovsdb-server "$database" --remote="ptcp:${!port}" --unixctl="/dev/shm/ovn$side-db.ctl"
	;;
run-ovn-northd)
	exec tini -s -- ovn-northd --unixctl=/dev/shm/ovn-northd.ctl \
		--ovnnb-db="tcp:$OVN_OVSDB_NB_SERVICE_HOST:$OVN_OVSDB_NB_SERVICE_PORT_OVSDB" \
		--ovnsb-db="tcp:$OVN_OVSDB_SB_SERVICE_HOST:$OVN_OVSDB_SB_SERVICE_PORT_OVSDB"
	;;
ovn-controller)
	exec ovn-controller --unixctl=/dev/shm/ovn-controller.ctl unix:/run/openvswitch/db.sock
	;;
esac
echo "the stand-in cannot run $1" >&2
exit 1
