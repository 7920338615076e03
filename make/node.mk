NODE_CACHE ?= $(CURDIR)/.tools/node
NODE_STEPS ?= .*

.PHONY: test-node
test-node: tools ## From bare Debian to Keystone and back, in qemu guests (needs root; see docs/nodes.md)
	$(if $(NODE_RESUME),,test/node/guest/build.sh $(NODE_CACHE) .tools/bin)
	go build -ldflags='-s -w' -o $(NODE_CACHE)/stackctl ./cmd/stackctl
	NODE_CACHE=$(NODE_CACHE) go test -tags node -count=1 -v -timeout 3h -run '/^($(NODE_STEPS))$$' ./test/node
