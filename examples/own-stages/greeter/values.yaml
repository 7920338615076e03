replicas: 1
image: docker.io/library/busybox:1.37
greeting: Hello
