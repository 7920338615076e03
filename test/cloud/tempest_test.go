//go:build cloud

package cloud

import (
	"encoding/json"
	"maps"
	"slices"
	"strings"
)

// outcome is one of Tempest's results, as testdata/tempest.sh prints it.
type outcome struct {
	Test, Status, Detail string
}

func runTempest(c cloud) {
	counts := map[string]map[string]int{"identity": {}, "image": {}, "network": {}, "compute": {}, "volume": {}}
	services := slices.Sorted(maps.Keys(counts))
	for line := range strings.Lines(c.onHost("bash /lab/testdata/tempest.sh '" + strings.Join(services, "|") + "'")) {
		var o outcome
		if err := json.Unmarshal([]byte(line), &o); err != nil {
			c.Fatalf("%v: %s", err, line)
		}
		_, below, _ := strings.Cut(o.Test, "tempest.api.")
		service, _, _ := strings.Cut(below, ".")
		counts[service][o.Status]++
		switch o.Status {
		case "success":
		case "skip":
			c.Logf("skipped %s: %s", o.Test, o.Detail)
		default:
			c.Errorf("%s %s:\n%s", o.Test, o.Status, o.Detail)
		}
	}
	for _, service := range services {
		c.Log(service, counts[service])
		if counts[service]["success"] == 0 {
			c.Errorf("no test of %s passed", service)
		}
	}
}
