NODE_CACHE ?= $(TOOLS)/node
NODE_STEPS ?= .*
node-kubernetes = $(call conda,node-kubernetes,kubernetes-server=1.34.3 kubernetes-node=1.34.3 kubernetes-client=1.34.3)

.PHONY: test-node
test-node: ## From bare Debian to Keystone and back, in qemu guests (needs root; see docs/nodes.md)
	@$(node-kubernetes)
	$(if $(NODE_RESUME),,test/node/guest/build.sh $(NODE_CACHE) $(TOOLS)/node-kubernetes/bin)
	go build -trimpath -ldflags='-s -w' -o $(NODE_CACHE)/stackctl ./cmd/stackctl
	@# A second binary runs hooks one by one, as Helm does, for comparison.
	sed 's/SelfOrderedHooks: true/SelfOrderedHooks: false/' stages/atmosphere/service.go >$(NODE_CACHE)/serial.go.txt
	! cmp -s stages/atmosphere/service.go $(NODE_CACHE)/serial.go.txt
	echo '{"Replace": {"stages/atmosphere/service.go": "$(NODE_CACHE)/serial.go.txt"}}' >$(NODE_CACHE)/serial.json
	go build -trimpath -ldflags='-s -w' -overlay $(NODE_CACHE)/serial.json -o $(NODE_CACHE)/stackctl-serial ./cmd/stackctl
	NODE_CACHE=$(NODE_CACHE) $(GO_TEST) -tags node -v -timeout 3h -run '/^($(NODE_STEPS))$$' ./test/node
