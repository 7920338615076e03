# shellcheck shell=bash
# Debian's Ceph on the test host: one monitor, one manager, and one OSD on a file.
# shellcheck source=test/lab/boot/machine.sh
source /lab/boot/machine.sh

fsid=5ca1ab1e-0000-4000-8000-000000000001
data=/lab/machines/host/ceph
keyring=/etc/ceph/ceph.client.admin.keyring
mkdir -p /run/ceph $data/{mon,mgr,osd}
cat >/etc/ceph/ceph.conf <<END
[global]
fsid = $fsid
mon_host = $test_host
public_addr = $test_host
mon_data = $data/mon
mgr_data = $data/mgr
osd_data = $data/osd
osd_pool_default_size = 1
osd_pool_default_pg_autoscale_mode = off
osd_crush_chooseleaf_type = 0
mon_allow_pool_size_one = true
mon_warn_on_pool_no_redundancy = false
mon_data_avail_warn = 1
auth_allow_insecure_global_id_reclaim = false
bluestore_block_size = 200G
osd_memory_target = 900M
log_to_file = false
# Debian's default is a relative path.
osd_class_dir = /usr/lib/x86_64-linux-gnu/rados-classes
END

ceph-authtool --create-keyring $keyring --gen-key --name client.admin --cap mon 'allow *' --cap osd 'allow *' --cap mgr 'allow *'
ceph-authtool --print-key $keyring >$data/admin.key
ceph-authtool --create-keyring $data/first.keyring --gen-key --name mon. --cap mon 'allow *' --import-keyring $keyring
monmaptool --create --fsid $fsid --addv a "[v2:$test_host:3300,v1:$test_host:6789]" $data/first.map
ceph-mon --id a --mkfs --monmap $data/first.map --keyring $data/first.keyring
daemon ceph-mon --id a -d

ceph auth get-or-create mgr.a mon 'allow profile mgr' osd 'allow *' >$data/mgr/keyring
daemon ceph-mgr --id a -d
ceph osd new $fsid
ceph auth get-or-create osd.0 mon 'allow profile osd' mgr 'allow profile osd' osd 'allow *' >$data/osd/keyring
ceph-osd --id 0 --mkfs --osd-uuid $fsid
daemon ceph-osd --id 0 -d
await sh -c 'ceph osd stat | grep -q "1 up"'
