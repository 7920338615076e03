- what: Barbican's and Manila's RabbitMQ passwords, Horizon's secret key, Glance's profiler key and the `helm test` user's password are generated.
  why: Atmosphere leaves the charts' published defaults there. Taking over changes them once, which ends Horizon's sessions.
  match:
    - values {barbican,manila} endpoints.oslo_messaging.auth.{barbican,manila}.password
    - values horizon conf.horizon.local_settings.config.horizon_secret_key
    - values glance conf.paste.filter:osprofiler.hmac_keys
    - values * endpoints.identity.auth.test.password
- what: The public endpoint of Manila's `share` service has Manila's public name, like that of `sharev2`.
  why: Atmosphere leaves the chart's default, a Service that does not exist, so `stackctl verify` would fail on it.
  match:
    - values manila endpoints.share.*
- what: Manila has no password for its share servers.
  why: The chart's is `manila`; Manila logs in with its SSH key.
  match:
    - values manila conf.manila.generic.service_instance_password
- what: A release is given only its own database and RabbitMQ passwords, and no setting that its chart never reads.
  why: Atmosphere hands Neutron, for one, the database passwords of five other services. Nothing rendered changes.
  match:
    - values {barbican,glance,cinder,staffeln,placement,nova,neutron,heat,octavia,magnum,manila,horizon} endpoints.oslo_{db,messaging}.auth.keystone.password
    - values glance endpoints.oslo_db.auth.horizon.password
    - values cinder endpoints.oslo_{db,messaging}.auth.glance.password
    - values nova endpoints.oslo_{db,messaging}.auth.{cinder,glance,ironic,neutron,placement}.password
    - values neutron endpoints.oslo_{db,db_persistence,messaging}.auth.{designate,ironic,nova,octavia}.password
    - values octavia endpoints.oslo_{db,messaging}.auth.neutron.password
    - values magnum endpoints.oslo_{db,messaging}.auth.{barbican,heat}.password
    - values magnum endpoints.identity.auth.heat_{stack_user,trustee}.*
    - values * endpoints.oslo_messaging.auth.user.*
    - values neutron endpoints.valkey.hosts.default
    - values {horizon,placement} conf.rabbitmq.policies*
    - values nova manifests.{deployment_consoleauth,*placement*}
- what: Keystone, Magnum, Heat's engine and Horizon read root certificates from the ConfigMap `atmosphere-ca-bundle`, and verify with them.
  why: Atmosphere mounts the host's file, and with a self-signed issuer turns verification off.
  match:
    - values {keystone,magnum,heat,horizon} pod.mounts.*ca-certificates*
    - values heat conf.heat.clients_keystone.ca_file
    - values horizon conf.horizon.local_settings.config.raw.OPENSTACK_SSL_*
- what: "`keystone-openid-metadata` is a Secret, written from the realm's address."
  why: It holds the client secret, and Keystone need not wait for Keycloak.
  match:
    - object ConfigMap openstack/keystone-openid-metadata missing
    - object Secret openstack/keystone-openid-metadata extra
    - values keystone pod.mounts.*.volumes[keystone-openid-metadata].*
- what: stackctl, not the operator, makes each `rabbitmq-SERVICE-default-user` Secret. One that exists keeps its name and password.
  why: The charts can be applied before their brokers run, and the passwords outlive `down`.
  match:
    - object Secret openstack/rabbitmq-*-default-user extra
    - field RabbitmqCluster openstack/* spec.secretBackend.externalSecret.name
- what: The Jobs `keystone-rabbit-init`, `octavia-bootstrap` and `manila-bootstrap` wait for the Services they call.
  why: A chart's Jobs run side by side, so Helm's order no longer holds them back.
  match:
    - values {keystone,octavia,manila} dependencies.static.{rabbit_init,bootstrap}.*
    - object Role{,Binding} openstack/*-{keystone-rabbit-init,octavia-bootstrap,manila-bootstrap} extra
- what: Nova's conductor and scheduler wait for Placement.
  why: They exit until it answers, and are then restarted with a growing delay.
  match:
    - values nova dependencies.static.{conductor,scheduler}.*
- what: Nova's SSH server has no DSA key.
  why: OpenSSH 10 cannot make one, so the container would not start.
  match:
    - values nova network.ssh.key_types*
- what: Barbican's `bind_port` and audit keywords have values.
  why: The chart writes `<no value>` for them.
  match:
    - values barbican conf.audit_map.path_keywords.*
    - values barbican conf.barbican.barbican_api.bind_port
- what: Designate's Keystone user is `designate-REGION`.
  why: Atmosphere spells it `desigante`. That user stays in a cloud that is taken over, and may be deleted.
  match:
    - values neutron endpoints.identity.auth.designate.username
- what: The image of `neutron-coredns` has its pinned tag.
  why: Atmosphere passes the repository alone, so the tag of an override is lost.
  match:
    - values neutron-coredns image.tag
- what: Octavia lists other health manager addresses.
  why: Neutron chooses them, one for each controller.
  match:
    - values octavia conf.octavia.health_manager.controller_ip_port_list
- what: The CephObjectStore belongs to the stage `object-store`, not to the release `ceph`.
  why: The gateway needs Keystone, while Ceph must come up without it.
  match:
    - object CephObjectStore openstack/ceph release
    - values ceph cephObjectStores*
