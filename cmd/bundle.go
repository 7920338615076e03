package cmd

import (
	"context"
	"errors"
	"strings"

	"github.com/spf13/cobra"

	"github.com/stackctl/stackctl/internal/bundle"
	"github.com/stackctl/stackctl/internal/bundle/contents"
	"github.com/stackctl/stackctl/internal/source"
)

const defaultBundle = "stackctl-bundle.zip"

func (a *app) bundleCommand() *cobra.Command {
	var options contents.Options
	command := &cobra.Command{
		Use: "bundle [FILE]", Short: "Pack all that the config downloads into one archive", Args: cobra.MaximumNArgs(1),
		Long: "Write one verified archive, " + defaultBundle + " unless named, with the pinned sources, node programs,\n" +
			"guest images and remote charts that the config needs, for an install without internet.",
		Example: `  stackctl bundle --images                     # with internet
  stackctl bundle push registry.example.test   # inside; then set images.prefix
  stackctl up --bundle ` + defaultBundle,
		RunE: func(command *cobra.Command, args []string) error {
			ctx, path := command.Context(), append(args, defaultBundle)[0]
			if err := a.load(); err != nil {
				return err
			}
			options.Sources = !a.standIns
			progress := func(what string) { a.say("Adding %s", what) }
			gathered, err := contents.Gather(ctx, a.stack, options, progress)
			if err == nil {
				err = bundle.Write(ctx, path, gathered, progress)
			}
			if err == nil {
				a.say("Wrote %s, with %d files and %d container images.", path, len(gathered.Files), len(gathered.Images))
			}
			return err
		},
	}
	command.Flags().BoolVar(&options.Images, "images", false, "also pack every container image")
	command.Flags().StringVar(&options.Arch, "arch", "amd64", "the nodes' `architecture`")
	command.AddCommand(a.pushCommand())
	return command
}

func (a *app) pushCommand() *cobra.Command {
	var path string
	var plainHTTP bool
	command := &cobra.Command{
		Use: "push REGISTRY", Short: "Copy a bundle's container images to a registry", Args: cobra.ExactArgs(1),
		Long: "Copy each image to where a config with images.prefix REGISTRY looks for it. It uses the login of\n" +
			"docker or podman, and skips what the registry already has.",
		Example: "  stackctl bundle push registry.example.test/cloud --bundle site.zip",
		RunE: func(command *cobra.Command, args []string) error {
			opened, err := bundle.Open(path)
			if err != nil {
				return err
			}
			err = opened.Push(command.Context(), args[0], plainHTTP, func(image string) { a.say("Pushing %s", image) })
			if err == nil {
				a.say("Pushed %d images. To use them, set images.prefix to %s/.", opened.Images(), strings.TrimSuffix(args[0], "/"))
			}
			return errors.Join(err, opened.Close())
		},
	}
	command.Flags().StringVar(&path, "bundle", defaultBundle, "the bundle's `file`")
	command.Flags().BoolVar(&plainHTTP, "plain-http", false, "allow a registry without TLS")
	return command
}

// useBundle makes the command take its downloads from the bundle, if one is given.
func (a *app) useBundle(ctx context.Context) error {
	if a.bundle == "" {
		return nil
	}
	dir, err := source.DefaultDir()
	if err != nil {
		return err
	}
	opened, err := bundle.Open(a.bundle)
	if err != nil {
		return err
	}
	a.bundled, err = opened.Unpack(ctx, dir)
	return errors.Join(err, opened.Close())
}
