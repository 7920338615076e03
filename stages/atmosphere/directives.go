package atmosphere

import (
	"fmt"
	"strings"
)

// directive is one line of an Apache or keepalived configuration: a name and its arguments.
type directive []any

// lines writes directives one to a line.
func lines(indent string, directives ...directive) string {
	var text strings.Builder
	for _, words := range directives {
		text.WriteString(indent + fmt.Sprintln(words...))
	}
	return text.String()
}
