NODE_CACHE ?= $(TOOLS)/node
NODE_STEPS ?= .*
node-kubernetes = $(call conda,node-kubernetes,kubernetes-server=1.34.3 kubernetes-node=1.34.3 kubernetes-client=1.34.3)

.PHONY: test-node
test-node: ## From bare Debian to Kubernetes and back, in qemu guests (needs root; see docs/nodes.md)
	@$(node-kubernetes)
	$(if $(NODE_RESUME),,test/node/guest/build.sh $(NODE_CACHE) $(TOOLS)/node-kubernetes/bin)
	go build -trimpath -ldflags='-s -w' -o $(NODE_CACHE)/stackctl ./cmd/stackctl
	NODE_CACHE=$(NODE_CACHE) $(GO_TEST) -tags node -v -timeout 3h -run '/^($(NODE_STEPS))$$' ./test/node
