package wait

import (
	"strings"
	"testing"
)

func TestAnErrorAboveTheLastLinesIsShown(t *testing.T) {
	const noise = "+ trap on_error ERR\n  File \"error.py\", line 3, in run\n" +
		"checked with 0 errors\nWARNING no error page\n"
	for _, cause := range []string{
		"pymysql.err.OperationalError: (1045)", "FATAL: no such role", "panic: nil map",
		"E0102 10:00:00 main.go:1] lost", "mount: permission denied", `{"level":"error","msg":"lost"}`,
	} {
		log := "starting\n" + cause + "\n" + strings.Repeat(noise+"ERROR giving up\n", 50) +
			strings.Repeat("bye\n", 10) + "end"
		shown := excerpt(log)
		if shown[0] != "| "+cause || shown[len(shown)-1] != "| end" || len(shown) > tracedLines+2*mostErrors {
			t.Errorf("for %s it shows:\n%s", cause, strings.Join(shown, "\n"))
		}
	}
}

func TestTheFirstOfManyErrorsIsKept(t *testing.T) {
	got := excerpt("ERROR a\nERROR b\nERROR c\nERROR d\nERROR e" + strings.Repeat("\n.", tracedLines))
	if text := strings.Join(got[:4], " "); text != "| ERROR a | ... | ERROR d | ERROR e" {
		t.Error(text)
	}
}
