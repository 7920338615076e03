package node

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"al.essio.dev/pkg/shellescape"

	"github.com/stackctl/stackctl/config"
	"github.com/stackctl/stackctl/internal/node/shell"
	"github.com/stackctl/stackctl/stack/spec"
)

const (
	recordFile   = stateDir + "/cluster"
	joinedMarker = stateDir + "/joined"

	adminConf = "/etc/kubernetes/admin.conf"
	caFile    = "/etc/kubernetes/pki/ca.crt"
	etcdData  = "/var/lib/etcd/member"
)

// lockKubeadm keeps a run from overlapping another, or a kubeadm that outlived its connection.
const lockKubeadm = `exec 9>/run/stackctl-kubeadm.lock
flock -n 9 || { echo "kubeadm is still running here for an earlier command: try again when it has ended" >&2; exit 1; }
`

// fixedSettings are those that cannot change once kubeadm has used them, by their keys in the config.
func (m *machine) fixedSettings() map[string]string {
	k := m.cfg.Kubernetes
	return map[string]string{
		"the node's name": m.Name, "the node's address": m.Address,
		"the role controller": fmt.Sprint(m.Has(config.RoleController)),
		"kubernetes.version":  k.Version,
		"kubernetes.podCIDR":  k.PodCIDR, "kubernetes.serviceCIDR": k.ServiceCIDR, "kubernetes.vip": k.VIP,
	}
}

// runKubeadm records that the node is ours before kubeadm starts, and that it has joined afterwards.
// The config may hold a token, so it lives in /run for no longer than the command.
func (m *machine) runKubeadm(ctx context.Context, sh shell.Shell, verb, kubeadmConfig string) error {
	settings := m.fixedSettings()
	lines := []string{"command=" + verb, foundInUse + "=" + strings.Join(m.othersFolders(), " ")}
	for _, key := range slices.Sorted(maps.Keys(settings)) {
		lines = append(lines, key+"="+settings[key])
	}
	prepare, options := "", ""
	switch {
	case verb == "init" && m.has(caFile):
		// Every later phase keeps what it finds, etcd's data included. Only the checks would object to it.
		options = " --skip-token-print --skip-phases=preflight"
	case verb == "init":
		options = " --skip-token-print"
	case m.started():
		// Preflight has made sure that there is no etcd here.
		prepare = "kubeadm reset --force --cri-socket " + criSocket + " >/dev/null\n"
	}
	_, err := sh.Run(ctx, lockKubeadm+fmt.Sprintf(`config=/run/stackctl-kubeadm.yaml
trap 'rm -f $config' EXIT
(umask 077; cat >$config)
printf '%%s\n' %s >%s.new
sync %[2]s.new
mv %[2]s.new %[2]s
%skubeadm %s --config $config%s >/dev/null
touch %s
sync`, shellescape.QuoteCommand(lines), recordFile, prepare, verb, options, joinedMarker),
		strings.NewReader(kubeadmConfig))
	return err
}

// seed is the controller that the others join: one that is in the cluster, else the one that creates it.
func (f *fleet) seed() *machine {
	controller := func(m *machine) bool { return m.Has(config.RoleController) }
	return cmp.Or(
		f.find(func(m *machine) bool { return controller(m) && m.joined() }),
		f.find(func(m *machine) bool { return controller(m) && m.record["command"] == "init" }),
		f.find(controller),
	)
}

func (f *fleet) initChanges(m *machine) []change {
	if m != f.seed() || m.joined() {
		return nil
	}
	k := f.cfg.Kubernetes
	summary := fmt.Sprintf("create a Kubernetes %s cluster (pods %s, Services %s)", k.Version, k.PodCIDR, k.ServiceCIDR)
	if m.has(caFile) {
		summary = "resume the unfinished kubeadm init"
	}
	vipChanges := vipPart(m, superAdminConf).changes(&m.survey)
	return append(vipChanges, change{summary, func(ctx context.Context, _ *spec.Env, sh shell.Shell) error {
		kubeadmConfig, err := initConfig(m)
		if err != nil {
			return err
		}
		if err := m.runKubeadm(ctx, sh, "init", kubeadmConfig); err != nil {
			return fmt.Errorf("%w\n\"journalctl -u kubelet\" on the node may say more; the next up carries on from here", err)
		}
		return nil
	}})
}

// joinChanges joins either the controllers or the other nodes.
func (f *fleet) joinChanges(controllers bool) func(*machine) []change {
	return func(m *machine) []change {
		seed := f.seed()
		if m == seed || m.joined() || m.Has(config.RoleController) != controllers {
			return nil
		}
		summary := "join the cluster as " + strings.Join(m.Roles, " and ")
		return []change{{summary, func(ctx context.Context, _ *spec.Env, sh shell.Shell) error {
			if controllers {
				f.joining.Lock()
				defer f.joining.Unlock()
			}
			invited, err := f.invite(ctx, seed, controllers)
			if err != nil {
				return fmt.Errorf("get a token from %s: %w", seed.Name, err)
			}
			kubeadmConfig, err := joinConfig(m, invited)
			if err != nil {
				return err
			}
			return m.runKubeadm(ctx, sh, "join", kubeadmConfig)
		}}}
	}
}

func (f *fleet) invite(ctx context.Context, seed *machine, controller bool) (invitation, error) {
	// sshd turns away more than ten logins at once.
	f.inviting.Lock()
	defer f.inviting.Unlock()
	script := "kubeadm token create --kubeconfig " + adminConf + " --ttl " + tokenTTL + " --print-join-command"
	if controller {
		// Without a config that names the version, kubeadm would ask the internet for the newest.
		script += fmt.Sprintf(`
printf 'apiVersion: kubeadm.k8s.io/v1beta4\nkind: ClusterConfiguration\nkubernetesVersion: v%s\n' `+
			`>/run/stackctl-certs.yaml
kubeadm init phase upload-certs --upload-certs --config /run/stackctl-certs.yaml`, f.cfg.Kubernetes.Version)
	}
	output, err := seed.run(ctx, script)
	if err != nil {
		return invitation{}, err
	}
	return parseInvitation(output, controller)
}

func parseInvitation(output string, controller bool) (invitation, error) {
	words := strings.Fields(output)
	invited := invitation{
		endpoint:       wordAfter(words, "join"),
		token:          wordAfter(words, "--token"),
		caHash:         wordAfter(words, "--discovery-token-ca-cert-hash"),
		certificateKey: wordAfter(words, "key:"),
	}
	lacksKey := controller && invited.certificateKey == ""
	if invited.endpoint == "" || invited.token == "" || invited.caHash == "" || lacksKey {
		return invitation{}, errors.New("kubeadm printed no complete join command")
	}
	return invited, nil
}
