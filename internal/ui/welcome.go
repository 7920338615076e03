package ui

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"
	"sync"
)

// Welcome is how to reach a cloud that has come up.
type Welcome struct {
	// Hosts are the public names that are served, by their keys in the config's hostnames.
	Hosts map[string]string
	// User is the administrator's name.
	User string
	// Unresolved are the names that need a DNS record for Address. Those directly under Domain can share one.
	Unresolved      []string
	Domain, Address string
	// Credentials is the command that shows the user's password.
	Credentials string
}

// Resolve notes the names that lookup does not find.
func (w *Welcome) Resolve(ctx context.Context, lookup func(context.Context, string) ([]string, error)) {
	names := slices.Sorted(maps.Values(w.Hosts))
	var looking sync.WaitGroup
	for i, name := range names {
		looking.Go(func() {
			if _, err := lookup(ctx, name); err == nil {
				names[i] = ""
			}
		})
	}
	looking.Wait()
	w.Unresolved = slices.DeleteFunc(names, func(name string) bool { return name == "" })
}

func (w Welcome) String() string {
	var text strings.Builder
	line := func(label, value string) { fmt.Fprintf(&text, "  %-10s %s\n", label, value) }
	for _, site := range [][2]string{{"dashboard", "Dashboard"}, {"identity", "Identity"}, {"grafana", "Grafana"}} {
		if host := w.Hosts[site[0]]; host != "" {
			line(site[1], "https://"+host)
		}
	}
	if w.Hosts["identity"] != "" {
		line("Log in", "with Keystone Credentials: user "+w.User+", domain Default")
		line("Password", w.Credentials)
	}
	var records []string
	for _, name := range w.Unresolved {
		if _, parent, _ := strings.Cut(name, "."); parent == w.Domain && len(w.Unresolved) > 1 {
			name = "*." + parent
		}
		records = append(records, name+".  A  "+w.Address)
	}
	slices.Sort(records)
	label := "Add to DNS"
	for _, record := range slices.Compact(records) {
		line(label, record)
		label = ""
	}
	return text.String()
}
