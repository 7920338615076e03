LAB_PROGRAMS := $(TOOLS)/lab
CLOUD_STEPS ?= .
CLOUD_LABS ?= 1

.PHONY: lab-programs lab lab-stop test-cloud

lab-programs: build operators
	@command -v mmdebstrap >/dev/null || { apt-get update && apt-get install -y --no-install-recommends mmdebstrap; }
	@$(node-kubernetes)
	@$(call conda,coredns,coredns=1.8.4)
	go build -trimpath -buildvcs=false -ldflags='-s -w' -o $(LAB_PROGRAMS)/ ./test/standin/... ./test/lab/labctl
	ln -sf $(CURDIR)/bin/stackctl $(TOOLS)/operators/* $(TOOLS)/node-kubernetes/bin/kube* $(TOOLS)/coredns/bin/coredns $(LAB_PROGRAMS)/

lab: lab-programs ## Leave a lab running to work in (needs root; see docs/lab.md)
	$(LAB_PROGRAMS)/labctl start
	@echo "The lab is running. For a shell on its node: $(LAB_PROGRAMS)/labctl on 1"

lab-stop: ## End that lab and remove it
	go run -trimpath ./test/lab/labctl stop

test-cloud: lab-programs $(if $(CLOUD_RESUME),,test-operators) ## Build real clouds in the lab, and use them (needs root; see docs/lab.md)
	CLOUD_RESUME=$(CLOUD_RESUME) $(GO_TEST) -tags cloud -v -parallel $(CLOUD_LABS) -timeout 3h -run '$(CLOUD_STEPS)' ./test/cloud
