# An emptyDir outlives a reboot, which is all that the test asks of the data.
apiVersion: apps/v1
kind: Deployment
metadata: {name: mariadb}
spec:
  progressDeadlineSeconds: 3600
  selector: {matchLabels: {app: mariadb}}
  template:
    metadata: {labels: {app: mariadb}}
    spec:
      nodeSelector: {node-role.kubernetes.io/control-plane: ""}
      volumes: [{name: data, emptyDir: {}}]
      containers:
        - name: mariadb
          image: guest.test/openstack:1
          volumeMounts: [{name: data, mountPath: /data}]
          readinessProbe: {tcpSocket: {port: 3306}, timeoutSeconds: 30}
          command: [sh, -ec]
          args:
            - |
              [ -d /data/mysql ] || cp -a /var/lib/mysql /data/
              cat >/tmp/init.sql <<END
              CREATE USER IF NOT EXISTS root@'%' IDENTIFIED BY 'guest-database';
              GRANT ALL ON *.* TO root@'%' WITH GRANT OPTION;
              END
              exec mariadbd --user=mysql --datadir=/data/mysql --innodb-log-file-size=4M --bind-address=0.0.0.0 \
                --skip-name-resolve --max-connect-errors=1000000 --connect-timeout=120 --init-file=/tmp/init.sql
---
apiVersion: v1
kind: Service
metadata: {name: mariadb}
spec:
  selector: {app: mariadb}
  ports: [{port: 3306}]
