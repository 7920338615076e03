"""Runs all of Nova in one process, where its parts can talk without a message broker."""
import nova.monkey_patch  # noqa: F401, before anything that it patches

import sys
import time

from nova import config, context, objects, service
from nova.objects import host_mapping
from oslo_log import log

config.parse_args(sys.argv)
log.setup(config.CONF, "nova")
objects.register_all()
for part in "conductor", "scheduler", "compute":
    service.Service.create(binary="nova-" + part, topic=part).start()
host_mapping.discover_hosts(context.get_admin_context())
service.WSGIService("osapi_compute").start()
while True:
    time.sleep(60)
