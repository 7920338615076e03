package manifests

import (
	"errors"
	"fmt"

	"github.com/stackctl/stackctl/kube"
)

// Verb is what must happen to an object.
type Verb string

// The verbs.
const (
	Keep     Verb = "keep"
	Create   Verb = "create"
	Update   Verb = "change"
	Recreate Verb = "recreate"
	Delete   Verb = "delete"
)

// Standing says whose a live object is.
type Standing int

// The standings.
const (
	// Foreign is someone else's.
	Foreign Standing = iota
	// Ours is the stage's own, or comes from a stage that gives it up or wants the same.
	Ours
	// Contested is held by a stage that is not known to agree, such as one of another config.
	Contested
)

// Facts are all that decides what happens to a wanted object that exists.
type Facts struct {
	kube.Ref
	Standing Standing
	// Ending says that it is being deleted, and Spent that it must make way even if it is as wanted.
	Ending, Spent bool
	// Differs says that a write would change it, and OnlyAdds that it would keep all it has.
	Differs, OnlyAdds bool
	// Immutable says that the change cannot be made in place.
	Immutable bool
	Data      bool
	// Adopt and Renew are the user's consents.
	Adopt, Renew bool
}

// The reasons why Decide refuses. Each ends a sentence that says what is in the way.
var (
	ErrNotOurs   = errors.New("pass --adopt to take it over")
	ErrImmutable = errors.New("undo the change or, if the object holds no data, recreate it with stackctl reinstall")
)

// Decide never changes what is not ours without consent, and never recreates data.
func Decide(f Facts) (Verb, error) {
	mayUse := Communal(f.Ref) || f.Standing == Contested
	overwrites := f.Spent || f.Immutable || f.Differs && !f.OnlyAdds
	expendable := f.Is("Job") || f.Renew && !f.Data && !f.Custom()
	switch {
	case f.Ending:
		return Recreate, nil
	case f.Standing != Ours && !f.Adopt && (overwrites || !mayUse):
		return Keep, ErrNotOurs
	case f.Spent, f.Immutable && expendable:
		return Recreate, nil
	case f.Immutable:
		return Keep, ErrImmutable
	case f.Differs:
		return Update, nil
	case f.Standing == Foreign && !mayUse:
		// The write changes nothing, but leaves the mark that shows the adoption.
		return Update, nil
	}
	return Keep, nil
}

// Refusal is a change that must not be made, whatever else is applied first.
type Refusal struct{ error }

func (r Refusal) Unwrap() error { return r.error }

// Refuse returns a Refusal.
func Refuse(format string, args ...any) error { return Refusal{fmt.Errorf(format, args...)} }
