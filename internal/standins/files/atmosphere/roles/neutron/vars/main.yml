__neutron_policy_server_helm_values: {conf: {policy: {stand_in: "role:admin"}}}
