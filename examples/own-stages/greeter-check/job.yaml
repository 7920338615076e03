apiVersion: batch/v1
kind: Job
metadata:
  name: greeter-check
spec:
  template:
    spec:
      restartPolicy: Never
      containers:
        - name: check
          image: docker.io/library/busybox:1.37
          command: [wget, -O-, http://greeter]
