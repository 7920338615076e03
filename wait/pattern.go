package wait

import (
	"regexp"
	"regexp/syntax"
	"strings"
)

// matching returns text if the pattern allows it, else a short text that it does allow.
func matching(pattern, text string) string {
	if matches, err := regexp.MatchString(pattern, text); matches || err != nil {
		return text
	}
	parsed, err := syntax.Parse(pattern, syntax.Perl)
	if err != nil {
		return text
	}
	return shortest(parsed.Simplify())
}

func shortest(expression *syntax.Regexp) string {
	switch expression.Op {
	case syntax.OpLiteral:
		return string(expression.Rune)
	case syntax.OpAnyChar, syntax.OpAnyCharNotNL:
		return "a"
	case syntax.OpCharClass:
		// The runes are the bounds of its ranges, and the first may be a control character.
		for i := 0; i < len(expression.Rune); i += 2 {
			if expression.Rune[i+1] >= '0' {
				return string(max(expression.Rune[i], '0'))
			}
		}
		return string(expression.Rune[:min(len(expression.Rune), 1)])
	case syntax.OpCapture, syntax.OpPlus, syntax.OpAlternate:
		return shortest(expression.Sub[0])
	case syntax.OpConcat:
		var text strings.Builder
		for _, part := range expression.Sub {
			text.WriteString(shortest(part))
		}
		return text.String()
	}
	return ""
}
