package cmd

import (
	"encoding/json"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/stackctl/stackctl/internal/source"
	"github.com/stackctl/stackctl/stack"
)

// app holds one command line's flags and what it has opened.
type app struct {
	Streams
	configs             []string
	kubeconfig, context string
	output, bundle      string
	yes, verbose        bool
	standIns            bool
	options             stack.Options

	// proposal is the config that was made up for a bare machine, if any.
	proposal []byte
	stack    *stack.Stack
	// target is the cluster once it is reached, and session the last state that was read of it.
	target  *target
	session *stack.Session
	// bundled replaces the cache under --bundle.
	bundled *source.Cache
	// rehearsing says that the cluster is a sandbox, whose fakes keep their files in scratch.
	rehearsing bool
	scratch    string
	// progress is set for the commands that run stages.
	progress *progress
	closers  []func()
}

const (
	outputText = "text"
	outputJSON = "json"
)

func (a *app) rootCommand() *cobra.Command {
	root := &cobra.Command{
		Use:   "stackctl",
		Short: "Install and look after an OpenStack cloud",
		Long: "stackctl takes a fresh Linux node, or an existing Kubernetes cluster, to a working OpenStack cloud\n" +
			"with the contents of VEXXHOST's Atmosphere, and looks after it from then on.",
		Example: `  stackctl init                       # write stackctl.yaml
  stackctl up --sandbox --stand-ins   # rehearse it on a throw-away control plane
  stackctl up                         # install, or finish, or repair`,
		Version: version(), SilenceErrors: true, SilenceUsage: true,
		PersistentPreRunE: a.checkFlags,
	}
	root.SetIn(a.In)
	root.SetOut(a.Out)
	root.SetErr(a.Err)
	flags := root.PersistentFlags()
	flags.StringArrayVarP(&a.configs, "config", "f", nil,
		"config `file`; repeatable, later wins (default ./"+defaultConfig+")")
	flags.StringVar(&a.kubeconfig, "kubeconfig", "", "kubeconfig `file` (default $KUBECONFIG, then ~/.kube/config)")
	flags.StringVar(&a.context, "context", "", "kubeconfig context")
	flags.BoolVarP(&a.yes, "yes", "y", false, "do not ask")
	flags.DurationVar(&a.options.Timeout, "timeout", 0,
		"time limit for each stage's own work (default: the stage's, usually 30m)")
	flags.IntVar(&a.options.Parallel, "parallel", stack.DefaultParallel, "how many stages write at once")
	flags.StringVarP(&a.output, "output", "o", outputText, "output `format`: text or json")
	flags.BoolVarP(&a.verbose, "verbose", "v", false, "also print each object that is written")
	flags.StringVar(&a.bundle, "bundle", "", "take every download from this bundle `file`, and refuse any other")
	flags.BoolVar(&a.standIns, "stand-ins", false,
		"use small generated charts in place of the real ones; only on a sandbox")

	for _, group := range []struct {
		title    string
		commands []*cobra.Command
	}{
		{"Prepare", []*cobra.Command{
			a.initCommand(), a.importCommand(), a.validateCommand(),
			a.graphCommand(), a.renderCommand(), a.schemaCommand(),
		}},
		{"Install and change", []*cobra.Command{
			a.reported(a.upCommand()), a.planCommand(), a.reported(a.upgradeCommand()),
			a.reported(a.rollbackCommand()), a.reported(a.reinstallCommand()), a.reported(a.downCommand()),
		}},
		{"Look after", []*cobra.Command{
			a.statusCommand(), a.credentialsCommand(), a.verifyCommand(), a.diagnoseCommand(), a.secretsCommand(),
		}},
		{"Work without internet", []*cobra.Command{a.fetchCommand(), a.bundleCommand(), a.imagesCommand()}},
		{"Rehearse", []*cobra.Command{a.sandboxCommand()}},
	} {
		root.AddGroup(&cobra.Group{ID: group.title, Title: group.title + ":"})
		for _, command := range group.commands {
			command.GroupID = group.title
			root.AddCommand(command)
		}
	}
	root.AddCommand(a.versionCommand())
	return root
}

// formatsAnnotation lists the output formats that a command has beside text and json.
const formatsAnnotation = "formats"

func (a *app) checkFlags(command *cobra.Command, _ []string) error {
	formats := append([]string{outputText, outputJSON}, strings.Fields(command.Annotations[formatsAnnotation])...)
	switch {
	case !slices.Contains(formats, a.output):
		return fmt.Errorf("--output is %q, and must be one of: %s", a.output, strings.Join(formats, ", "))
	case a.options.Parallel < 1:
		return fmt.Errorf("--parallel is %d, and must be at least 1", a.options.Parallel)
	case a.options.Timeout < 0:
		return fmt.Errorf("--timeout is %s, and must not be negative", a.options.Timeout)
	}
	return a.useBundle(command.Context())
}

func (a *app) onClose(closer func()) { a.closers = append(a.closers, closer) }

func (a *app) close() {
	for _, closer := range slices.Backward(a.closers) {
		closer()
	}
}

func (a *app) redact(text string) string {
	if a.stack == nil {
		return text
	}
	return a.stack.Redactor.Redact(text)
}

// say prints progress. If even that fails, there is nowhere left to report it.
func (a *app) say(format string, args ...any) { _, _ = fmt.Fprintf(a.Err, format+"\n", args...) }

// print prints a result.
func (a *app) print(text string) error {
	_, err := io.WriteString(a.Out, text)
	return err
}

// result prints a value as JSON if that was asked for, and otherwise as text.
func result[T any](a *app, value T, text func(T) string) error {
	if a.output != outputJSON {
		return a.print(text(value))
	}
	encoder := json.NewEncoder(a.Out)
	encoder.SetIndent("", "  ")
	encoder.SetEscapeHTML(false)
	return encoder.Encode(value)
}
