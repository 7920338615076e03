# shellcheck shell=bash
# What the charts expect of their images and Debian's packages lack. The folder adaptations holds the stand-ins.
overlay ../openstack/root
python=root/usr/lib/python3/dist-packages
venv=root/var/lib/openstack

# Embedding drops the files' modes.
(cd files && find . -type f -exec sh -c 'head -c2 "$1" | grep -q "#!" && mode=755 || mode=644; install -D -m $mode "$1" "../root/$1"' - {} \;)
chmod 440 root/etc/sudoers.d/rootwrap
chmod 755 root/root
ln -s usr/bin/tini root/tini
ln -sf bash root/usr/bin/sh # for scripts that were written for busybox
ln -s usr/local/bin/standin root/nginx-ingress-controller
ln -s usr/bin/true root/wait-shutdown
for name in kubernetes-entrypoint local-path-provisioner; do ln -s standin root/usr/local/bin/$name; done
for name in vector magnum-cluster-api-proxy; do ln -s idle root/usr/local/bin/$name; done
for name in ctl -{plugins,queues,upgrade}; do ln -s rabbitmq-server "root/usr/local/bin/rabbitmq$name"; done
for name in cgexec systemd-run; do ln -s without-cgroups root/usr/local/bin/$name; done
ln -s /usr/bin/true root/usr/local/bin/cgcreate
ln -s neutron-policy-server-wsgi $venv/bin/neutron-ovn-network-logging-parser-wsgi

# Upstream's images run every service as user 42424. Programs know that id by its first name.
chroot root groupadd --gid 42424 nova
for name in nova neutron keystone barbican glance cinder placement heat octavia magnum manila designate horizon openvswitch; do
	chroot root groupadd --force --non-unique --gid 42424 $name
	chroot root useradd --non-unique --uid 42424 --gid 42424 --password '*' --shell /bin/bash --home-dir /var/lib/$name $name
	install -d -o 42424 -g 42424 root/{etc,var/lib,var/log,var/cache}/$name
done
install -d -o 42424 -g 42424 root/var/www/cgi-bin/keystone root/var/lib/apache2/oidc
chroot root useradd --system --user-group swtpm

# Debian keeps the services' commands and data files in packages that would also set up a server.
chroot root python3 - <<-'END'
	import importlib.metadata, pathlib
	for package in "nova neutron glance cinder openstack-heat barbican magnum manila designate oslo.privsep".split():
	  for entry in importlib.metadata.distribution(package).entry_points.select(group="console_scripts"):
	    script = pathlib.Path("/var/lib/openstack/bin", entry.name)
	    script.write_text(f"#!/usr/bin/python3\nimport sys, {entry.module}\n"
	                      f"if __name__ == '__main__': sys.exit({entry.module}.{entry.attr}())\n")
	    script.chmod(0o755)
END
unpack root isc-dhcp-client # for Octavia's health manager
unpack common {glance,nova,neutron,cinder,manila}-common novnc openstack-dashboard
mkdir -p $venv/etc/{glance,nova,neutron,cinder,manila}
for name in nova neutron cinder; do cp -r common/etc/$name/rootwrap.d $venv/etc/$name/; done
cp -r common/usr/share/glance-common/metadefs $venv/etc/glance/
find common -path '*manila*' -name api-paste.ini -exec cp {} $venv/etc/manila/ \;
find common/usr/share/novnc -xtype l -delete
cp -r common/usr/share/novnc root/usr/share/
cp -r common/usr/share/openstack-dashboard/themes $python/openstack_dashboard/
cp -r common/etc/openstack-dashboard/policy $python/openstack_dashboard/conf
mkdir $python/openstack_dashboard/local/local_settings.d

# The charts name the WSGI modules of a later release.
wsgi() {
	mkdir -p "$python/$1/wsgi"
	touch "$python/$1/wsgi/__init__.py"
	printf 'import %s\napplication = %s.%s()\n' "$2" "$2" "$3" >"$python/$1/wsgi/api.py"
}
wsgi barbican barbican.api.app get_api_wsgi_script
wsgi designate designate.api.wsgi init_application
wsgi glance glance.common.wsgi_app init_app
wsgi magnum magnum.api.app build_wsgi_app
wsgi manila manila.wsgi.wsgi initialize_application
wsgi octavia octavia.api.app setup_app

# "openstack trust create", which Heat's chart calls, is broken in this version of the client.
sed -i -e "s/kwargs\['trust\(or\|ee\)_id'\]/kwargs['trust\1_user_id']/" \
	-e "s/kwargs\['roles'\] = role_ids/kwargs.update(roles=[{'id': id} for id in role_ids], is_impersonation=False)/" \
	-e '134,135s/parsed_args.trustee_domain/False, domain_id=identity_client.find_domain(parsed_args.trustee_domain).id/' \
	$python/openstackclient/identity/v3/trust.py

pack changes
