package kube

import (
	"context"
	"testing"
	"testing/synctest"
	"time"
)

// fill enters the limiter until it makes a request wait.
func fill(t *testing.T, l *limiter) (inFlight []func(bool)) {
	for {
		ctx, cancel := context.WithTimeout(t.Context(), time.Millisecond)
		done, err := l.enter(ctx)
		if cancel(); err != nil {
			return inFlight
		}
		inFlight = append(inFlight, done)
	}
}

func TestTheCapHalvesOnceForEachBadRoundAndThenRecovers(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		l := newLimiter()
		round := func(takes time.Duration, throttled bool) int {
			time.Sleep(time.Millisecond)
			inFlight := fill(t, l)
			time.Sleep(takes)
			for _, done := range inFlight {
				done(throttled)
			}
			return len(inFlight)
		}
		for i, want := range []int{16, 8, 4, 2, 1, 1} {
			takes, throttled := time.Duration(0), i%2 == 0
			if !throttled {
				takes = 2 * slowReply
			}
			if got := round(takes, throttled); got != want {
				t.Errorf("bad round %d had %d requests in flight, want %d", i, got, want)
			}
		}
		for range 2 * mostInFlight {
			round(0, false)
		}
		if got := round(0, false); got != mostInFlight {
			t.Errorf("the cap recovered to %d, want %d", got, mostInFlight)
		}
	})
}
