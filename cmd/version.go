package cmd

import (
	"cmp"
	"fmt"
	"os"
	"runtime"
	"runtime/debug"
	"strings"

	"github.com/spf13/cobra"
)

// release is set by the linker.
var release string

func version() string {
	if info, found := debug.ReadBuildInfo(); found && release == "" && strings.HasPrefix(info.Main.Version, "v") {
		return info.Main.Version
	}
	return cmp.Or(release, "dev")
}

// build tells this binary from another of the same version, as development builds are.
func build() string {
	path, _ := os.Executable()
	info, err := os.Stat(path)
	if released := version() != "dev" && !strings.Contains(version(), "dirty"); released || err != nil {
		return version()
	}
	return fmt.Sprint(version(), " ", info.ModTime().UnixNano())
}

func (a *app) versionCommand() *cobra.Command {
	return &cobra.Command{
		Use: "version", Short: "Print the version", Example: "  stackctl version", Args: cobra.NoArgs,
		RunE: func(*cobra.Command, []string) error {
			about := map[string]string{
				"version": version(), "go": runtime.Version(), "platform": runtime.GOOS + "/" + runtime.GOARCH,
			}
			return result(a, about, func(map[string]string) string {
				return fmt.Sprintf("stackctl %s (%s, %s)\n", about["version"], about["go"], about["platform"])
			})
		},
	}
}
