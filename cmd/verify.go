package cmd

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net"
	"strings"
	"text/tabwriter"

	"github.com/spf13/cobra"

	"github.com/stackctl/stackctl/config"
	"github.com/stackctl/stackctl/internal/openstack"
	"github.com/stackctl/stackctl/internal/verify"
	"github.com/stackctl/stackctl/stack/spec"
	"github.com/stackctl/stackctl/stages/atmosphere"
)

func (a *app) verifyCommand() *cobra.Command {
	var boot bool
	var trial openstack.Trial
	command := &cobra.Command{
		Use:   "verify",
		Short: "Check that the cloud works",
		Long: `Get a token, call each endpoint in the catalogue at the Service behind it, and call each public
name over TLS at the ingress controller. With --boot, also start a server, see it get its address
and answer on a floating IP, and delete it. The exit code is 1 if any check fails.`,
		Example: `  stackctl verify
  stackctl verify --boot --image cirros --flavor m1.tiny --network public`,
		Args: cobra.NoArgs,
		RunE: func(command *cobra.Command, _ []string) error {
			if !boot && trial != (openstack.Trial{}) {
				return errors.New("--image, --flavor, --network and --direct need --boot")
			}
			env, access, err := a.administrator(command.Context())
			if err != nil {
				return err
			}
			options := verify.Options{
				Credentials: access.Credentials, PublicNames: atmosphere.PublicNames(env.Config), Timeout: a.options.Timeout,
				Progress: a.sayChanges(),
			}
			if options.FrontDoor, err = a.frontDoor(command.Context(), env); err != nil {
				return err
			}
			if boot {
				if options.Boot, err = completeTrial(trial, env.Config.Cloud); err != nil {
					return err
				}
			}
			if a.rehearsing {
				a.say("This is a sandbox: its APIs and servers are simulated.")
			}
			checks, err := verify.Run(command.Context(), env.Cluster, options)
			if len(checks) == 0 {
				return err
			}
			for i := range checks {
				checks[i].Reason = a.redact(checks[i].Reason)
			}
			return errors.Join(result(a, checks, checksTable), err)
		},
	}
	flags := command.Flags()
	flags.BoolVar(&boot, "boot", false, "also start a server and delete it")
	flags.StringVar(&trial.Image, "image", "", "`name` of the server's image (default: the first of cloud.images)")
	flags.StringVar(&trial.Flavor, "flavor", "", "`name` of its flavor (default: the first of cloud.flavors)")
	flags.StringVar(&trial.Network, "network", "", "`name` of its network (default: the first of cloud.networks)")
	flags.BoolVar(&trial.Direct, "direct", false, "put it on that network itself, with no router or floating IP")
	return command
}

// sayChanges prints each message that does not repeat the last.
func (a *app) sayChanges() func(string) {
	var last string
	return func(message string) {
		if message != last {
			a.say("%s", a.redact(message))
		}
		last = message
	}
}

// frontDoor keeps a rehearsal away from real DNS.
func (a *app) frontDoor(ctx context.Context, env *spec.Env) (verify.FrontDoor, error) {
	door, err := atmosphere.FrontDoor(ctx, env.Config, env.Cluster)
	if !a.rehearsing {
		door.LookUp = net.DefaultResolver.LookupHost
	} else if env.Config.TLS.ACME != nil {
		door.Closed = "a sandbox gets no certificate from an ACME server"
	}
	return door, err
}

func completeTrial(trial openstack.Trial, cloud config.Cloud) (*openstack.Trial, error) {
	return &trial, errors.Join(
		orFirst(&trial.Image, "image", cloud.Images, func(i config.GuestImage) string { return i.Name }),
		orFirst(&trial.Flavor, "flavor", cloud.Flavors, func(f config.Flavor) string { return f.Name }),
		orFirst(&trial.Network, "network", cloud.Networks, func(n config.CloudNetwork) string { return n.Name }),
	)
}

func orFirst[T any](choice *string, flag string, configured []T, name func(T) string) error {
	if len(configured) > 0 {
		*choice = cmp.Or(*choice, name(configured[0]))
	}
	if *choice == "" {
		return fmt.Errorf("cloud.%ss is empty, so --boot needs --%[1]s", flag)
	}
	return nil
}

func checksTable(checks []verify.Check) string {
	var text strings.Builder
	table := tabwriter.NewWriter(&text, 0, 0, 2, ' ', 0)
	for _, check := range checks {
		_, _ = fmt.Fprintf(table, "%s\t%s\t%s\n", check.Outcome, check.Name, check.Target)
		if check.Reason != "" {
			_, _ = fmt.Fprintf(table, "\t\t%s\n", strings.ReplaceAll(check.Reason, "\n", "; "))
		}
	}
	_ = table.Flush() // a strings.Builder cannot fail
	return text.String()
}
