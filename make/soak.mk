.PHONY: soak soak-faults soak-model

MODEL_SEEDS ?= 1-2000

soak: soak-faults $(if $(SEEDS),,soak-model) ## Run soak-faults and soak-model

soak-faults: tools build ## Run 102 seeded kills and API faults, and a two-minute outage; SEEDS=7,94 picks some
	bin/stackctl fetch
	$(GO_TEST) -tags soak -timeout 60m -v -run '^TestSoak$(if $(SEEDS),$$)' ./test/faults -seeds '$(SEEDS)'

soak-model: tools ## Check the rules of ownership in 2,000 random sequences; MODEL_SEEDS=7,90-99 picks some
	$(GO_TEST) -timeout 3h -v ./test/model -seeds '$(MODEL_SEEDS)'
