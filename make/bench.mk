RUNS ?= 3

.PHONY: bench
bench: tools peers build ## Measure stackctl beside helmfile on the real charts (see docs/performance.md)
	go run -trimpath -tags bench ./test/bench -runs $(RUNS)
