apiVersion: v1
kind: Service
metadata:
  name: percona-xtradb-haproxy-metrics
  namespace: openstack
  labels: {name: percona-xtradb-haproxy-metrics}
spec:
  selector: {app.kubernetes.io/instance: percona-xtradb, app.kubernetes.io/component: haproxy}
  ports: [{name: metrics, port: 8404, targetPort: 8404, protocol: TCP}]
