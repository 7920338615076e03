package manifests

import (
	"fmt"
	"reflect"
	"slices"
	"strings"
	"time"
	"unicode"

	"k8s.io/apimachinery/pkg/api/resource"
)

// An operator that updates a custom resource writes all of it back from its own types. That drops false, 0 and "",
// adds empty structs, and respells durations and quantities, but changes no meaning.

// alike reports whether two values differ by no more than such a rewrite.
func alike(a, b any) bool {
	if blank(a) || blank(b) {
		return blank(a) && blank(b)
	}
	switch a := a.(type) {
	case map[string]any:
		b, isMap := b.(map[string]any)
		for name, value := range a {
			if !alike(value, b[name]) {
				return false
			}
		}
		for name, value := range b {
			if _, shared := a[name]; !shared && !blank(value) {
				return false
			}
		}
		return isMap
	case []any:
		b, _ := b.([]any)
		return slices.EqualFunc(a, b, alike)
	}
	return sameAmount(fmt.Sprint(a), fmt.Sprint(b))
}

func blank(value any) bool {
	switch value := value.(type) {
	case nil:
		return true
	case []any:
		return len(value) == 0
	case map[string]any:
		for _, field := range value {
			if !blank(field) {
				return false
			}
		}
		return true
	}
	return reflect.ValueOf(value).IsZero()
}

func sameAmount(a, b string) bool {
	// Without a unit they may be versions, and 1.10 is not 1.1.
	if a == b || !strings.ContainsFunc(a+b, unicode.IsLetter) {
		return a == b
	}
	return sameParsed(a, b, time.ParseDuration, func(x, y time.Duration) bool { return x == y }) ||
		sameParsed(a, b, resource.ParseQuantity, resource.Quantity.Equal)
}

func sameParsed[T any](a, b string, parse func(string) (T, error), equal func(T, T) bool) bool {
	x, errX := parse(a)
	y, errY := parse(b)
	return errX == nil && errY == nil && equal(x, y)
}

// acceptRewrite gives the wanted fields the live spelling wherever the two are alike.
func acceptRewrite(wanted, live map[string]any) {
	for name, value := range wanted {
		theirs, present := live[name]
		inner, isMap := value.(map[string]any)
		liveInner, liveIsMap := theirs.(map[string]any)
		switch {
		case isMap && liveIsMap:
			acceptRewrite(inner, liveInner)
		case !alike(value, theirs):
		case present:
			wanted[name] = theirs
		default:
			delete(wanted, name)
		}
	}
}
