# Keeps the address GATEWAY on BRIDGE, and NAT for NETWORK, until it is stopped.
set -u

# each_rule calls its argument with the table, the chain and the rest of every rule.
each_rule() {
	"$1" nat POSTROUTING -s "$NETWORK" ! -d "$NETWORK" -j MASQUERADE &&
		"$1" filter FORWARD -i "$BRIDGE" -s "$NETWORK" -j ACCEPT &&
		"$1" filter FORWARD -o "$BRIDGE" -d "$NETWORK" -j ACCEPT
}

add_rule() {
	table=$1
	shift
	iptables -w -t "$table" -C "$@" 2>/dev/null || iptables -w -t "$table" -A "$@"
}

delete_rule() {
	table=$1
	shift
	iptables -w -t "$table" -D "$@" || true
}

trap 'each_rule delete_rule; ip address del "$GATEWAY" dev "$BRIDGE"; exit 0' TERM

while true; do
	if ip address replace "$GATEWAY" dev "$BRIDGE" && ip link set "$BRIDGE" up && each_rule add_rule; then
		touch /tmp/ready
	else
		rm -f /tmp/ready
	fi
	sleep 5 &
	wait
done
