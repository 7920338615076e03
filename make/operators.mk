# Real operators at the catalogue's versions. They have modules of their own, so the product depends on none of
# them. cert-manager and ORC are apart because each needs older Kubernetes libraries. Unoptimised, they build faster.
OPERATORS      := $(TOOLS)/operators
BUILD_OPERATOR := -trimpath -gcflags='all=-N -l -dwarf=false' -ldflags='-s -w'

CERT_MANAGER := $(addprefix $(OPERATORS)/,$(notdir $(wildcard test/operators/cert-manager/cmd/*)))
ORC          := $(OPERATORS)/orc
MANAGERS     := $(addprefix $(OPERATORS)/,capi-core capi-bootstrap capi-control-plane rabbitmq-operator percona-operator)

package.capi-core          := sigs.k8s.io/cluster-api
package.capi-bootstrap     := sigs.k8s.io/cluster-api/bootstrap/kubeadm
package.capi-control-plane := sigs.k8s.io/cluster-api/controlplane/kubeadm
package.rabbitmq-operator  := github.com/rabbitmq/cluster-operator/v2
package.percona-operator   := github.com/percona/percona-xtradb-cluster-operator/cmd/manager

.PHONY: operators test-operators $(CERT_MANAGER) $(ORC) $(MANAGERS)

operators: $(CERT_MANAGER) $(ORC) $(MANAGERS) ## Build real operators into .tools/operators

# Go itself sees that a binary is up to date.
$(CERT_MANAGER):
	go build -C test/operators/cert-manager $(BUILD_OPERATOR) -o $@ ./cmd/$(@F)

$(ORC):
	go build -C test/operators/orc $(BUILD_OPERATOR) -o $@ github.com/k-orc/openstack-resource-controller/v2/cmd/manager

$(MANAGERS):
	go build -C test/operators/tools $(BUILD_OPERATOR) -o $@ $(package.$(@F))

test-operators: tools build $(addprefix $(OPERATORS)/,cert-manager-controller rabbitmq-operator percona-operator) ## Run real operators on a sandbox (Linux)
	@$(call conda,mysql-8.4.2,mysql-server=8.4.2)
	bin/stackctl fetch --check >/dev/null 2>&1 || bin/stackctl fetch
	PATH="$(TOOLS)/mysql-8.4.2/bin:$$PATH" $(GO_TEST) -tags cloud -timeout 20m ./test/operators
