# shellcheck shell=bash
# One layer with every service, and with all that their charts' scripts call.
services=(python3-{keystone,barbican,glance,cinder,placement,nova,neutron,heat,octavia,magnum,manila,designate}
	python3-neutron-{vpnaas,taas} python3-ovn-octavia-provider python3-django-horizon tempest)
clients=(python3-{openstack,heat,barbican,octavia,magnum,manila,designate}client python3-osc-placement)
libraries=(python3-{pymysql,mysqldb,memcache,pymemcache,libvirt,tooz,redis,kubernetes,rbd} python-is-python3)
web=(apache2 libapache2-mod-{wsgi-py3,auth-openidc} uwsgi-{core,plugin-python3} nginx haproxy websockify gettext)
backends=(mariadb-server memcached rabbitmq-server ceph-{common,mon,mgr,osd})
hypervisor=(libvirt-{daemon,daemon-log,clients} libvirt-daemon-driver-{qemu,nodedev,secret,nwfilter,storage}
	qemu-{system-x86,utils,block-extra} swtpm{,-tools} genisoimage)
networks=(openvswitch-switch ovn-{central,host} iptables nftables conntrack iproute2 ipset ethtool
	dnsmasq-{base,utils} iputils-{arping,ping} keepalived radvd)
tools=(sudo jq curl procps openssh-{server,client} kmod tini ca-certificates openssl bind9-host hostname uuid-runtime)

bootstrap "${services[@]}" "${clients[@]}" "${libraries[@]}" "${web[@]}" "${backends[@]}" "${hypervisor[@]}" \
	"${networks[@]}" "${tools[@]}"
rm -rf root/var/lib/mysql/*
pack root
