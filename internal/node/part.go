package node

import (
	"cmp"
	"context"
	"crypto/sha256"
	"fmt"
	"io/fs"
	"slices"
	"strings"

	"github.com/stackctl/stackctl/internal/node/shell"
	"github.com/stackctl/stackctl/stack/spec"
)

// part is one piece of a host's set-up: some files under /etc, and the script that makes them take effect.
type part struct {
	name string
	// unwanted parts are not set up, but still undone.
	unwanted bool
	// problem says why the files cannot be made.
	problem error
	files   []file

	// summary describes install and activate.
	// They run when a file changed, when the stamp is not version, or when broken is set.
	summary string
	version string
	broken  bool
	// install writes files that are too large or too slow to compare.
	install  func(ctx context.Context, env *spec.Env, sh shell.Shell) error
	activate string
	// input is activate's stdin: the place for secrets.
	input string
	// deactivate runs before the files are put back, and may call wipe.
	deactivate string
}

type file struct {
	path, content string
	secret        bool
}

func (f file) write(ctx context.Context, sh shell.Shell, part string) error {
	mode := fs.FileMode(0o644)
	if f.secret {
		mode = 0o600
	}
	return journalOf(part).write(ctx, sh, f.path, mode, int64(len(f.content)), strings.NewReader(f.content))
}

func hash(content []byte) string { return fmt.Sprintf("%x", sha256.Sum256(content)) }

// changes lists what the machine lacks of the part.
func (p part) changes(s *survey) []change {
	if p.unwanted {
		return nil
	}
	if p.problem != nil {
		return []change{{p.summary, func(context.Context, *spec.Env, shell.Shell) error { return p.problem }}}
	}
	var changes []change
	for _, f := range p.files {
		if s.hashes[f.path] != hash([]byte(f.content)) || !slices.Contains(s.journal[p.name], f.path) {
			changes = append(changes, change{"write " + f.path, func(ctx context.Context, _ *spec.Env, sh shell.Shell) error {
				return f.write(ctx, sh, p.name)
			}})
		}
	}
	for _, path := range s.journal[p.name] {
		if p.install == nil && !slices.ContainsFunc(p.files, func(f file) bool { return f.path == path }) {
			changes = append(changes, scripted("remove "+path, journalOf(p.name).drop(path)))
		}
	}
	stamp := cmp.Or(p.version, "done")
	if len(changes) == 0 && s.stamps[p.name] == stamp && !p.broken {
		return nil
	}
	return append(changes, change{p.summary, func(ctx context.Context, env *spec.Env, sh shell.Shell) error {
		if p.install != nil {
			if err := p.install(ctx, env, sh); err != nil {
				return err
			}
		}
		_, err := sh.Run(ctx, journalOf(p.name).stamp(p.activate, stamp), strings.NewReader(p.input))
		return err
	}})
}

// partsStep sets up each machine's parts in order, and undoes them in reverse.
func (f *fleet) partsStep(name, summary string, parts func(*machine) []part) spec.Step {
	return f.step(name, summary, func(m *machine) (changes []change) {
		for _, p := range parts(m) {
			changes = append(changes, p.changes(&m.survey)...)
		}
		return changes
	}, func(m *machine) (changes []change) {
		for _, p := range slices.Backward(parts(m)) {
			if m.stamps[p.name] != "" || len(m.journal[p.name]) > 0 {
				changes = append(changes, scripted("undo "+p.name, journalOf(p.name).undo(p.deactivate)))
			}
		}
		return changes
	})
}

// forget is the last of the undoing.
func (f *fleet) forget(ctx context.Context, env *spec.Env) error {
	return f.applier(func(m *machine) []change {
		if !m.has(stateDir) {
			return nil
		}
		return []change{scripted("remove "+stateDir, "systemctl daemon-reload\nrm -rf "+stateDir)}
	})(ctx, env)
}

func unitFile(name, content string) file {
	return file{path: "/etc/systemd/system/" + name + ".service", content: header + content}
}

// header starts each file whose format has comments.
const header = "# Written by stackctl, which replaces changes made here.\n"

// stopUnit is a script that succeeds also where the unit was never loaded.
func stopUnit(name string) string {
	return fmt.Sprintf("if systemctl cat %s >/dev/null 2>&1; then systemctl disable --quiet --now %[1]s; fi\n"+
		"systemctl reset-failed %[1]s 2>/dev/null || true", name)
}
