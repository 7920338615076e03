# Fails if the node is reached through INTERFACE, or through a VLAN or bridge on top of it.
set -eu

refuse() {
	echo "$1 carries $2, so attaching $INTERFACE to the external bridge could cut this node off:" \
		"choose another network.externalInterface, or set network.attachPrimaryInterface" >&2
	exit 1
}

check() {
	routes=$(ip -4 route show default && ip -6 route show default)
	if echo "$routes " | tr '\n' ' ' | grep -qF " dev $1 "; then
		refuse "$1" "the default route"
	fi
	for address in $(ip -o address show dev "$1" | awk '{ sub("/.*", "", $4); print $4 }'); do
		if [ "$address" = "$NODE_ADDRESS" ]; then
			refuse "$1" "the node's address"
		fi
		if ss -Htn state established "( sport = :22 and src [$address] )" | grep -q .; then
			refuse "$1" "an SSH session"
		fi
	done
	for upper in /sys/class/net/"$1"/upper_*; do
		if [ -e "$upper" ]; then
			check "${upper##*/upper_}"
		fi
	done
}

# A node without the interface has nothing to lose; the chart's own script reports it.
if [ -e "/sys/class/net/$INTERFACE" ]; then
	check "$INTERFACE"
fi
