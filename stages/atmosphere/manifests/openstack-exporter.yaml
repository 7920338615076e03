apiVersion: v1
kind: Service
metadata:
  name: openstack-exporter
  namespace: openstack
  labels: {application: openstack-exporter}
spec:
  clusterIP: None
  selector: {application: openstack-exporter}
  ports: [{name: metrics, port: 9180, targetPort: metrics, protocol: TCP}]
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: openstack-exporter
  namespace: openstack
  labels: &api {application: openstack-exporter}
spec:
  replicas: 1
  selector: {matchLabels: *api}
  template:
    metadata: {labels: *api}
    spec:
      nodeSelector: {openstack-control-plane: enabled}
      volumes:
        - {name: openstack-config, emptyDir: {}}
      initContainers:
        - name: build-config
          image: bootstrap
          envFrom: [{secretRef: {name: keystone-keystone-admin}}]
          volumeMounts: &config [{name: openstack-config, mountPath: /etc/openstack}]
          # JSON is YAML, and quotes any password.
          command: [python3, -c]
          args:
            - |
              import json, os
              def setting(name): return os.environ["OS_" + name.upper()]
              auth = "auth_url username password user_domain_name project_name project_domain_name".split()
              cloud = {"auth": {name: setting(name) for name in auth}, "region_name": setting("region_name"),
                       "interface": setting("interface"), "identity_interface": setting("interface"), "identity_api_version": 3}
              with open("/etc/openstack/clouds.yaml", "w") as file:
                  json.dump({"clouds": {"default": cloud}}, file)
      containers:
        - name: openstack-exporter
          image: prometheus_openstack_exporter
          env: [{name: OS_COMPUTE_API_VERSION, value: "2.87"}]
          ports: [{name: metrics, containerPort: 9180, protocol: TCP}]
          volumeMounts: *config
          readinessProbe: {httpGet: {path: /, port: 9180}}
          livenessProbe: {httpGet: {path: /, port: 9180}}
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: openstack-database-exporter
  namespace: openstack
  labels: &database {application: openstack-database-exporter}
spec:
  replicas: 1
  selector: {matchLabels: *database}
  template:
    metadata: {labels: *database}
    spec:
      nodeSelector: {openstack-control-plane: enabled}
      containers:
        - name: openstack-database-exporter
          image: prometheus_openstack_database_exporter
          ports: [{name: metrics, containerPort: 9180, protocol: TCP}]
          readinessProbe: {httpGet: {path: /, port: 9180}}
          livenessProbe: {httpGet: {path: /, port: 9180}}
