# Two stages of your own and no OpenStack: a Helm chart, then plain manifests that need it.
# Try it with: stackctl up --sandbox
apiVersion: stackctl/v1
kind: Stack
profile: none
stages:
  greeter:
    namespace: greeter
    chart: ./greeter
    values: {replicas: 2}
    wait:
      - {service: greeter} # its Deployment is awaited unasked
  greeter-check:
    needs: [greeter]
    namespace: greeter
    manifests: ./greeter-check
    timeout: 2m
