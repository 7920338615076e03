package cmd

import (
	"context"
	"errors"
	"fmt"
	"os"
	"strings"

	"filippo.io/age"
	"github.com/spf13/cobra"

	"github.com/stackctl/stackctl/config"
	"github.com/stackctl/stackctl/internal/secrets"
	"github.com/stackctl/stackctl/stack"
)

const passphraseVariable = "STACKCTL_PASSPHRASE"

func (a *app) secretsCommand() *cobra.Command {
	command := &cobra.Command{
		Use:   "secrets",
		Short: "Back up and restore the cloud's secrets",
		Long: "Back up and restore the passwords, Keystone's keys and the CAs, encrypted with age: to a\n" +
			"recipient's key, or with a passphrase from " + passphraseVariable + " or the terminal.",
		Example: `  stackctl secrets export secrets.age
  stackctl secrets import secrets.age`,
	}
	command.AddCommand(a.exportCommand(), a.restoreCommand())
	return command
}

func (a *app) exportCommand() *cobra.Command {
	var keys []string
	command := &cobra.Command{
		Use: "export FILE", Short: "Write an encrypted backup; never overwrite one", Args: cobra.ExactArgs(1),
		Example: "  stackctl secrets export secrets.age --recipient \"$(age-keygen -y key.txt)\"",
		RunE: func(command *cobra.Command, args []string) error {
			recipients, err := a.recipients(keys)
			if err != nil {
				return err
			}
			session, err := a.open(command.Context())
			if err != nil {
				return err
			}
			backup, err := session.Export(command.Context())
			if err != nil {
				return err
			}
			file, err := backup.Encrypt(recipients...)
			if err == nil {
				err = config.CreateFile(args[0], file, 0o600)
			}
			if err == nil {
				a.say("Wrote %d values and %d key Secrets to %s.", len(backup.Values), len(backup.Secrets), args[0])
			}
			return err
		},
	}
	command.Flags().StringArrayVarP(&keys, "recipient", "r", nil, "age public `key`; repeatable")
	return command
}

func (a *app) restoreCommand() *cobra.Command {
	var keyFile string
	command := &cobra.Command{
		Use: "import FILE", Short: "Restore a backup, before up rebuilds the cloud", Args: cobra.ExactArgs(1),
		Example: "  stackctl secrets import secrets.age --identity key.txt",
		RunE: func(command *cobra.Command, args []string) error {
			backup, err := a.readBackup(args[0], keyFile)
			if err != nil {
				return fmt.Errorf("read %s: %w", args[0], err)
			}
			err = a.reach(command.Context())
			if err == nil && a.target.First {
				err = a.confirm(command.Context(), "Store these secrets in cluster "+a.target.name+"?")
			}
			if err != nil {
				return err
			}
			return a.locked(command.Context(), func(ctx context.Context, writer stack.Writer) error {
				left, err := writer.Restore(ctx, backup)
				for _, name := range left {
					a.say("Secret %s holds other keys, which may be in use, and was left as it is. "+
						"To restore it, delete it and import again.", name)
				}
				if err == nil {
					a.say("Restored %d values and %d key Secrets.", len(backup.Values), len(backup.Secrets)-len(left))
				}
				return err
			})
		},
	}
	command.Flags().StringVarP(&keyFile, "identity", "i", "", "`file` with an age private key")
	return command
}

func (a *app) recipients(keys []string) ([]age.Recipient, error) {
	if len(keys) > 0 {
		return age.ParseRecipients(strings.NewReader(strings.Join(keys, "\n")))
	}
	passphrase, err := a.passphrase("Passphrase: ", "The same again: ")
	if err != nil {
		return nil, err
	}
	recipient, err := age.NewScryptRecipient(passphrase)
	return []age.Recipient{recipient}, err
}

func (a *app) identities(keyFile string) ([]age.Identity, error) {
	if keyFile != "" {
		text, err := os.ReadFile(keyFile)
		if err != nil {
			return nil, err
		}
		return age.ParseIdentities(strings.NewReader(string(text)))
	}
	passphrase, err := a.passphrase("Passphrase: ")
	if err != nil {
		return nil, err
	}
	identity, err := age.NewScryptIdentity(passphrase)
	return []age.Identity{identity}, err
}

func (a *app) readBackup(name, keyFile string) (secrets.Backup, error) {
	file, err := os.Open(name)
	if err != nil {
		return secrets.Backup{}, err
	}
	defer func() { _ = file.Close() }()
	identities, err := a.identities(keyFile)
	if err != nil {
		return secrets.Backup{}, err
	}
	return secrets.Decrypt(file, identities...)
}

// passphrase never comes from an argument, which every user of the machine could read.
func (a *app) passphrase(prompts ...string) (string, error) {
	passphrase := os.Getenv(passphraseVariable)
	if passphrase != "" {
		return passphrase, nil
	}
	terminal, isTerminal := terminalOf(a.In)
	if !isTerminal {
		return "", errors.New("give an age key, or a passphrase in " + passphraseVariable)
	}
	for i, prompt := range prompts {
		typed, err := a.askSecret(terminal, prompt)
		if err != nil {
			return "", err
		}
		if i > 0 && typed != passphrase {
			return "", errors.New("the passphrases differ")
		}
		passphrase = typed
	}
	return passphrase, nil
}
