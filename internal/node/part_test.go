package node

import (
	"cmp"
	"context"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/stackctl/stackctl/internal/node/shell"
)

// asIfApplied makes a survey show a part as it is after its changes.
func asIfApplied(s *survey, p part) {
	s.stamps[p.name], s.journal[p.name] = cmp.Or(p.version, "done"), nil
	for _, f := range p.files {
		s.hashes[f.path], s.journal[p.name] = hash([]byte(f.content)), append(s.journal[p.name], f.path)
	}
}

func TestAPartChangesOnlyWhatDiffers(t *testing.T) {
	p := part{name: "p", summary: "restart", version: "2", files: []file{{path: "/etc/a", content: "a"}, {path: "/etc/b", content: "b"}}}
	for name, c := range map[string]struct {
		drift func(*survey)
		want  string
	}{
		"nothing":            {func(*survey) {}, ""},
		"an edited file":     {func(s *survey) { s.hashes["/etc/b"] = "other" }, "write /etc/b\nrestart"},
		"a killed run":       {func(s *survey) { delete(s.stamps, "p") }, "restart"},
		"an older version":   {func(s *survey) { s.stamps["p"] = "1" }, "restart"},
		"a file that is out": {func(s *survey) { s.journal["p"] = append(s.journal["p"], "/etc/c") }, "remove /etc/c\nrestart"},
	} {
		s := bareSurvey("")
		asIfApplied(&s, p)
		c.drift(&s)
		if got := summaries(p.changes(&s)); got != c.want {
			t.Errorf("%s: got %q, want %q", name, got, c.want)
		}
	}
}

func TestOnlyMissingPackagesAreInstalledWithTheDistributionsTool(t *testing.T) {
	for more, want := range map[string]string{
		"":                     "install -y --no-install-recommends conntrack ethtool iptables socat lvm2",
		"== release\nID=rocky": "dnf -q -y install conntrack-tools ethtool iproute-tc iptables-nft socat lvm2",
	} {
		expectMentions(t, packageParts(bareFleet(oneNode, more).machines[0])[0].activate, want)
	}
}

func TestPasswordsReachContainerdOnlyInPrivateFiles(t *testing.T) {
	f := bareFleet(oneNode+`host:
  proxy: {https: "http://me:hunter$2@proxy.test:3128"}
  registries:
    docker.io: {username: me, password: "hunter\"2\n[x]", mirrors: ["https://cache.test/v2/hub"]}
`, "")
	m, all := f.machines[0], ""
	for _, p := range slices.Concat(packageParts(m), containerdParts(m)) {
		if strings.Contains(p.summary+p.activate+p.deactivate, "hunter") {
			t.Errorf("%s has a password in a command", p.name)
		}
		for _, f := range p.files {
			if all += f.content; strings.Contains(f.content, "hunter") && !f.secret {
				t.Errorf("%s is readable by all", f.path)
			}
		}
	}
	expectMentions(t, all, `configs."registry-1.docker.io".auth]`, `password = "hunter\"2\n[x]"`, "override_path = true",
		`https_proxy="http://me:hunter\$2@proxy.test:3128"`, "10.244.0.0/16,10.96.0.0/12,10.0.2.15")
}

// plainShell runs a journal's scripts as the test's own user, on files in a temporary folder.
type plainShell struct{ shell.Local }

func (plainShell) Run(ctx context.Context, script string, stdin io.Reader) (string, error) {
	command := exec.CommandContext(ctx, "sh", "-euc", script)
	command.Stdin = stdin
	output, err := command.Output()
	return string(output), err
}

func TestUndoPutsBackWhatWasThereBeforeTheFirstWrite(t *testing.T) {
	dir := t.TempDir()
	j, replaced, added := journal(filepath.Join(dir, "journal")), filepath.Join(dir, "it's $here"), filepath.Join(dir, "sub", "new")
	must(0, os.WriteFile(replaced, []byte("theirs"), 0o644))
	for _, content := range []string{"first", "second"} {
		for _, path := range []string{replaced, added} {
			must(0, j.write(t.Context(), plainShell{}, path, 0o600, int64(len(content)), strings.NewReader(content)))
		}
	}
	if err := j.write(t.Context(), plainShell{}, replaced, 0o600, 100, strings.NewReader("cut off")); err == nil {
		t.Error("half a file was accepted")
	}
	if got, mode := string(must(os.ReadFile(replaced))), must(os.Stat(replaced)).Mode(); got != "second" || mode != 0o600 {
		t.Errorf("the file holds %q with mode %s", got, mode)
	}

	must(plainShell{}.Run(t.Context(), j.undo(""), nil))
	if got := string(must(os.ReadFile(replaced))); got != "theirs" {
		t.Errorf("after undo the file holds %q", got)
	}
	for _, path := range []string{added, string(j)} {
		if _, err := os.Stat(path); err == nil {
			t.Errorf("%s is still there", path)
		}
	}
}
