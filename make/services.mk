# Libraries and programs only: none of these packages holds a system service.
SERVICE_PACKAGES := $(shell cat test/services/testdata/packages.txt)
AS_ROOT := $(if $(filter 0,$(shell id -u)),,sudo)

.PHONY: test-services service-packages

test-services: tools service-packages ## Test lost replies and drift on real OpenStack APIs and MariaDB (Debian 12)
	$(GO_TEST) -tags services -timeout 30m ./test/services

service-packages:
	@if [ "$$(dpkg-query -W -f='$${db:Status-Status}\n' $(SERVICE_PACKAGES) 2>&1 | sort -u)" != installed ]; then \
		$(AS_ROOT) apt-get update && \
		$(AS_ROOT) env DEBIAN_FRONTEND=noninteractive apt-get install -y --no-install-recommends $(SERVICE_PACKAGES); \
	fi
