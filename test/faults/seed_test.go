package faults

import (
	"fmt"
	"math/rand/v2"
	"net/http"
	"os"
	"sync"
	"sync/atomic"
	"testing"
	"time"
)

// disturbance does something to a command at its nth write, and returns once the command has ended.
type disturbance struct {
	name string
	// run reports whether the command made that many writes.
	run func(r rig, n int64, args []string) bool
}

// stopAt signals the command when it makes the write, which is applied first if asked.
func stopAt(signal os.Signal, applied bool) func(rig, int64, []string) bool {
	return func(r rig, n int64, args []string) bool {
		hold, sprung := trap()
		if applied {
			hold = unseen(hold)
		}
		r.Inject(atWrite(n, hold))
		process := r.Start(args...)
		reached := reaches(process, sprung)
		if reached {
			r.signal(process, signal)
		}
		process.Wait()
		return reached
	}
}

// carryOn starts trouble at the write, and requires the same run to succeed.
func carryOn(trouble func(rig) fault) func(rig, int64, []string) bool {
	return func(r rig, n int64, args []string) bool {
		var met atomic.Int64
		r.Inject(atWrite(n, counted(&met, trouble(r))))
		r.OK(args...)
		return met.Load() > 0
	}
}

// spell lets all requests meet a fault for a while, from the first that meets the spell.
func spell(length time.Duration, f fault) func(rig) fault {
	return func(r rig) fault {
		return func(w http.ResponseWriter, request *http.Request, server http.Handler) {
			end := time.Now().Add(length)
			r.Inject(when(func(*http.Request) bool { return time.Now().Before(end) }, f))
			f(w, request, server)
		}
	}
}

// outage applies the write and closes the port before the reply. With expired set, no watch can resume afterwards.
func outage(expired bool) func(rig) fault {
	return func(r rig) fault {
		return unseen(func(http.ResponseWriter, *http.Request, http.Handler) {
			if expired {
				var seen sync.Map
				r.Inject(when(func(request *http.Request) bool {
					_, again := seen.LoadOrStore(request.URL.Path+fmt.Sprint(isWatch(request)), true)
					return isWatch(request) && !again
				}, expire))
			}
			r.Refuse(time.Second)
		})
	}
}

func disturbances() []disturbance {
	before, after := disturbance{"kill before", stopAt(os.Kill, false)}, disturbance{"kill after", stopAt(os.Kill, true)}
	return []disturbance{
		after,
		{"closed port and expired watches at", carryOn(outage(true))},
		{"interrupt after", stopAt(os.Interrupt, true)},
		before,
		{"lost reply to", carryOn(func(rig) fault { return unseen(hangUp) })},
		after,
		{"429 from", carryOn(spell(time.Second, answer(http.StatusTooManyRequests, "too many requests")))},
		before,
		{"504 on applied writes from", carryOn(spell(time.Second, when(isWrite, unseen(answer(http.StatusGatewayTimeout, "timeout")))))},
		after,
		{"closed port at", carryOn(outage(false))},
	}
}

// sow runs the cycles that hold the seeds. A seed decides the command, the fault and the write that it strikes.
func (r rig) sow(s stack, seeds ...int) {
	steps, next := r.cycle(s), 0
	r.Inject(pass)
	for _, seed := range seeds {
		for ; next != seed%stepsInCycle; next = (next + 1) % stepsInCycle {
			r.Config(steps[next].config)
			r.OK(steps[next].args...)
		}
		random, step := rand.New(rand.NewPCG(uint64(seed), 0)), steps[next]
		// The faults take turns, so that each command meets every one of them.
		chosen, n := disturbances()[seed%len(disturbances())], 1+random.Int64N(step.writes)
		r.each(fmt.Sprintf("seed %d: %s, %s write %d of %d", seed, step.name, chosen.name, n, step.writes), func(r rig) {
			r.repeat(step, func(args []string) {
				if !chosen.run(r, n, args) {
					r.T.Errorf("the command ended before write %d, so nothing disturbed it", n)
				}
			})
		})
		next = (next + 1) % stepsInCycle
	}
}

func TestAFewSeedsOfTheSoak(t *testing.T) {
	r := newRig(t)
	r.sow(r.smallStack(), 0, 1, 2)
}
