apiVersion: apps/v1
kind: Deployment
metadata: {name: answer}
spec:
  progressDeadlineSeconds: 3600
  selector: {matchLabels: {app: answer}}
  template:
    metadata: {labels: {app: answer}}
    spec:
      nodeSelector: {node-role.kubernetes.io/control-plane: ""}
      containers:
        - name: answer
          image: guest.test/answer:1
          readinessProbe: {tcpSocket: {port: 8080}, timeoutSeconds: 30}
---
apiVersion: v1
kind: Service
metadata: {name: answer}
spec:
  selector: {app: answer}
  ports: [{port: 80, targetPort: 8080}]
