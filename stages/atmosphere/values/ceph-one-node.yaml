cephClusterSpec:
  mon: {count: 1}
  mgr: {count: 1}
  cephConfig:
    global:
      osd_pool_default_size: "1"
      mon_allow_pool_size_one: "true"
      mon_warn_on_pool_no_redundancy: "false"
      mon_max_pg_per_osd: "1000" # every pool of the cloud may share one device
  # With one copy no daemon is ever safe to stop, so these would block upgrades and drains for good.
  skipUpgradeChecks: true
  disruptionManagement: {managePodBudgets: false}
  resources:
    mon: {requests: {cpu: 100m, memory: 512Mi}}
    mgr: {requests: {cpu: 100m, memory: 512Mi}}
    osd: {requests: {cpu: 250m, memory: 2Gi}}
