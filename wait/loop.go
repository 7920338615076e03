package wait

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/stackctl/stackctl/kube"
)

const (
	// lookCloserEvery is how often the pods behind pending gates are examined.
	lookCloserEvery = 3 * time.Second
	firstProbeDelay = 40 * time.Millisecond
	lastProbeDelay  = time.Second
	// mostListed bounds how many unready objects an error names.
	mostListed = 8
)

// Finding is a gate's status.
type Finding struct {
	Gate
	Status
}

func (f Finding) String() string { return f.Subject.String() + ": " + f.Reason }

// Observer follows a wait. Either field may be nil.
type Observer struct {
	// Waiting is told what is awaited, whenever that changes.
	Waiting func(message string)
	// Weaker is told of a gate that passed on weaker evidence.
	Weaker func(message string)
}

// Until returns once every gate has passed. A failed gate ends it at once. If the
// context times out, the error names what was unready and traces what held it back.
func Until(ctx context.Context, client *kube.Client, gates []Gate, observer Observer) error {
	view, gates := client.View(), withoutRepeats(gates)
	closer := time.NewTicker(lookCloserEvery)
	defer closer.Stop()
	if tell, told := observer.Weaker, map[string]bool{}; tell != nil {
		observer.Weaker = func(message string) {
			if !told[message] {
				told[message] = true
				tell(message)
			}
		}
	}
	var open []Finding
	said, lookCloser, delay := "", false, firstProbeDelay
	for {
		now, err := evaluate(ctx, view, gates, lookCloser, observer)
		if ctx.Err() != nil {
			return interrupted(ctx, view, open)
		}
		open = now
		if err != nil || len(open) == 0 {
			return err
		}
		if open[0].State == Failed {
			return errors.New(open[0].String() + trace(ctx, view, open[0]))
		}
		if message := summary(open); observer.Waiting != nil && message != said && (said == "" || lookCloser) {
			said = message
			observer.Waiting(message)
		}
		var probeAgain <-chan time.Time
		if slices.ContainsFunc(open, func(finding Finding) bool { return finding.unwatched }) {
			probeAgain, delay = time.After(delay), min(delay*5/4, lastProbeDelay)
		}
		// Watched gates are cheap and must hold together: an operator may start a rollout after its workload has passed.
		gates, lookCloser = slices.DeleteFunc(slices.Clone(gates), func(gate Gate) bool { return gate.probe }), false
		for _, finding := range open {
			if finding.probe {
				gates = append(gates, finding.Gate)
			}
		}
		select {
		case <-view.Changed():
		case <-probeAgain:
		case <-closer.C:
			lookCloser = true
		case <-ctx.Done():
			return interrupted(ctx, view, open)
		}
	}
}

// Check looks once and says why the gates do not pass. It returns "" if they do.
func Check(ctx context.Context, client *kube.Client, gates []Gate) (string, error) {
	view, gates := client.View(), withoutRepeats(gates)
	var probing sync.WaitGroup
	defer probing.Wait()
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	// No probe is repeated here, so all are sent at once. Their answers still count in order.
	for i, gate := range gates {
		if gate.probe {
			answer := sync.OnceValues(func() (Status, error) { return gate.check(ctx, view) })
			probing.Go(func() { _, _ = answer() })
			gates[i].check = func(context.Context, *kube.View) (Status, error) { return answer() }
		}
	}
	open, err := evaluate(ctx, view, gates, true, Observer{})
	if len(open) == 0 {
		return "", err
	}
	return summary(open), err
}

// evaluate returns the gates that have not passed, a failed one first, or else one that names a fault.
func evaluate(
	ctx context.Context, view *kube.View, gates []Gate, lookCloser bool, observer Observer,
) (open []Finding, err error) {
	for _, probes := range []bool{false, true} {
		for _, gate := range gates {
			if gate.probe != probes {
				continue
			}
			status := pending("is probed once the rest is ready")
			if !probes || len(open) == 0 {
				if status, err = judge(ctx, view, gate, lookCloser); err != nil {
					return nil, fmt.Errorf("check %s: %w", gate.Subject, err)
				}
			}
			switch finding := (Finding{gate, status}); {
			case status.State == Failed:
				return append([]Finding{finding}, open...), nil
			case status.State == Pending:
				open = append(open, finding)
			case status.Reason != "" && observer.Weaker != nil:
				observer.Weaker(finding.String())
			}
		}
	}
	if at := slices.IndexFunc(open, func(finding Finding) bool { return finding.telling }); at > 0 {
		open = slices.Concat(open[at:at+1], open[:at], open[at+1:])
	}
	return open, nil
}

func judge(ctx context.Context, view *kube.View, gate Gate, lookCloser bool) (Status, error) {
	status, err := gate.check(ctx, view)
	if kube.WebhookDown(err) {
		return unwatched("%v", err), nil
	}
	if err != nil || status.State != Pending || !lookCloser {
		return status, err
	}
	// A view of its own keeps pod events from waking the loop.
	if _, trouble := troubledPod(ctx, view.View(), gate.Subject); trouble.Reason != "" {
		status.State, status.Reason = trouble.State, status.Reason+"; "+trouble.Reason
		status.telling = status.telling || trouble.telling
	} else if gate.awaitsPods {
		if denial := podDenial(ctx, view.View(), gate.Subject); denial != nil {
			return failed("its pods are refused: %v", denial), nil
		}
		status = hindered(status, creationFailure(ctx, view.View(), gate.Subject))
	}
	return status, nil
}

func summary(open []Finding) string {
	if len(open) == 1 {
		return open[0].String()
	}
	return fmt.Sprintf("%s (and %d more)", open[0], len(open)-1)
}

func interrupted(ctx context.Context, view *kube.View, open []Finding) error {
	cause := context.Cause(ctx)
	if !errors.Is(cause, context.DeadlineExceeded) || len(open) == 0 {
		return cause
	}
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), 5*time.Second)
	defer cancel()
	open = append(open[:1], slices.DeleteFunc(open[1:], func(finding Finding) bool { return finding.probe })...)
	var text strings.Builder
	for _, finding := range open[:min(len(open), mostListed)] {
		text.WriteString("\n  " + finding.String() + trace(ctx, view, finding))
	}
	if len(open) > mostListed {
		fmt.Fprintf(&text, "\n  and %d more", len(open)-mostListed)
	}
	return fmt.Errorf("%w, waiting for:%s", cause, text.String())
}
