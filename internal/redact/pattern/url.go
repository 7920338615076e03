package pattern

import "strings"

var (
	// nextServer ends one server in oslo.messaging's user:password@host,user:password@host.
	nextServer = lazy(`@[\w.:\[\]-]+,`)
	// hostAndPath has its @ in the path, and so no credentials.
	hostAndPath = lazy(`^([^:/]*|(localhost|\[.*\]|[\w-]+(\.[\w-]+)+):\d+|\[.*\])[/?]`)
	parameter   = lazy(`[?&;]([\w.-]+)=([^&;#'<>)\\]+)`)
)

// inURLs finds credentials without net/url, which refuses a password with a slash in it.
func inURLs(text string) (spans []Span) {
	for start := 0; ; {
		_, rest, found := strings.Cut(text[start:], "://")
		if !found {
			return spans
		}
		start = len(text) - len(rest)
		rest, _, _ = strings.Cut(rest, "://")
		end := strings.IndexAny(rest, " \t\r\n\"")
		if end >= 0 {
			rest = rest[:end]
		}
		for _, span := range append(inServers(rest), inQuery(rest)...) {
			spans = append(spans, Span{start + span.Start, start + span.End})
		}
	}
}

func inServers(address string) (spans []Span) {
	if !strings.Contains(address, "@") {
		return nil
	}
	start := 0
	for _, match := range append(nextServer().FindAllStringIndex(address, -1), []int{0, len(address)}) {
		for _, span := range inUser(address[start:match[1]]) {
			spans = append(spans, Span{start + span.Start, start + span.End})
		}
		start = match[1]
	}
	return spans
}

func inUser(server string) (spans []Span) {
	server, _, _ = strings.Cut(server, "@sha256:")
	end := strings.LastIndex(server, "@")
	if end < 0 || hostAndPath().MatchString(server[:end]) && !strings.Contains(beforePath(server), "@") {
		return nil
	}
	user, password, _ := strings.Cut(server[:end], ":")
	userIsToken := password == "" || password == "x-oauth-basic" || len(user) >= 20 && Opaque(user)
	if userIsToken && user != "git" && !Placeholder(user) {
		spans = append(spans, Span{0, len(user)})
	}
	if password != "" && !variable().MatchString(password) {
		spans = append(spans, Span{len(user) + 1, end})
	}
	return spans
}

func beforePath(address string) string {
	end := strings.IndexAny(address, "/?")
	if end < 0 {
		return address
	}
	return address[:end]
}

func inQuery(address string) (spans []Span) {
	if !strings.Contains(address, "=") {
		return nil
	}
	for _, match := range parameter().FindAllStringSubmatchIndex(address, -1) {
		name := address[match[2]:match[3]]
		// A sentence may go on after the URL.
		value := strings.TrimRight(address[match[4]:match[5]], ":,.")
		random := len(value) >= 16 && Opaque(value) && !strings.Contains(name, "Selector")
		if random || SuspectName(name) && !Placeholder(value) {
			spans = append(spans, Span{match[4], match[4] + len(value)})
		}
	}
	return spans
}

// BareURL returns a URL without the parts that may hold credentials. A path is left as it is.
func BareURL(address string) string {
	scheme, rest, isURL := strings.Cut(address, "://")
	if !isURL {
		return address
	}
	rest, digest, pinned := strings.Cut(rest, "@sha256:")
	before, query, _ := strings.Cut(rest, "?")
	if strings.Contains(query, "=") && hostAndPath().MatchString(before[strings.LastIndex(before, "@")+1:]+"?") {
		// An @ in the query does not end a password.
		rest = before
	}
	rest, _, _ = strings.Cut(rest[strings.LastIndex(rest, "@")+1:], "?")
	if pinned {
		digest, _, _ = strings.Cut(digest, "?")
		rest += "@sha256:" + digest
	}
	return scheme + "://" + rest
}
