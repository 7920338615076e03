apiVersion: v1
kind: Secret
metadata: {name: extra}
stringData: {token: written-by-the-user}
---
apiVersion: apps/v1
kind: Deployment
metadata: {name: extra}
spec:
  selector: {matchLabels: {app: extra}}
  template:
    metadata: {labels: {app: extra}}
    spec: {containers: [{name: main, image: "example.test/extra:1"}]}
---
apiVersion: example.test/v1
kind: Widget
metadata: {name: extra}
spec: {size: 0}
