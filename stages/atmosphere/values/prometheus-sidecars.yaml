# Containers that go into several of the stack's pods.
certificate:
  name: pod-tls-sidecar
  image: pod_tls_sidecar
  args: [--template=/config/certificate-template.yml, --ca-path=/certs/ca.crt, --cert-path=/certs/tls.crt, --key-path=/certs/tls.key]
  env:
    - {name: POD_UID, valueFrom: {fieldRef: {fieldPath: metadata.uid}}}
    - {name: POD_NAME, valueFrom: {fieldRef: {fieldPath: metadata.name}}}
    - {name: POD_NAMESPACE, valueFrom: {fieldRef: {fieldPath: metadata.namespace}}}
    - {name: POD_IP, valueFrom: {fieldRef: {fieldPath: status.podIP}}}
login:
  name: oauth2-proxy
  image: oauth2_proxy
  ports:
    - {name: oauth2-proxy, containerPort: 8081, protocol: TCP}
    - {name: oauth2-metrics, containerPort: 8082, protocol: TCP}
  resources:
    requests: &size {cpu: 100m, memory: 300Mi}
    limits: *size
  livenessProbe: {httpGet: {port: oauth2-proxy, path: /ping}, initialDelaySeconds: 0, timeoutSeconds: 1}
  readinessProbe:
    {httpGet: {port: oauth2-proxy, path: /ready}, initialDelaySeconds: 0, timeoutSeconds: 5, periodSeconds: 10, successThreshold: 1}
  volumeMounts:
    - {name: ca-certificates, mountPath: /etc/ssl/certs/ca-certificates.crt, subPath: ca-certificates.crt, readOnly: true}
