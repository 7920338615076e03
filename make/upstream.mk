.PHONY: test-upstream differences

test-upstream: tools peers ## Run the tests that need the real sources, and the record in STACKCTL_REFERENCE
	STACKCTL_REFERENCE=$(abspath $(STACKCTL_REFERENCE)) $(GO_TEST) -tags upstream -p 1 -timeout 60m \
		$(sort $(dir $(shell grep -rlx --include='*_test.go' '//go:build upstream' .)))

differences: ## Rewrite the table of differences in docs/atmosphere.md
	$(GO_TEST) -tags upstream -run ThePageForAtmosphereUsers ./test/upstream -update
