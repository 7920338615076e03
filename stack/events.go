package stack

import (
	"cmp"
	"context"
	"strings"
	"time"

	"github.com/stackctl/stackctl/kube"
	"github.com/stackctl/stackctl/manifests"
	"github.com/stackctl/stackctl/stages"
	"github.com/stackctl/stackctl/wait"
)

// reporter receives a stage's events.
type reporter func(stages.EventType, string)

func silent(stages.EventType, string) {}

func (s *Stack) schedulerOptions() stages.Options {
	return stages.Options{Parallel: cmp.Or(s.options.Parallel, DefaultParallel), Events: s.emit}
}

// emit masks secrets at the one place that every event passes.
func (s *Stack) emit(event stages.Event) {
	if s.options.Events == nil {
		return
	}
	s.emitting.Lock()
	defer s.emitting.Unlock()
	event.Message = s.Redactor.Redact(event.Message)
	s.options.Events(event)
}

func (s *Stack) notice(stage, message string) {
	s.emit(stages.Event{Time: time.Now(), Stage: stage, Type: stages.Notice, Message: message})
}

// noticesOf passes on only notices, each once: a step may be built several times.
func (s *Stack) noticesOf(stage string) reporter {
	return func(what stages.EventType, message string) {
		if what != stages.Notice {
			return
		}
		if _, said := s.noticed.LoadOrStore(stage+" "+message, true); !said {
			s.notice(stage, message)
		}
	}
}

// writerFor reports writes and waits as events. Weaker evidence is worth a notice only when the stage has changed.
func (s *Session) writerFor(report reporter, noteWeaker bool) manifests.Writer {
	notice := func(message string) { report(stages.Notice, message) }
	observer := wait.Observer{Waiting: func(message string) { report(stages.Waiting, message) }}
	if noteWeaker {
		observer.Weaker = notice
	}
	return manifests.Writer{
		Cluster: s.client, Notice: notice,
		Wrote: func(verb manifests.Verb, ref kube.Ref) { report(stages.Changed, string(verb)+" "+ref.String()) },
		Await: func(ctx context.Context, gates []wait.Gate) error {
			if len(gates) == 0 {
				return nil
			}
			return wait.Until(ctx, s.client, gates, observer)
		},
	}
}

func listOf(names []string) string { return strings.Join(names, ", ") }
