apiVersion: apps/v1
kind: Deployment
metadata: {name: rabbitmq}
spec:
  progressDeadlineSeconds: 3600
  selector: {matchLabels: {app: rabbitmq}}
  template:
    metadata: {labels: {app: rabbitmq}}
    spec:
      nodeSelector: {node-role.kubernetes.io/control-plane: ""}
      volumes: [{name: data, emptyDir: {}}]
      containers:
        - name: rabbitmq
          image: guest.test/openstack:1
          volumeMounts: [{name: data, mountPath: /data}]
          readinessProbe: {tcpSocket: {port: 5672}, timeoutSeconds: 30}
          env:
            - {name: HOME, value: /data}
            - {name: RABBITMQ_NODENAME, value: rabbit@localhost}
            - {name: RABBITMQ_MNESIA_BASE, value: /data}
            - {name: RABBITMQ_LOGS, value: "-"}
            - {name: RABBITMQ_SERVER_ADDITIONAL_ERL_ARGS, value: +S 1:1 +sbwt none +sbwtdcpu none +sbwtdio none}
          command: [sh, -ec]
          args:
            - |
              ulimit -n 4096
              echo '[rabbitmq_management].' >/etc/rabbitmq/enabled_plugins
              echo '[{rabbit, [{default_user, <<"admin">>}, {default_pass, <<"guest-broker">>}]}].' >/etc/rabbitmq/advanced.config
              exec /usr/lib/rabbitmq/bin/rabbitmq-server
---
apiVersion: v1
kind: Service
metadata: {name: rabbitmq}
spec:
  selector: {app: rabbitmq}
  ports: [{name: amqp, port: 5672}, {name: http, port: 15672}]
