package config

import (
	"iter"
	"maps"
	"net/netip"
	"net/url"
	"os"
	"slices"
	"strings"
)

// The checks below pass empty text; require refuses it.

func (p *problems) require(key, text string) {
	if text == "" {
		p.add(key, "is required")
	}
}

func (p *problems) between(key string, number, least, most int) {
	if number < least || number > most {
		p.add(key, "must be between %d and %d", least, most)
	}
}

func (p *problems) dnsLabel(key, text string) {
	if text != "" && !isDNSLabel(text) {
		p.add(key, "%q must be at most 63 lower-case letters, digits and inner hyphens", text)
	}
}

func (p *problems) dnsName(key, text string) {
	if text != "" && !isDNSName(text) {
		p.add(key, "%q is not a DNS name: use lower-case letters, digits, hyphens and dots", text)
	}
}

// hostOrAddress takes a DNS name or an IP address.
func (p *problems) hostOrAddress(key, text string) {
	if _, err := netip.ParseAddr(text); err != nil && text != "" && !isDNSName(strings.ToLower(text)) {
		p.add(key, "%q is neither a DNS name nor an IP address", text)
	}
}

// plainName takes only what needs no quoting in a URL, an INI file, SQL or a shell script.
func (p *problems) plainName(key, text string) {
	if !onlyOf(strings.ToLower(text), "._-") {
		p.add(key, "%q may hold only letters, digits, dots, hyphens and underscores", text)
	}
}

func (p *problems) ipAddress(key, text string) {
	if address, err := netip.ParseAddr(text); text != "" && (err != nil || address.Zone() != "") {
		p.add(key, "%q is not an IP address", text)
	}
}

func (p *problems) cidr(key, text string) {
	if _, err := netip.ParsePrefix(text); text != "" && err != nil {
		p.add(key, "%q is not an address with a prefix length, such as 192.0.2.0/24", text)
	}
}

// webURL does not quote the URL, which may hold a password.
func (p *problems) webURL(key, text string) {
	parsed, err := url.Parse(text)
	if text != "" && (err != nil || parsed.Host == "" || parsed.Scheme != "https" && parsed.Scheme != "http") {
		p.add(key, "must be an https:// or http:// URL")
	}
}

func (p *problems) exists(key, path string) {
	if _, err := os.Stat(path); path != "" && err != nil {
		p.add(key, "%v", err)
	}
}

func isDNSLabel(text string) bool {
	return text != "" && len(text) <= 63 && onlyOf(text, "-") && strings.Trim(text, "-") == text
}

func isDNSName(text string) bool {
	badLabel := func(label string) bool { return !isDNSLabel(label) }
	return len(text) <= 253 && !slices.ContainsFunc(strings.Split(text, "."), badLabel)
}

// onlyOf says whether text holds nothing but lower-case letters, digits and extra.
func onlyOf(text, extra string) bool {
	return strings.Trim(text, "abcdefghijklmnopqrstuvwxyz0123456789"+extra) == ""
}

// sorted keeps the order of errors the same on every run.
func sorted[V any](m map[string]V) iter.Seq2[string, V] {
	return func(yield func(string, V) bool) {
		for _, key := range slices.Sorted(maps.Keys(m)) {
			if !yield(key, m[key]) {
				return
			}
		}
	}
}
