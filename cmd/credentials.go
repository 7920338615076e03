package cmd

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"

	"github.com/google/renameio/v2"
	"github.com/spf13/cobra"
	"sigs.k8s.io/yaml"

	"github.com/stackctl/stackctl/config"
	"github.com/stackctl/stackctl/internal/openstack"
	"github.com/stackctl/stackctl/stack/spec"
	"github.com/stackctl/stackctl/stages/atmosphere"
)

// cloudName is the one that Atmosphere's runbooks use.
const cloudName = "atmosphere"

func (a *app) credentialsCommand() *cobra.Command {
	var format, file, caFile string
	command := &cobra.Command{
		Use:   "credentials",
		Short: "Print the administrator's clouds.yaml or openrc",
		Long: "Print the cloud administrator's clouds.yaml or openrc. Clients want the cloud's CA certificate\n" +
			"as a file, so it is written to --ca-file, and the credentials name it.",
		Example: `  stackctl credentials --file clouds.yaml
  stackctl credentials --format openrc --file openrc`,
		Args: cobra.NoArgs,
		RunE: func(command *cobra.Command, _ []string) error {
			switch {
			case format != "clouds" && format != "openrc":
				return fmt.Errorf("--format is %q, and must be clouds or openrc", format)
			case format == "openrc" && a.output == outputJSON:
				return errors.New("an openrc has no JSON form")
			}
			env, access, err := a.administrator(command.Context())
			if err != nil {
				return err
			}
			if access.CAFile, err = a.saveCA(command.Context(), env, caFile); err != nil {
				return err
			}
			text := access.OpenRC()
			if format == "clouds" {
				text, err = access.CloudsYAML(cloudName)
			}
			if err == nil && a.output == outputJSON {
				text, err = yaml.YAMLToJSON(text)
				text = append(text, '\n')
			}
			if err != nil {
				return err
			}
			if file == "" {
				return a.print(string(text))
			}
			return a.saveCredentials(file, text)
		},
	}
	flags := command.Flags()
	flags.StringVar(&format, "format", "clouds", "clouds or openrc")
	flags.StringVar(&file, "file", "", "write to a new `file` that only you can read")
	flags.StringVar(&caFile, "ca-file", "",
		"`file` for the CA certificate (default stackctl/DOMAIN-ca.crt in your config folder)")
	return command
}

func (a *app) administrator(ctx context.Context) (*spec.Env, openstack.Access, error) {
	session, err := a.open(ctx)
	if err != nil {
		return nil, openstack.Access{}, err
	}
	env := session.Env()
	access, err := atmosphere.AdminAccess(env.Config, env.Secrets)
	return env, access, err
}

// saveCA returns the absolute path of the certificate, or nothing if the cloud has no CA of its own.
func (a *app) saveCA(ctx context.Context, env *spec.Env, file string) (string, error) {
	certificate, err := atmosphere.Authority(ctx, env.Config, env.Cluster)
	if err != nil || certificate == "" {
		return "", err
	}
	if file != "" {
		if file, err = filepath.Abs(file); err != nil {
			return "", err
		}
		return file, a.saveCredentials(file, []byte(certificate))
	}
	// This file is stackctl's own, and follows the cloud. A rehearsal must not replace the real one.
	dir, err := os.UserConfigDir()
	if err != nil {
		return "", fmt.Errorf("%w: pass --ca-file", err)
	}
	name := env.Config.Domain + "-ca.crt"
	if a.rehearsing {
		name = "sandbox-" + name
	}
	file = filepath.Join(dir, "stackctl", name)
	if err := os.MkdirAll(filepath.Dir(file), 0o700); err != nil {
		return "", err
	}
	return file, renameio.WriteFile(file, []byte(certificate), 0o600)
}

// saveCredentials never replaces other content: a clouds.yaml may hold the only copy of another cloud's password.
func (a *app) saveCredentials(file string, content []byte) error {
	if existing, err := os.ReadFile(file); err == nil && bytes.Equal(existing, content) {
		return os.Chmod(file, 0o600)
	}
	if err := config.CreateFile(file, content, 0o600); err != nil {
		return err
	}
	a.say("Wrote %s.", file)
	return nil
}
