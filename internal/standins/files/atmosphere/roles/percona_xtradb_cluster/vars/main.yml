_percona_xtradb_cluster_spec: {haproxy: {configuration: "# a stand-in"}}
