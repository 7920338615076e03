package ui

import (
	"bytes"
	"encoding/json"
	"io"

	"github.com/stackctl/stackctl/stages"
)

// JSON prints one event per line.
func JSON(out io.Writer) stages.Sink {
	return func(event stages.Event) {
		line, _ := json.Marshal(event)
		// The same text to a JSON reader, but no command to GitHub's runner.
		_, _ = out.Write(append(bytes.ReplaceAll(line, []byte("##["), []byte(`##\u005b`)), '\n'))
	}
}
