//go:build cloud

package cloud

import (
	"io"
	"os"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stackctl/stackctl/test/lab"
)

// cloud is a lab with one configuration. Each step finds in it what the earlier ones made, so that a run can be resumed.
type cloud struct {
	*testing.T
	lab    *lab.Lab
	config []string
}

type step struct {
	name string
	run  func(cloud)
}

// inLab runs the steps in order, until one fails.
func inLab(t *testing.T, config string, steps []step) {
	t.Parallel()
	running := startOrResume(t, config)
	if err := running.Copy("testdata", os.DirFS("testdata")); err != nil {
		t.Fatal(err)
	}
	for _, s := range steps {
		if !t.Run(s.name, func(t *testing.T) { s.run(cloud{t, running, lab.Config(config)}) }) {
			return
		}
	}
}

func startOrResume(t *testing.T, config string) *lab.Lab {
	options, err := lab.Default("../..")
	if err != nil {
		t.Fatal(err)
	}
	if os.Getenv("CLOUD_RESUME") != "" {
		running, err := lab.Attach(options)
		if err == nil {
			err = running.Refresh(t.Context())
		}
		if err != nil {
			t.Fatal(err)
		}
		return running
	}
	options.Dir += "-" + config
	running, err := lab.Start(t.Context(), options, false)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() {
		if err := running.Stop(); err != nil {
			t.Error(err)
		}
	})
	return running
}

func (c cloud) run(machine lab.Machine, script string) string {
	c.Helper()
	output, err := machine.Run(c.Context(), script)
	if err != nil {
		c.Fatal(err)
	}
	return output
}

func (c cloud) onNode(script string) string {
	c.Helper()
	return c.run(c.lab.Node(1), script)
}

// onHost runs a script beyond the node, where OpenStack's clients are logged in through the public names.
func (c cloud) onHost(script string) string {
	c.Helper()
	return c.run(c.lab.Host(), "source /lab/openrc\n"+script)
}

// stackctl runs the binary on the node, logs what it prints as it goes, and returns that.
func (c cloud) stackctl(args ...string) string {
	c.Helper()
	var printed strings.Builder
	cmd := c.lab.Node(1).Command(c.Context(), slices.Concat([]string{"stackctl", "--yes"}, c.config, args)...)
	cmd.Stdout = io.MultiWriter(&printed, c.Output())
	cmd.Stderr = cmd.Stdout
	if err := cmd.Run(); err != nil {
		c.Fatalf("stackctl %s: %v", strings.Join(args, " "), err)
	}
	return printed.String()
}

// openstack runs one command of the client, and returns its values.
func (c cloud) openstack(command string) string {
	c.Helper()
	return c.onHost("openstack " + command + " --format value")
}

func (c cloud) want(what, got, want string) {
	c.Helper()
	if got != want {
		c.Errorf("%s is %q, want %q", what, got, want)
	}
}

func (c cloud) wantIn(text string, parts ...string) {
	c.Helper()
	for _, part := range parts {
		if !strings.Contains(text, part) {
			c.Errorf("no %q in:\n%s", part, text)
		}
	}
}

// eventually repeats a script until it passes, and returns what it printed then.
func (c cloud) eventually(machine lab.Machine, script string) string {
	c.Helper()
	for deadline := time.Now().Add(5 * time.Minute); ; time.Sleep(2 * time.Second) {
		output, err := machine.Run(c.Context(), script)
		if err == nil {
			return output
		}
		if time.Now().After(deadline) {
			c.Fatal(err)
		}
	}
}
