apiVersion: cert-manager.io/v1
kind: Certificate
metadata:
  name: nova-novncproxy-vencrypt
spec:
  commonName: nova-novncproxy
  secretName: nova-novncproxy-vencrypt
  issuerRef: {kind: Issuer, name: libvirt-vnc}
