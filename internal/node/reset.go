package node

import (
	"context"
	_ "embed"

	"al.essio.dev/pkg/shellescape"

	"github.com/stackctl/stackctl/config"
	"github.com/stackctl/stackctl/internal/node/shell"
	"github.com/stackctl/stackctl/stack/spec"
)

var (
	//go:embed release_volumes.sh
	releaseVolumesScript string
	//go:embed reset.sh
	resetScript string
)

// wipeFunction defines "wipe FOLDER...".
// A folder that is a disk of its own can only be emptied. A link is never followed.
const wipeFunction = `wipe() {
	for folder; do
		if [ ! -L "$folder" ] && mountpoint -q "$folder"; then
			find "$folder" -xdev -mindepth 1 -delete
		else
			rm -rf --one-file-system "$folder"
		fi
	done
}
`

// releaseVolumes must have ended on every node before any is reset:
// without Ceph, unmounting its volumes blocks for ever.
func releaseVolumes(m *machine) []change {
	if !m.started() {
		return nil
	}
	return []change{scripted("stop the kubelet and unmount Ceph's volumes", lockKubeadm+releaseVolumesScript)}
}

// reset touches only a node on which stackctl itself ran kubeadm.
func (f *fleet) reset(controllers bool) func(*machine) []change {
	return func(m *machine) []change {
		if !m.started() || m.Has(config.RoleController) != controllers {
			return nil
		}
		vip := shellescape.Quote(m.record["kubernetes.vip"])
		return []change{
			scripted("reset Kubernetes and delete its data",
				lockKubeadm+wipeFunction+"socket="+criSocket+" vip="+vip+"\n"+resetScript),
			m.endGuests(""),
			// The record goes last, so that a reset that was stopped is done again.
			{"forget the cluster", func(ctx context.Context, env *spec.Env, sh shell.Shell) error {
				if _, err := sh.Run(ctx, "rm -f "+joinedMarker+" "+recordFile, nil); err != nil {
					return err
				}
				env.Notice(m.Name + " keeps its packages and the contents of its disks; " +
					"a reboot clears its firewall rules and bridges")
				return nil
			}},
		}
	}
}
