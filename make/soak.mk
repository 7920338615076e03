.PHONY: soak

soak: tools build ## Run 102 seeded kills and API faults, and a two-minute outage; SEEDS=7,94 picks some
	bin/stackctl fetch
	$(GO_TEST) -tags soak -timeout 60m -v -run '^TestSoak$(if $(SEEDS),$$)' ./test/faults -seeds '$(SEEDS)'
