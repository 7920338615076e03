package ensure_test

import (
	"context"
	"errors"
	"io"
	"net"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"pgregory.net/rapid"

	"github.com/stackctl/stackctl/internal/ensure"
)

type thing struct {
	Size   int    `json:"size"`
	Secret string `json:"secret,omitempty"`
}

// fault is what happens to one request.
type fault int

const (
	none fault = iota
	refused
	replyLost
)

// store allows duplicates, as Neutron and Glance do.
type store struct {
	things []thing
	faults []fault
	writes int
}

func (s *store) request(effect func()) error {
	next := none
	if len(s.faults) > 0 {
		next, s.faults = s.faults[0], s.faults[1:]
	}
	if next == refused {
		return &ensure.StatusError{Code: 503}
	}
	effect()
	if next == replyLost {
		return io.ErrUnexpectedEOF
	}
	return nil
}

func (s *store) converge(ctx context.Context, want thing, progress ensure.Progress) (thing, error) {
	return ensure.Converge(ctx, progress, ensure.Resource[thing]{
		Name: "thing",
		Find: func(context.Context) ([]thing, error) { return s.things, s.request(func() {}) },
		Create: func(context.Context) (thing, error) {
			return want, s.request(func() { s.things, s.writes = append(s.things, want), s.writes+1 })
		},
		Differs: ensure.Like(want),
		Correct: func(context.Context, thing, ensure.Changes) (thing, error) {
			return want, s.request(func() { s.things[0], s.writes = want, s.writes+1 })
		},
	})
}

func quiet(string) {}

func TestAnyFaultsLeaveOneCopyAndOneWriteAtMost(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		s := &store{faults: rapid.SliceOfN(rapid.SampledFrom([]fault{none, refused, replyLost}), 0, 12).Draw(t, "faults")}
		for _, size := range rapid.SliceOfN(rapid.IntRange(1, 2), 0, 1).Draw(t, "before") {
			s.things = append(s.things, thing{Size: size})
		}
		rapid.SyncTest(t, func(t *rapid.T) {
			for range 2 {
				if got, err := s.converge(t.Context(), thing{Size: 2}, quiet); err != nil || got.Size != 2 {
					t.Fatalf("got %v, %v", got, err)
				}
			}
		})
		if len(s.things) != 1 || s.things[0].Size != 2 || s.writes > 1 {
			t.Fatalf("%v after %d writes", s.things, s.writes)
		}
	})
}

func TestTwoCandidatesAreRefusedUntouched(t *testing.T) {
	s := &store{things: []thing{{Size: 1}, {Size: 1}}}
	if _, err := s.converge(t.Context(), thing{Size: 2}, quiet); err == nil || !strings.Contains(err.Error(), "thing: 2 exist") || s.writes > 0 {
		t.Errorf("got %v after %d writes", err, s.writes)
	}
}

func TestFieldsLeftOutAreNotDrift(t *testing.T) {
	s := &store{things: []thing{{Size: 2, Secret: "theirs"}}}
	if _, err := s.converge(t.Context(), thing{Size: 2}, quiet); err != nil || s.writes > 0 {
		t.Errorf("got %v after %d writes", err, s.writes)
	}
}

func TestProgressNamesFieldsButNotValues(t *testing.T) {
	var said []string
	s := &store{things: []thing{{Size: 2, Secret: "old"}}}
	_, err := s.converge(t.Context(), thing{Size: 2, Secret: "new"}, func(message string) { said = append(said, message) })
	if got := strings.Join(said, "|"); err != nil || got != "correcting thing (secret)" {
		t.Errorf("said %q, %v", got, err)
	}
}

func TestOnlyWhatMayPassIsRetried(t *testing.T) {
	const always = 6
	refusal := &net.OpError{Op: "dial", Err: errors.New("connection refused")}
	for name, test := range map[string]struct {
		err   error
		tries int
	}{
		"starting":          {&ensure.StatusError{Code: 503}, always},
		"throttled":         {&ensure.StatusError{Code: 429}, always},
		"not listening":     {refusal, always},
		"marked transient":  {ensure.Transient(&ensure.StatusError{Code: 404}), always},
		"lasting conflict":  {&ensure.StatusError{Code: 409}, 4},
		"bad request":       {&ensure.StatusError{Code: 400}, 1},
		"wrong password":    {&ensure.StatusError{Code: 401}, 1},
		"marked permanent":  {ensure.Permanent(refusal), 1},
		"may not reach pod": {&net.OpError{Op: "dial", Err: apierrors.NewForbidden(schema.GroupResource{}, "pod", io.EOF)}, 1},
	} {
		synctest.Test(t, func(t *testing.T) {
			tries := 0
			err := ensure.Retry(t.Context(), quiet, "subject", func() error {
				if tries++; tries == always {
					return nil
				}
				return test.err
			})
			if tries != test.tries || (err == nil) != (tries == always) {
				t.Errorf("%s: %d tries, %v", name, tries, err)
			}
		})
	}
}

func TestATimeoutKeepsTheLastCause(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		ctx, cancel := context.WithTimeout(t.Context(), time.Hour)
		defer cancel()
		err := ensure.Retry(ctx, quiet, "network public", func() error {
			return &ensure.StatusError{Method: "POST", Path: "/networks", Code: 503, Body: `{"NeutronError": {"message": "not \"yet\""}}`}
		})
		const want = `network public: context deadline exceeded; the last attempt said: POST /networks: 503 Service Unavailable: not "yet"`
		if !errors.Is(err, context.DeadlineExceeded) || err.Error() != want {
			t.Errorf("got %v", err)
		}
	})
}
