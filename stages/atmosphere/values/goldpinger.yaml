goldpinger: {port: 30080}
extraEnv:
  - {name: USE_HOST_IP, value: "true"}
