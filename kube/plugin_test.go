package kube

import (
	"errors"
	"net/http"
	"strings"
	"sync"
	"sync/atomic"
	"syscall"
	"testing"
	"testing/synctest"
)

// launching stands for client-go's wrapper, with a plugin whose credentials expire at once.
func launching(server wire, fails func(launch int32) bool) (*transport, *atomic.Int32) {
	launches := new(atomic.Int32)
	return newPluginTransport(wire(func(request *http.Request) (*http.Response, error) {
		if fails(launches.Add(1)) {
			return nil, errors.New("getting credentials: exec: executable login failed with exit code 1")
		}
		return belowPlugin(server).RoundTrip(request)
	})), launches
}

func TestAFailingPluginIsLaunchedAFewTimesForAllRequests(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		through, launches := launching(replying(201, ""), func(int32) bool { return true })
		var requests sync.WaitGroup
		for range 40 {
			requests.Go(func() {
				_, err := send(t.Context(), through)
				if !errors.Is(err, errPluginGaveUp) || !strings.Contains(err.Error(), "login failed with exit code 1") {
					t.Errorf("got %v", err)
				}
			})
		}
		requests.Wait()
		if got := launches.Load(); got != pluginTries {
			t.Errorf("it was launched %d times", got)
		}
	})
}

func TestAPluginThatRecoversEndsNothing(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		through, _ := launching(replying(201, ""), func(launch int32) bool { return launch%pluginTries != 0 })
		for range 3 {
			if _, err := send(t.Context(), through); err != nil {
				t.Error(err)
			}
		}
	})
}

func TestRefusedCredentialsCountButAnOutageDoesNot(t *testing.T) {
	for ends, server := range map[bool]wire{true: replying(401, ""), false: failing(syscall.ECONNREFUSED)} {
		synctest.Test(t, func(t *testing.T) {
			through, _ := launching(server, func(int32) bool { return false })
			if _, err := send(t.Context(), through); errors.Is(err, errPluginGaveUp) != ends {
				t.Errorf("got %v", err)
			}
		})
	}
}
