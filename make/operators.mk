# Real operators at the catalogue's versions. They have modules of their own, so the product depends on none of
# them; cert-manager is apart because its Kubernetes libraries are older. Without optimisation they build much faster.
OPERATORS      := $(TOOLS)/operators
BUILD_OPERATOR := -trimpath -gcflags='all=-N -l -dwarf=false' -ldflags='-s -w'

CERT_MANAGER := $(addprefix $(OPERATORS)/,$(notdir $(wildcard test/operators/cert-manager/cmd/*)))
MANAGERS     := $(addprefix $(OPERATORS)/,orc capi-core capi-bootstrap capi-control-plane rabbitmq-operator percona-operator)

package.orc                := github.com/k-orc/openstack-resource-controller/v2/cmd/manager
package.capi-core          := sigs.k8s.io/cluster-api
package.capi-bootstrap     := sigs.k8s.io/cluster-api/bootstrap/kubeadm
package.capi-control-plane := sigs.k8s.io/cluster-api/controlplane/kubeadm
package.rabbitmq-operator  := github.com/rabbitmq/cluster-operator/v2
package.percona-operator   := github.com/percona/percona-xtradb-cluster-operator/cmd/manager

.PHONY: operators $(CERT_MANAGER) $(MANAGERS)

operators: $(CERT_MANAGER) $(MANAGERS) ## Build real operators into .tools/operators

# Go itself sees that a binary is up to date.
$(CERT_MANAGER):
	go build -C test/operators/cert-manager $(BUILD_OPERATOR) -o $@ ./cmd/$(@F)

$(MANAGERS):
	go build -C test/operators/tools $(BUILD_OPERATOR) -o $@ $(package.$(@F))
