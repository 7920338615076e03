// Package ensure converges things that live behind an API: find it, create it or correct it.
package ensure

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
)

// Progress hears what was changed and what is being waited for.
type Progress func(message string)

// Resource says how to converge one thing.
type Resource[T any] struct {
	// Name is used in messages: "flavor m1.tiny".
	Name string
	// Find returns every candidate. More than one is an error, since either might be the wrong one.
	Find func(ctx context.Context) ([]T, error)
	// Create is nil for a thing that must be there already.
	Create func(ctx context.Context) (T, error)
	// Differs returns what is wrong with the thing found. If it is nil, existing is enough.
	Differs func(have T) (Changes, error)
	Correct func(ctx context.Context, have T, changes Changes) (T, error)
}

// Converge makes the resource exist as wanted and returns it. Every attempt starts by looking,
// so a lost reply or a race with another writer never makes a second copy.
func Converge[T any](ctx context.Context, progress Progress, r Resource[T]) (T, error) {
	var result T
	err := Retry(ctx, progress, r.Name, func() (err error) {
		result, err = r.attempt(ctx, progress)
		return err
	})
	return result, err
}

func (r Resource[T]) attempt(ctx context.Context, progress Progress) (T, error) {
	var none T
	found, err := r.Find(ctx)
	switch {
	case err != nil:
		return none, err
	case len(found) > 1:
		return none, fmt.Errorf("%d exist: rename or delete all but one", len(found))
	case len(found) == 0 && r.Create == nil:
		return none, errors.New("does not exist")
	case len(found) == 0:
		progress("creating " + r.Name)
		return r.Create(ctx)
	case r.Differs == nil:
		return found[0], nil
	}
	changes, err := r.Differs(found[0])
	if err != nil || len(changes) == 0 {
		return found[0], err
	}
	progress(fmt.Sprintf("correcting %s (%s)", r.Name, changes))
	return r.Correct(ctx, found[0], changes)
}

// Changes are the wanted values of the JSON fields that differ.
type Changes map[string]json.RawMessage

// String lists the fields without their values, which may be secret.
func (c Changes) String() string {
	return strings.Join(slices.Sorted(maps.Keys(c)), ", ")
}

// Diff compares the fields that want encodes. Those it omits are the server's or the operator's business.
func Diff[Want, Have any](want Want, have Have) (Changes, error) {
	changes, err := fields(want)
	if err != nil {
		return nil, err
	}
	current, err := fields(have)
	if err != nil {
		return nil, err
	}
	maps.DeleteFunc(changes, func(key string, value json.RawMessage) bool { return slices.Equal(value, current[key]) })
	return changes, nil
}

// Like returns a Differs that compares with want.
func Like[T any](want T) func(T) (Changes, error) {
	return func(have T) (Changes, error) { return Diff(want, have) }
}

// Keep returns the items that match.
func Keep[T any](items []T, match func(T) bool) []T {
	return slices.DeleteFunc(items, func(item T) bool { return !match(item) })
}

func fields[T any](value T) (Changes, error) {
	data, err := json.Marshal(value)
	if err != nil {
		return nil, err
	}
	var all Changes
	err = json.Unmarshal(data, &all)
	return all, err
}
