package node

import (
	"context"
	_ "embed"
	"fmt"
	"slices"
	"strings"

	"github.com/stackctl/stackctl/config"
	"github.com/stackctl/stackctl/internal/node/shell"
	"github.com/stackctl/stackctl/stack/spec"
)

//go:embed end_guests.sh
var endGuestsScript string

// foundInUse is the key, in a node's record, of the guests' folders that held files before stackctl came.
const foundInUse = "found in use"

// guestFolders are where the pods of libvirt and Nova keep the guests' definitions, disks and keys.
func guestFolders() []string {
	return []string{"/etc/libvirt/qemu", "/etc/pki/libvirt-vnc", "/etc/pki/qemu", "/var/lib/libvirt", "/var/lib/nova"}
}

// othersFolders may hold someone else's machines, so a reset leaves them.
func (s *survey) othersFolders() []string {
	if s.started() {
		return strings.Fields(s.record[foundInUse])
	}
	return s.filled
}

func (s *survey) ownFolders(among []string) []string {
	return slices.DeleteFunc(slices.Clone(among), func(folder string) bool {
		return slices.Contains(s.othersFolders(), folder)
	})
}

// endGuests must follow the end of the pods, or Nova would start the guests again.
func (m *machine) endGuests(root string) change {
	script := fmt.Sprintf("%sroot='%s' folders='%s'\n%s",
		wipeFunction, root, strings.Join(m.ownFolders(guestFolders()), " "), endGuestsScript)
	return change{"end the guests and delete their disks", func(ctx context.Context, env *spec.Env, sh shell.Shell) error {
		left, err := sh.Run(ctx, script, nil)
		for _, folder := range strings.Fields(left) {
			env.Notice(m.Name + " keeps part of " + folder + ": something may be mounted there")
		}
		return err
	}}
}

// GuestsLost says, a line for each, what a reset of the nodes would destroy outside Kubernetes. It changes nothing.
func GuestsLost(ctx context.Context, cfg *config.Stack) ([]string, error) {
	f := newFleet(cfg, Options{})
	if err := f.look(ctx); err != nil {
		return nil, err
	}
	return f.guestsLost(), nil
}

func (f *fleet) guestsLost() (lines []string) {
	for _, m := range f.machines {
		if !m.started() {
			continue
		}
		if len(m.guests) > 0 {
			lines = append(lines, m.Name+": the guests "+strings.Join(m.guests, ", "))
		}
		if folders := m.ownFolders(m.filled); len(folders) > 0 {
			lines = append(lines, m.Name+": everything in "+strings.Join(folders, ", "))
		}
	}
	return lines
}
