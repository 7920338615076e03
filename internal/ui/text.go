package ui

import (
	"fmt"
	"strings"
	"time"
	"unicode"

	"github.com/charmbracelet/x/ansi"
)

// Printable drops escape sequences and control characters, which a pod's log may hold.
func Printable(text string) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsControl(r) && r != '\n' && r != '\t' {
			return -1
		}
		return r
	}, ansi.Strip(strings.ToValidUTF8(text, "?")))
}

func oneLine(text string) string { return strings.Join(strings.Fields(Printable(text)), " ") }

// headline is the start of an error: its first line, and the next if the first only introduces it.
func headline(text string) string {
	first, rest, _ := strings.Cut(text, "\n")
	if strings.HasSuffix(first, ":") {
		second, _, _ := strings.Cut(rest, "\n")
		first += " " + second
	}
	return oneLine(first)
}

// about puts a stage's name, if there is one, in front of a message.
func about(stage, message string) string { return strings.TrimPrefix(stage+": ", ": ") + message }

func duration(d time.Duration) string {
	if d < time.Minute-50*time.Millisecond {
		return fmt.Sprintf("%.1fs", d.Seconds())
	}
	seconds := int(d.Round(time.Second).Seconds())
	return fmt.Sprintf("%dm%02ds", seconds/60, seconds%60)
}
