package servers

import (
	"cmp"
	"encoding/json"
	"io"
	"net/http"
	"strings"
)

// token is what every login yields.
const token = "simulated"

// payload is a request's body: an object, a list of them, or data of which only the size is kept.
type payload struct {
	object item
	list   []item
	size   int64
}

func readPayload(r *http.Request) (body payload, err error) {
	body.object = item{}
	if r.ContentLength == 0 || !strings.Contains(r.Header.Get("Content-Type"), "json") {
		body.size, err = io.Copy(io.Discard, r.Body)
		return body, err
	}
	var raw json.RawMessage
	if err := json.NewDecoder(r.Body).Decode(&raw); err != nil {
		return body, err
	}
	switch raw[0] {
	case '[':
		err = json.Unmarshal(raw, &body.list)
	case '{':
		err = json.Unmarshal(raw, &body.object)
	}
	return body, err
}

// within returns the object under a path of keys, or an empty one.
func within(object item, keys ...string) item {
	for _, key := range keys {
		object, _ = object[key].(item)
	}
	if object == nil {
		return item{}
	}
	return object
}

// text returns the first of the fields that holds any.
func text(object item, keys ...string) (first string) {
	for _, key := range keys {
		value, _ := object[key].(string)
		first = cmp.Or(first, value)
	}
	return first
}
