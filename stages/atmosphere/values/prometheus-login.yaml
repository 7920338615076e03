# What signing in through Keycloak adds. The Ingresses lead to the login proxies.
prometheus: &proxied
  ingress: {servicePort: 8081}
  service:
    additionalPorts:
      - {name: oauth2-proxy, port: 8081, targetPort: 8081}
      - {name: oauth2-metrics, port: 8082, targetPort: 8082}
alertmanager: *proxied
grafana:
  extraSecretMounts:
    - name: auth-generic-oauth-secret-mount
      secretName: kube-prometheus-stack-grafana-client-secret
      mountPath: /etc/secrets/auth_generic_oauth
      defaultMode: "0440"
      readOnly: true
  extraConfigmapMounts:
    - {name: ca-certificates, configMap: atmosphere-ca-bundle, mountPath: /etc/atmosphere-ca, readOnly: true}
  grafana.ini:
    auth:
      disable_login_form: true
      oauth_allow_insecure_email_lookup: true
      oauth_skip_org_role_update_sync: false
    auth.generic_oauth:
      enabled: true
      name: Atmosphere
      client_id: grafana
      client_secret: $__file{/etc/secrets/auth_generic_oauth/password}
      tls_client_ca: /etc/atmosphere-ca/ca-certificates.crt
      scopes: openid email profile offline_access roles
      allow_sign_up: true
      login_attribute_path: username
      name_attribute_path: full_name
      email_attribute_path: email
      skip_org_role_sync: false
      role_attribute_strict: true
      role_attribute_path: >-
        contains(resource_access.grafana.roles[*], 'admin') && 'Admin' ||
        contains(resource_access.grafana.roles[*], 'editor') && 'Editor' ||
        contains(resource_access.grafana.roles[*], 'viewer') && 'Viewer'
