# shellcheck shell=bash
# The test host is all that the nodes can reach: their gateway, which forwards nothing, their DNS, registry and
# web server, and the site's database, broker and Ceph.
# shellcheck source=test/lab/boot/machine.sh
source /lab/boot/machine.sh

name_machine host "$test_host"
sysctl -qw net.ipv4.ip_forward=0 net.bridge.bridge-nf-call-iptables=0 # of this network namespace
ip link add lan type bridge
ip address add "$test_host/24" dev lan
ip link set lan up
touch /lab/machines/host/wired

daemon dnsmasq --keep-in-foreground --no-resolv --no-hosts --user=root --local=/#/ --log-facility=- \
	--address=/cloud.lab.test/192.0.2.11 --local=/cloud.lab.test/ --address="/lab.test/$test_host" --local=/lab.test/
daemon /lab/bin/standin registry /lab/registry "$test_host:5000"
daemon python3 -m http.server --bind "$test_host" --directory /lab/cache/guest 80

start_database() {
	local data=/lab/machines/host/mysql
	install -d -o mysql "$data" /run/mysqld
	mariadb-install-db --user=mysql --datadir="$data" --skip-test-db --debug-no-sync
	echo "GRANT ALL ON *.* TO root@'%' IDENTIFIED BY 'lab-database' WITH GRANT OPTION;" >/etc/mysql/init.sql
	daemon mariadbd --user=mysql --datadir="$data" --init-file=/etc/mysql/init.sql --bind-address="$test_host" \
		--skip-name-resolve --max-connections=2000 --innodb-flush-log-at-trx-commit=0 --debug-no-sync
	await mariadb-admin ping
}

start_broker() {
	echo '[rabbitmq_management].' >/etc/rabbitmq/enabled_plugins
	printf 'default_user = admin\ndefault_pass = lab-broker\n' >/etc/rabbitmq/rabbitmq.conf
	daemon rabbitmq-server
	await curl "http://$test_host:15672"
}

start_database &
database=$!
start_broker &
broker=$!
bash /lab/boot/ceph.sh
wait $database
wait $broker
touch /lab/machines/host/ready
[[ -v LAB_ATTACHED ]] && exec cat
exec sleep infinity
