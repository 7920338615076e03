package node

import (
	"os"
	"strings"
	"testing"
	"time"

	"github.com/stackctl/stackctl/config"
)

// No test here runs a stage: the machines are recorded surveys.

const (
	oneNode    = "nodes: [{name: node1, address: 10.0.2.15}]\n"
	threeNodes = "nodes: [{name: node1, address: 10.0.2.15}, {name: node2, address: 10.0.2.16}, {name: node3, address: 10.0.2.17, roles: [compute]}]\n" +
		"kubernetes: {vip: 10.0.2.100}\n"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func parse(text string) *config.Stack {
	return must(config.Parse("test.yaml", []byte("apiVersion: stackctl/v1\nkind: Stack\ndomain: cloud.example.test\n"+text), nil))
}

// bareSurvey is a fresh Debian 12, with more lines for its sections.
func bareSurvey(more string) survey {
	now := time.Unix(1800000000, 0)
	return parseSurvey(string(must(os.ReadFile("testdata/debian12.txt")))+more, now, now)
}

// bareFleet has a fresh machine behind each node of the config.
func bareFleet(text, more string) *fleet {
	f := newFleet(parse(text), Options{})
	for _, m := range f.machines {
		m.survey, m.surveyed = bareSurvey(more), true
		m.hostname, m.interfaces = m.Name, map[string]string{m.Address: "eth0"}
	}
	return f
}

// afterKubeadm gives a machine the traces of an init or a join that has made or fetched the authority.
func afterKubeadm(m *machine, command, authority string, finished bool) {
	m.record, m.hashes[caFile], m.paths = m.fixedSettings(), hash([]byte(authority)), append(m.paths, caFile, stateDir)
	m.record["command"] = command
	if finished {
		m.paths = append(m.paths, joinedMarker)
	}
}

func summaries(changes []change) string {
	var lines []string
	for _, change := range changes {
		lines = append(lines, change.summary)
	}
	return strings.Join(lines, "\n")
}

func expectMentions(t *testing.T, text string, mentions ...string) {
	t.Helper()
	for _, mention := range mentions {
		if !strings.Contains(text, mention) {
			t.Errorf("no mention of %q in:\n%s", mention, text)
		}
	}
}
