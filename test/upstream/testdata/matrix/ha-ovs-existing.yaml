# The choices of the install that the reference folder records.
apiVersion: stackctl/v1
kind: Stack
profile: ha
domain: cloud.example.test
network: {backend: openvswitch, vip: 10.96.250.10}
storage:
  existingCeph:
    fsid: 00000000-0000-4000-8000-000000000000
    monitors: [10.96.240.11]
    adminKey: ZmFrZS1jZXBoLWFkbWlu
    monitorKey: ZmFrZS1jZXBoLW1vbg==
  claims: {driver: local-path}
