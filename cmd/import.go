package cmd

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"text/tabwriter"

	"github.com/spf13/cobra"

	"github.com/stackctl/stackctl/config"
	"github.com/stackctl/stackctl/internal/importer"
	"github.com/stackctl/stackctl/internal/importer/ansible"
	"github.com/stackctl/stackctl/stack"
	"github.com/stackctl/stackctl/stages/atmosphere"
)

const vaultVariable = "ANSIBLE_VAULT_PASSWORD_FILE"

func (a *app) importCommand() *cobra.Command {
	var passwordFiles []string
	command := &cobra.Command{
		Use: "import DIR", Short: "Take over a cloud that Atmosphere built", Args: cobra.ExactArgs(1),
		Long: "Turn an Atmosphere inventory into a config, store its secrets in the cloud's cluster, and list every\n" +
			"variable that could not be carried over. It changes nothing that runs, and never overwrites a config.",
		Example: `  stackctl import inventory --vault-password-file vault.txt
  stackctl plan
  stackctl up`,
		RunE: func(command *cobra.Command, args []string) error {
			path, err := a.newConfigPath()
			if err == nil {
				err = importer.CheckFree(path)
			}
			if err != nil {
				return err
			}
			dir := args[0]
			if info, err := os.Stat(dir); err != nil {
				return err
			} else if !info.IsDir() {
				dir = filepath.Dir(dir)
			}
			passwords := sync.OnceValues(func() ([]string, error) { return a.vaultPasswords(passwordFiles) })
			inventory, err := ansible.Read(os.DirFS(dir), passwords)
			if err != nil {
				return fmt.Errorf("read the inventory in %s: %w", dir, err)
			}
			imported, err := a.takeOver(command.Context(), inventory, path)
			if err != nil {
				return err
			}
			return a.reportImport(imported, path)
		},
	}
	command.Flags().StringArrayVar(&passwordFiles, "vault-password-file", nil,
		"`file` with a Vault password; repeatable (default $"+vaultVariable+", else ask)")
	return command
}

func (a *app) vaultPasswords(files []string) (passwords []string, err error) {
	if file := os.Getenv(vaultVariable); len(files) == 0 && file != "" {
		files = []string{file}
	}
	for _, file := range files {
		text, err := os.ReadFile(file)
		if err != nil {
			return nil, err
		}
		passwords = append(passwords, strings.TrimSpace(string(text)))
	}
	if len(passwords) > 0 {
		return passwords, nil
	}
	terminal, isTerminal := terminalOf(a.In)
	if !isTerminal {
		return nil, errors.New("it is encrypted: pass --vault-password-file")
	}
	password, err := a.askSecret(terminal, "Vault password: ")
	return []string{strings.TrimSpace(password)}, err
}

// takeOver stores the secrets before it writes the config, so that a failed import can be run again.
func (a *app) takeOver(ctx context.Context, inventory *ansible.Inventory, path string) (*importer.Result, error) {
	if err := a.reachDomain(ctx, ""); err != nil {
		return nil, err
	}
	cloud, err := importer.Inspect(ctx, a.target.client)
	if err != nil {
		return nil, err
	}
	if a.rehearsing && cloud.Ceph.AdminKey == "" {
		a.say("The sandbox has no Ceph, so the config gets a stand-in key.")
		cloud.Ceph.AdminKey = "stand-in"
	}
	imported, err := importer.Convert(inventory, importer.Options{
		Stages: atmosphere.Names(), SecretsDir: importer.SecretsDir(path), Cloud: cloud,
	})
	if err != nil {
		return nil, err
	}
	// Now that the domain is known, a cluster that has recorded another is refused.
	if err := a.reachDomain(ctx, imported.Domain); err != nil {
		return nil, err
	}
	if !cloud.HasKeystone {
		a.say("This cluster runs no Keystone: check that it is the inventory's.")
	}
	question := fmt.Sprintf("Store the secrets of %s in cluster %s?", imported.Domain, a.target.name)
	if err := a.confirm(ctx, question); err != nil {
		return nil, err
	}
	err = a.locked(ctx, func(ctx context.Context, writer stack.Writer) error {
		return writer.Import(ctx, imported.Secrets)
	})
	if err != nil {
		return nil, err
	}
	return imported, imported.Write(path)
}

// reachDomain connects with a stack that has no stages.
func (a *app) reachDomain(ctx context.Context, domain string) error {
	cfg := &config.Stack{Domain: domain}
	options, err := a.stackOptions(cfg)
	if err == nil {
		a.stack, err = stack.New(cfg, nil, options)
	}
	if err != nil {
		return err
	}
	return a.connect(ctx)
}

func (a *app) reportImport(imported *importer.Result, path string) error {
	a.say("Wrote %s, and stored %d secrets in the cluster.", path, len(imported.Secrets))
	type report struct {
		Config  string             `json:"config"`
		Skipped []importer.Skipped `json:"skipped,omitempty"`
		Notes   []string           `json:"notes,omitempty"`
	}
	err := result(a, report{path, imported.Skipped, imported.Notes}, func(report) string {
		var text strings.Builder
		table := tabwriter.NewWriter(&text, 0, 0, 2, ' ', 0)
		_, _ = fmt.Fprintf(table, "Variables that were not carried over: %d\n", len(imported.Skipped))
		for _, skipped := range imported.Skipped {
			_, _ = fmt.Fprintf(table, "  %s\t%s\t%s\n", skipped.Variable, skipped.File, skipped.Reason)
		}
		_ = table.Flush()
		return text.String() + lines(imported.Notes)
	})
	if err != nil {
		return err
	}
	cfg, err := config.Load([]string{path}, atmosphere.Names())
	if err == nil {
		_, err = atmosphere.Stages(cfg)
	}
	if err != nil {
		a.say("The import is done, but the config needs editing.")
		return err
	}
	a.say("Next, see what a takeover would change: stackctl plan%s", a.configFlag())
	return nil
}
