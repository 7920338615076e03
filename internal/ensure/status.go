package ensure

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"regexp"
	"strings"
)

const maxExplanation = 400

// StatusError is an HTTP reply that is not a success.
type StatusError struct {
	Method, Path string
	Code         int
	Body         string
}

// Error gives the server's own explanation, without the JSON or HTML around it.
func (e *StatusError) Error() string {
	text := regexp.MustCompile(`<[^>]*>`).ReplaceAllString(e.Body, " ")
	messageField := regexp.MustCompile(`"(?:message|errorMessage|error_description)":\s*("(?:[^"\\]|\\.)*")`)
	quoted := messageField.FindStringSubmatch(e.Body)
	if quoted != nil && json.Unmarshal([]byte(quoted[1]), &text) != nil {
		text = quoted[1]
	}
	text = fmt.Sprintf("%s %s: %d %s: %.*s", e.Method, e.Path, e.Code, http.StatusText(e.Code),
		maxExplanation, strings.Join(strings.Fields(text), " "))
	return strings.TrimSuffix(text, ": ")
}

// Status returns the code of the reply that err reports, or zero.
func Status(err error) int {
	if status, ok := errors.AsType[*StatusError](err); ok {
		return status.Code
	}
	return 0
}

// Send makes a request and returns the body of a successful reply, or a StatusError.
func Send(client *http.Client, request *http.Request) ([]byte, error) {
	reply, err := client.Do(request)
	if err != nil {
		return nil, err
	}
	body, err := io.ReadAll(reply.Body)
	if err := errors.Join(err, reply.Body.Close()); err != nil {
		return nil, Transient(err)
	}
	if reply.StatusCode >= http.StatusMultipleChoices {
		return nil, &StatusError{Method: request.Method, Path: request.URL.Path, Code: reply.StatusCode, Body: string(body)}
	}
	return body, nil
}

// Single turns the result of reading one thing into that of a Find.
func Single[T any](item T, err error) ([]T, error) {
	if Status(err) == http.StatusNotFound {
		return nil, nil
	}
	if err != nil {
		return nil, err
	}
	return []T{item}, nil
}
