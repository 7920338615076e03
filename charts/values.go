package charts

import (
	"fmt"
	"strings"

	"helm.sh/helm/v3/pkg/chart"
	"helm.sh/helm/v3/pkg/chartutil"

	"github.com/stackctl/stackctl/config"
	"github.com/stackctl/stackctl/kube"
	"github.com/stackctl/stackctl/manifests"
)

// renderValues returns what the templates see as their root.
func renderValues(
	loaded *chart.Chart, request Request, decision Decision, capabilities *chartutil.Capabilities,
) (chartutil.Values, error) {
	options := chartutil.ReleaseOptions{
		Name: request.Name, Namespace: request.Namespace, Revision: decision.Revision,
		IsInstall: decision.Action == Install, IsUpgrade: decision.Action != Install,
	}
	values, err := chartutil.ToRenderValuesWithSchemaValidation(loaded, request.Values, options, capabilities, true)
	if err != nil {
		return nil, err
	}
	merged, _ := values["Values"].(chartutil.Values)
	dropNulls(merged, request.Values)
	floatSmallNumbers(merged.AsMap())
	if err := chartutil.ValidateAgainstSchema(loaded, merged); err != nil {
		return nil, fmt.Errorf("the values do not fit the chart's schema: %w", err)
	}
	return values, nil
}

// dropNulls deletes the nulls that Helm leaves in place for want of a default, and that would render as <no value>.
func dropNulls(merged, given config.Values) {
	for key, value := range given {
		inner, isMap := value.(config.Values)
		if value == nil && merged[key] == nil {
			delete(merged, key)
		} else if within, stillMap := merged[key].(config.Values); isMap && stillMap {
			dropNulls(within, inner)
		}
	}
}

// floatSmallNumbers makes integers floats, which is all that the helm program gives a chart: OpenStack-Helm
// prints ports with %f. From a million up they stay integers, since a float would print as 1e+06.
func floatSmallNumbers(value any) any {
	switch value := value.(type) {
	case config.Values:
		for key, inner := range value {
			value[key] = floatSmallNumbers(inner)
		}
	case []any:
		for i, inner := range value {
			value[i] = floatSmallNumbers(inner)
		}
	case int64:
		if -1e6 < value && value < 1e6 {
			return float64(value)
		}
	}
	return value
}

// checkComplete refuses a missing value that Helm could not blank out, because the template encoded it.
func checkComplete(object manifests.Object) error {
	ref := kube.RefOf(object)
	if !ref.Is("Secret") {
		return nil
	}
	for key, text := range manifests.Texts(object) {
		if before, _, found := strings.Cut(text, "<no value>"); found {
			line := before[strings.LastIndexByte(before, '\n')+1:]
			return fmt.Errorf("%s: %s would hold <no value> after %q: a value that the chart reads is missing",
				ref, key, line)
		}
	}
	return nil
}
