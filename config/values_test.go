package config_test

import (
	"fmt"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/stackctl/stackctl/config"
)

func TestValuesKeepTheirTypes(t *testing.T) {
	for text, want := range map[string]any{
		"10000000": int64(10000000), "-9007199254740993": int64(-9007199254740993), "0": int64(0), "4.5": 4.5,
		"True": true, "~": nil, "'off'": "off", `"0755"`: "0755", "!!str 1.10": "1.10", "1.2.3": "1.2.3",
		"2024-01-02": "2024-01-02", "12:30": "12:30", "'{{ a }}'": "{{ a }}", "500m": "500m",
	} {
		values, err := config.ParseValues("v.yaml", []byte("on: "+text))
		if err != nil {
			t.Fatal(err)
		}
		equal(t, values, config.Values{"on": want})
	}
}

func TestAmbiguousValuesAreRefusedWithTheirLine(t *testing.T) {
	for _, text := range []string{"1.10", "16.0", "off", "Yes", "n", "0755", "089", "0x1F", "1_000", "1e3", "+1", ".inf", "99999999999999999999"} {
		_, err := config.ParseValues("v.yaml", []byte("a:\n  b: ["+text+"]"))
		if message := fmt.Sprint(err); !strings.HasPrefix(message, "v.yaml:2: a.b[0]: "+text) || !strings.Contains(message, `"`+text+`"`) {
			t.Errorf("%s: got %v", text, err)
		}
	}
}

func TestAnAcceptedNumberPrintsAsItWasTyped(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		text := rapid.StringMatching(`[-+]?[0-9][0-9_xob.e]{0,22}`).Draw(t, "text")
		if values, err := config.ParseValues("v.yaml", []byte("a: "+text)); err == nil && fmt.Sprint(values["a"]) != text {
			t.Fatalf("%s arrives as %v", text, values["a"])
		}
	})
}

func TestMergeFollowsHelmAndLeavesItsInputsAlone(t *testing.T) {
	inputs := func() (base, over config.Values) {
		return config.Values{"map": config.Values{"a": 1, "b": 1}, "list": []any{1, 2}, "gone": 1, "kept": []any{config.Values{"a": 1}}},
			config.Values{"map": config.Values{"b": 2}, "list": []any{3}, "gone": nil, "new": config.Values{"a": 1}}
	}
	base, over := inputs()
	merged := config.Merge(base, over)
	equal(t, merged, config.Values{
		"map": config.Values{"a": 1, "b": 2}, "list": []any{3}, "gone": nil, "kept": []any{config.Values{"a": 1}}, "new": config.Values{"a": 1},
	})
	clear(merged["new"].(config.Values))
	clear(merged["kept"].([]any)[0].(config.Values))
	freshBase, freshOver := inputs()
	equal(t, base, freshBase)
	equal(t, over, freshOver)
}
