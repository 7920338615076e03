package model

import (
	"maps"
	"slices"
	"strings"
)

type command struct {
	verb                                string
	stages                              []string
	yes, adopt, reconfigure, deleteData bool
}

func (c command) reads() bool { return c.verb == "status" || c.verb == "plan" }

func (c command) args() []string {
	args := append([]string{c.verb}, c.stages...)
	flags := map[string]bool{
		"--yes": c.yes, "--adopt": c.adopt, "--reconfigure": c.reconfigure, "--delete-data": c.deleteData,
		"--exit-code": c.verb == "plan",
	}
	for _, flag := range slices.Sorted(maps.Keys(flags)) {
		if flags[flag] {
			args = append(args, flag)
		}
	}
	return args
}

func (c command) String() string { return strings.Join(c.args(), " ") }

func (s *sequence) pickCommand() command {
	c := command{yes: true, verb: pick(s, []string{
		"up", "up", "up", "up", "up", "up", "up", "up", "down", "down", "down", "down",
		"rollback", "rollback", "reinstall", "status", "plan",
	})}
	names := s.config.names()
	changed := slices.DeleteFunc(s.config.names(), func(name string) bool {
		return s.installed[name] == nil || s.installed[name].before == nil
	})
	if c.verb == "rollback" && len(changed) > 0 {
		names = changed
	} else if c.verb == "rollback" && s.chance(80) {
		c.verb = "up"
	}
	switch c.verb {
	case "up":
		c.yes, c.adopt, c.reconfigure = s.chance(80), s.chance(15), s.chance(25)
	case "down":
		// A stage can be named whether or not the config has it.
		names = append(names, slices.Sorted(maps.Keys(s.installed))...)
		c.deleteData = s.chance(50)
	}
	if c.verb == "rollback" || c.verb == "reinstall" || s.chance(25) || c.verb == "down" && s.chance(50) {
		c.stages = []string{pick(s, names)}
	}
	return c
}
