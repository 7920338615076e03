PACE ?= 0.25
TAGS := $(TAGS),pace

.PHONY: pace pace-calibration

pace: tools ## Model a real node's install time, beside its critical path (needs the upstream sources)
	$(GO_TEST) -tags upstream,pace -v -timeout 2h -run TheWholeStack ./internal/sandbox/pace -pace $(PACE)

pace-calibration: tools ## Check that model against a logged install of Atmosphere
	$(GO_TEST) -tags upstream,pace -v -timeout 2h -run UpstreamsOrder ./internal/sandbox/pace -pace $(PACE)
