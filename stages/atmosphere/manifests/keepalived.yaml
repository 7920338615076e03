apiVersion: v1
kind: ServiceAccount
metadata: {name: keepalived, namespace: openstack}
automountServiceAccountToken: true
---
# The first init container looks for the network agent's pod.
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata: {name: keepalived, namespace: openstack}
rules:
  - {apiGroups: [""], resources: [pods], verbs: [list, get]}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata: {name: keepalived, namespace: openstack}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: Role, name: keepalived}
subjects:
  - {kind: ServiceAccount, name: keepalived, namespace: openstack}
---
apiVersion: v1
kind: ConfigMap
metadata: {name: keepalived-bin, namespace: openstack}
data:
  # VRRP sends its advertisements from the interface's own address.
  wait-for-ip.sh: |
    #!/bin/sh
    in_subnet() {
      ip route show match "$VIP" | grep -v -e '^default' -e ' via ' | sed -n 's/.* dev \([^ ]*\).*/\1/p' | tail -n 1
    }
    until device=${INTERFACE:-$(in_subnet)} && [ -n "$device" ] && ip -4 address show dev "$device" | grep -q inet; do
      echo "waiting for an IPv4 address on ${INTERFACE:-an interface in the subnet of $VIP}: give the node one, or change network.vipInterface"
      sleep 2
    done
    echo "interface $device" >"$INTERFACE_FILE"
---
apiVersion: apps/v1
kind: DaemonSet
metadata: {name: keepalived, namespace: openstack}
spec:
  selector:
    matchLabels: {application: keepalived}
  template:
    metadata:
      labels: {application: keepalived}
    spec:
      hostNetwork: true
      nodeSelector: {openstack-control-plane: enabled}
      serviceAccountName: keepalived
      automountServiceAccountToken: true
      volumes:
        - {name: keepalived-etc, secret: {secretName: keepalived-etc, optional: false}}
        - {name: keepalived-bin, configMap: {name: keepalived-bin, optional: false, defaultMode: 493}} # 0755
        - {name: interface, emptyDir: {}}
      initContainers:
        - name: init
          image: dep_check
          env:
            - {name: NAMESPACE, valueFrom: {fieldRef: {apiVersion: v1, fieldPath: metadata.namespace}}}
            - {name: POD_NAME, valueFrom: {fieldRef: {apiVersion: v1, fieldPath: metadata.name}}}
        - name: wait-for-ip
          image: keepalived
          command: [/bin/wait-for-ip.sh]
          volumeMounts:
            - {name: keepalived-bin, mountPath: /bin/wait-for-ip.sh, subPath: wait-for-ip.sh, readOnly: true, mountPropagation: None}
            - &interface {name: interface, mountPath: /run/interface}
      containers:
        - name: keepalived
          image: keepalived
          # No --dump-conf: it would log the password.
          command: [keepalived, -f, /etc/keepalived/keepalived.conf, --dont-fork, --log-console, --log-detail]
          securityContext:
            allowPrivilegeEscalation: true
            capabilities:
              add: [NET_ADMIN, NET_BROADCAST, NET_RAW]
          volumeMounts:
            - {name: keepalived-etc, mountPath: /etc/keepalived, readOnly: true, mountPropagation: None}
            - *interface
