package model

import (
	"fmt"
	"maps"
	"math/rand/v2"
	"strings"
	"testing"

	"k8s.io/apimachinery/pkg/types"

	"github.com/stackctl/stackctl/test/harness"
)

// rounds is how often a sequence edits and then runs a command, after its first up.
const rounds = 4

// sequence is a user with two configs, and what that user may expect of the cluster.
type sequence struct {
	*harness.Site
	cluster *cluster
	seed    uint64
	dice    *rand.Rand
	// serial makes names and values unique.
	serial int

	// config is the one in use.
	config, other *config
	// installed holds, by stage, what commands have put in the cluster.
	installed map[string]*installed
	// owners lists, for each live object, the stages that have ever applied it.
	owners  map[ref][]string
	foreign map[types.UID]bool
	live    snapshot

	steps  []string
	output string
}

func newSequence(t *testing.T, c *cluster, seed uint64) *sequence {
	s := &sequence{
		Site: c.site.In(t), cluster: c, seed: seed, dice: rand.New(rand.NewPCG(seed, 0)),
		config: &config{file: "first.yaml"}, other: &config{file: "second.yaml"},
		installed: map[string]*installed{}, owners: map[ref][]string{}, foreign: map[types.UID]bool{},
	}
	s.Dir = t.TempDir()
	return s
}

func (s *sequence) play() {
	defer func() {
		if s.T.Failed() {
			s.T.Logf("-seeds %d:\n%s\n\nThe last command said:\n%s", s.seed, strings.Join(s.steps, "\n"), s.output)
		}
	}()
	s.reset()
	s.plant(ref{kind: namespace, name: foundNamespace}, "")
	if s.chance(10) {
		s.plant(widgets, "")
	}
	s.addStage()
	s.addStage()
	s.perform(command{verb: "up", yes: true})
	for range rounds {
		if s.chance(10) && s.abandonChange() {
			continue
		}
		for range 1 + s.dice.IntN(2) {
			s.edit()
		}
		s.perform(s.pickCommand())
	}
}

// perform runs a command to its end, which may take a second try, and judges each try.
func (s *sequence) perform(c command) {
	s.writeConfig()
	var at stop
	if !c.reads() && s.chance(35) {
		at = stop{signal: pick(s, signals), write: 1 + s.dice.IntN(1+s.dice.IntN(16)), lands: s.chance(50)}
	}
	e := s.expect(c)
	result, stopped := s.execute(c, at)
	e.checkHarm()
	if stopped {
		result, _ = s.execute(c, stop{})
		e.checkHarm()
	}
	switch {
	case c.reads():
		e.checkReport(result)
	case result.Code == 0, stopped && e.leavesNoName(result):
		e.checkSuccess()
	case stopped && !e.mayRefuse():
		s.broke(6, "the command was under way, but fails when it is run again")
	default:
		done, refused := e.split(result)
		refused.checkRefusal(done)
		done.checkSuccess()
	}
}

// abandonChange stops an up before its stage is ready, and rolls back in place of running it again.
func (s *sequence) abandonChange() bool {
	stage := pick(s, s.config.stages)
	wanted, was := stage.wants(), s.installed[stage.name]
	if was == nil || !maps.Equal(was.holds, wanted) || !maps.Equal(was.ready, wanted) {
		return false
	}
	up := command{verb: "up", stages: []string{stage.name}, yes: true}
	if !s.changeValue(stage) {
		return false
	}
	e := s.expect(up)
	if e.mayRefuse() {
		return false
	}
	s.writeConfig()
	_, stopped := s.execute(up, stop{signal: pick(s, signals), write: 1, ofObject: true, lands: true})
	e.checkHarm()
	if !stopped {
		e.checkSuccess()
		return true
	}
	was.before = was.ready
	s.perform(command{verb: "rollback", stages: up.stages, yes: true})
	return true
}

func (s *sequence) note(format string, args ...any) {
	s.steps = append(s.steps, fmt.Sprintf(format, args...))
}

func (s *sequence) broke(rule int, format string, args ...any) {
	s.T.Helper()
	s.T.Fatalf("rule %d: %s", rule, fmt.Sprintf(format, args...))
}

func (s *sequence) chance(percent int) bool { return s.dice.IntN(100) < percent }

func (s *sequence) fresh(prefix string) string {
	s.serial++
	return fmt.Sprint(prefix, s.serial)
}

func pick[T any](s *sequence, from []T) T { return from[s.dice.IntN(len(from))] }
