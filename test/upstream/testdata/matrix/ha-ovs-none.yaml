apiVersion: stackctl/v1
kind: Stack
domain: cloud.example.test
# Everything that can come from outside does.
profile: ha
network: {vip: 192.0.2.10, externalInterface: eth1}
storage:
  none: true
  claims: {driver: existing, class: theirs}
database:
  existing: {host: db.example.test, username: root, password: "p@ss/w#r%d$x"}
rabbitmq:
  existing: {host: mq.example.test, username: admin, password: not-a-real-one}
stages:
  cilium: {enabled: false}
