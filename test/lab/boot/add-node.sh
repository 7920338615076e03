# shellcheck shell=bash
# add-node.sh NUMBER starts a node from the test host, in namespaces of its own, and plugs it into the lan.
# shellcheck source=test/lab/boot/machine.sh
source /lab/boot/machine.sh
name=node$1
home=/lab/machines/$name

mkdir -p "$home"
cp -a /lab/cache/node/root "$home/"
ip netns add "$name"
ip link add "$name" master lan up type veth peer name eth0 netns "$name"
# Open vSwitch's datapath in user space forwards a checksum that was left to the hardware as it is.
ethtool --offload "$name" tx off
setsid nsenter --net="/run/netns/$name" unshare --mount --pid --uts --ipc --cgroup --fork \
	bash -c "source /lab/boot/machine.sh; enter $home/root /lab /lab/boot/node.sh $1" >"/lab/log/$name.log" 2>&1 &
await pgrep --parent $!
pgrep --parent $! >"$home/pid"
until [[ -e $home/ready ]]; do
	kill -0 $! || { cat "/lab/log/$name.log" && exit 1; }
	sleep 0.5
done
