# Keeps the address GATEWAY on BRIDGE, and NAT for NETWORK, until it is stopped. It keeps guests out of
# SERVICE_RANGES and POD_RANGES, but for queries to RESOLVER if there is one.
set -u

# each_rule calls its argument with -A or -I, the table, the chain and the rest of every rule.
# The raw table sees a packet before kube-proxy translates it, and a reply to a pod while it is still addressed to the node.
each_rule() {
	for range in $SERVICE_RANGES; do
		"$1" -A raw PREROUTING -i "$BRIDGE" -d "$range" -j DROP || return
	done
	for range in $POD_RANGES; do
		# A wide range may cover the node's own address, which serves the public endpoints.
		"$1" -A raw PREROUTING -i "$BRIDGE" -d "$range" -m addrtype ! --dst-type LOCAL -j DROP || return
	done
	for protocol in ${RESOLVER:+udp tcp}; do
		"$1" -I raw PREROUTING -i "$BRIDGE" -d "$RESOLVER" -p "$protocol" --dport 53 -j ACCEPT || return
	done
	# Frames that only cross a guest's firewall bridge pass this table too, and must stay as they are.
	"$1" -A nat POSTROUTING -s "$NETWORK" ! -d "$NETWORK" -m physdev ! --physdev-is-bridged -j MASQUERADE &&
		"$1" -A filter FORWARD -i "$BRIDGE" -s "$NETWORK" -j ACCEPT &&
		"$1" -A filter FORWARD -o "$BRIDGE" -d "$NETWORK" -j ACCEPT
}

add_rule() {
	where=$1 table=$2
	shift 2
	iptables -w -t "$table" -C "$@" 2>/dev/null || iptables -w -t "$table" "$where" "$@"
}

delete_rule() {
	table=$2
	shift 2
	iptables -w -t "$table" -D "$@" || true
}

# The address comes last and goes first, so guests never have a router without the rules.
trap 'ip address del "$GATEWAY" dev "$BRIDGE"; each_rule delete_rule; exit 0' TERM

while true; do
	if each_rule add_rule && ip address replace "$GATEWAY" dev "$BRIDGE" && ip link set "$BRIDGE" up; then
		touch /tmp/ready
	else
		rm -f /tmp/ready
	fi
	sleep 5 &
	wait
done
