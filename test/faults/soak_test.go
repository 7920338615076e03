//go:build soak

package faults

import (
	"flag"
	"fmt"
	"net/http"
	"net/url"
	"strconv"
	"strings"
	"testing"
	"time"
)

// A sandbox takes whole cycles, so that no command is run only to prepare the next.
const (
	smallSeeds, realSeeds = 15 * stepsInCycle, 2 * stepsInCycle
	smallSandboxes        = 5
)

var onlySeeds = flag.String("seeds", "", "run only these comma-separated seeds")

// realStack is Keystone and ORC from the pinned sources, with as little as they need.
func realStack() stack {
	at := func(orc string, expiration int) string {
		return smallCloud + existingServers(awkward, awkward) + only("keystone", "memcached", "orc") +
			fmt.Sprintf("  orc: {version: %s}\n  keystone: {values: {conf: {keystone: {token: {expiration: %d}}}}}\n", orc, expiration)
	}
	return stack{old: at("v2.2.0", 3600), new: at("v2.6.0", 7200), changed: []string{"keystone", "orc"}}
}

func TestSoak(t *testing.T) {
	t.Parallel()
	shares := make([][]int, smallSandboxes+1)
	for seed := range smallSeeds + realSeeds {
		share := seed / stepsInCycle % smallSandboxes
		if seed >= smallSeeds {
			share = smallSandboxes
		}
		if *onlySeeds == "" || strings.Contains(","+*onlySeeds+",", ","+strconv.Itoa(seed)+",") {
			shares[share] = append(shares[share], seed)
		}
	}
	for share, seeds := range shares {
		switch {
		case len(seeds) == 0:
		case share == smallSandboxes:
			t.Run("real charts", func(t *testing.T) { newRig(t).soak(realStack(), seeds) })
		default:
			t.Run("small stack", func(t *testing.T) { r := newRig(t); r.soak(r.smallStack(), seeds) })
		}
	}
}

// soak first gives the cluster what outlives a cycle, such as namespaces, so that all cycles make the same writes.
func (r rig) soak(s stack, seeds []int) {
	r.Config(s.old)
	r.OK("up")
	r.OK("down", "--delete-data")
	r.sow(s, seeds...)
}

func TestSoakATwoMinuteOutage(t *testing.T) {
	r := newRig(t)
	outlast(r, "long", func() { r.Refuse(2 * time.Minute) }, "connection refused")
}

func TestSoakRealChartsURLsGiveAnAwkwardPasswordBack(t *testing.T) {
	r := newRig(t)
	r.Config(realStack().old)
	r.OK("up", "keystone")
	for secret, key := range map[string]string{"keystone-db-admin": "DB_CONNECTION", "keystone-rabbitmq-admin": "RABBITMQ_CONNECTION"} {
		data, err := r.Client.SecretData(t.Context(), "openstack", secret)
		r.Check(err)
		parsed, err := url.Parse(strings.TrimSpace(string(data[key])))
		r.Check(err)
		if password, _ := parsed.User.Password(); password != awkward {
			t.Errorf("%s holds the password %q, want %q", secret, password, awkward)
		}
	}
}

func TestSoakAJobThatVanishesUnseenIsNoSuccess(t *testing.T) {
	r := newRig(t)
	r.chart("unseen", strings.Replace(job("sync", postHook, ""), "backoffLimit: 0", "ttlSecondsAfterFinished: 0", 1))
	r.stages("", "unseen")
	r.Inject(when(func(request *http.Request) bool { return isWatch(request) && pathHas("/jobs")(request) }, hang))
	r.failsEarly([]string{"up"}, "Job unseen/sync: is gone, and how it ended was not seen")
	r.Inject(pass)
	r.OK("up")
}
