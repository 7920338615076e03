manifests: {role_cert_manager: true}
endpoints:
  libvirt_exporter:
    port:
      metrics: {default: 9177}
issuers:
  libvirt: {kind: Issuer, name: libvirt-api}
  vencrypt: {kind: Issuer, name: libvirt-vnc}
pod:
  sidecars:
    libvirt_exporter:
      enabled: true
      args: [--libvirt.uri, /run/libvirt/libvirt-sock-ro]
conf:
  ceph:
    cinder: {user: cinder, secret_uuid: 457eb676-33da-42ec-9a8c-9293d545c337}
  # Other nodes and the console proxy get in over TLS 1.3 only, with a certificate.
  libvirt:
    listen_addr: 0.0.0.0
    listen_tcp: "0"
    listen_tls: "1"
    tls_priority: NORMAL:-VERS-TLS1.0:-VERS-TLS1.1:-VERS-TLS1.2
  qemu: {default_tls_x509_verify: "1", vnc_tls: "1"}
