package ui

import (
	"encoding/xml"
	"fmt"
	"strings"
	"time"

	"github.com/stackctl/stackctl/stages"
)

type junitSuite struct {
	Name      string      `xml:"name,attr"`
	Tests     int         `xml:"tests,attr"`
	Failures  int         `xml:"failures,attr"`
	Errors    int         `xml:"errors,attr"`
	Skipped   int         `xml:"skipped,attr"`
	Time      string      `xml:"time,attr"`
	Timestamp string      `xml:"timestamp,attr"`
	Cases     []junitCase `xml:"testcase"`
}

type junitCase struct {
	Name    string       `xml:"name,attr"`
	Class   string       `xml:"classname,attr"`
	Time    string       `xml:"time,attr"`
	Failure *junitReason `xml:"failure"`
	Error   *junitReason `xml:"error"`
	Skipped *junitReason `xml:"skipped"`
	Output  string       `xml:"system-out,omitempty"`
}

type junitReason struct {
	Message string `xml:"message,attr"`
	Text    string `xml:",chardata"`
}

func reasonOf(text string) *junitReason { return &junitReason{headline(text), Printable(text)} }

func seconds(d time.Duration) string { return fmt.Sprintf("%.3f", d.Seconds()) }

// JUnit is the run with a test case for each stage. A failure outside any stage, or an interrupt,
// adds a case in error, so that a run that did not finish never reads as green.
func JUnit(t Timeline) ([]byte, error) {
	suite := junitSuite{
		Name: t.Command, Time: seconds(t.End.Sub(t.Start)), Timestamp: t.Start.UTC().Format("2006-01-02T15:04:05"),
	}
	for _, stage := range t.Stages {
		test := junitCase{Name: stage.Name, Class: "stackctl", Time: seconds(stage.Own())}
		for _, event := range stage.Events {
			if event.Message != "" && event.Type != stages.Failed {
				test.Output += row(event.Time, event.Stage, t.word(event.Type), oneLine(event.Message)) + "\n"
			}
		}
		if stage.State == stages.Failed {
			test.Failure = reasonOf(stage.Detail)
			suite.Failures++
		} else if stage.State != stages.Ready {
			test.Skipped = &junitReason{Message: stage.Detail}
			if stage.Detail == "" {
				test.Skipped.Message = string(stage.State)
			}
			suite.Skipped++
		}
		suite.Cases = append(suite.Cases, test)
	}
	outside := strings.Join(t.Failures, "\n")
	if t.Interrupted {
		outside = strings.TrimSpace("interrupted\n" + outside)
	}
	if outside != "" {
		suite.Cases = append(suite.Cases, junitCase{
			Name: t.Command, Class: "stackctl", Time: seconds(0), Error: reasonOf(outside),
		})
		suite.Errors++
	}
	suite.Tests = len(suite.Cases)
	document, err := xml.MarshalIndent(struct {
		XMLName xml.Name   `xml:"testsuites"`
		Suite   junitSuite `xml:"testsuite"`
	}{Suite: suite}, "", "  ")
	return fmt.Appendf(nil, "%s%s\n", xml.Header, document), err
}
