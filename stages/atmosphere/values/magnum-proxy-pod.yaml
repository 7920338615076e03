serviceAccountName: magnum-conductor
securityContext: {runAsUser: 42424}
containers:
  - name: magnum-cluster-api-proxy
    image: magnum_cluster_api_proxy
    command: [magnum-cluster-api-proxy]
    securityContext: {privileged: true, readOnlyRootFilesystem: true}
    volumeMounts:
      - {name: pod-tmp, mountPath: /tmp}
      - {name: pod-run, mountPath: /run}
      - {name: config, mountPath: /etc/sudoers.d/magnum_capi_sudoers, subPath: magnum_capi_sudoers, readOnly: true}
      - {name: haproxy-state, mountPath: /var/lib/magnum/.magnum-cluster-api-proxy}
      - {name: host-run-netns, mountPath: /run/netns, mountPropagation: Bidirectional}
volumes:
  - {name: pod-tmp, emptyDir: {}}
  - {name: pod-run, emptyDir: {}}
  - {name: config, configMap: {name: magnum-cluster-api-proxy-config}}
  - {name: haproxy-state, emptyDir: {}}
  - {name: host-run-netns, hostPath: {path: /run/netns}}
