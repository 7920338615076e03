package node

import (
	"encoding/json"
	"fmt"
	"maps"
	"os"
	"slices"
	"strings"

	"github.com/stackctl/stackctl/config"
)

const (
	criSocket    = "unix:///run/containerd/containerd.sock"
	registryDir  = "/etc/containerd/certs.d"
	proxyEnvFile = "/etc/containerd/proxy.env"
)

// Open vSwitch's pod needs unlimited locked memory. With KillMode=process a restart leaves the containers running.
const containerdUnit = `[Unit]
Description=containerd
After=network.target local-fs.target

[Service]
Type=notify
EnvironmentFile=-` + proxyEnvFile + `
ExecStart=` + binDir + `/containerd
Restart=always
RestartSec=5
TimeoutStartSec=300
KillMode=process
Delegate=yes
OOMScoreAdjust=-999
TasksMax=infinity
LimitNOFILE=1048576
LimitNPROC=infinity
LimitMEMLOCK=infinity

[Install]
WantedBy=multi-user.target
`

func containerdParts(m *machine) []part {
	files, err := containerdFiles(m.cfg)
	return append(programParts(m, "containerd", "runc", "crictl", "cni-plugins"), part{
		name: "containerd-service", files: files, problem: err,
		summary: "start containerd", version: programOf(m.cfg, "containerd", m.arch).identity(),
		broken: !m.active("containerd.service"),
		activate: `[ -e /var/lib/containerd ] || touch "$journal/owns-data"
systemctl enable --quiet containerd
systemctl daemon-reload
systemctl restart containerd`,
		// The containers and images of a containerd that was here before are not ours to remove.
		deactivate: stopUnit("containerd") + `
if [ -e "$journal/owns-data" ]; then
	systemctl kill --signal=KILL containerd 2>/dev/null || true
	findmnt --list --noheadings --output TARGET | grep -E '^/run/(containerd/|netns/cni-)' | ` +
			`sort -r | xargs -r umount --lazy
	wipe /var/lib/containerd /run/containerd
fi`,
	})
}

// containerdFiles uses version 2 of the config format, which containerd 1.6 to 2.3 all read.
func containerdFiles(cfg *config.Stack) ([]file, error) {
	const cri = `plugins."io.containerd.grpc.v1.cri"`
	settings := fmt.Sprintf(`version = 2

[%[1]s]
sandbox_image = %[2]s

[%[1]s.containerd.runtimes.runc]
runtime_type = "io.containerd.runc.v2"
options = { SystemdCgroup = true }

[%[1]s.cni]
bin_dir = "%[3]s"

[%[1]s.registry]
config_path = "%[4]s"
`, cri, tomlString(pauseImage(cfg)), cniDir, registryDir)

	files := []file{
		unitFile("containerd", containerdUnit),
		{path: "/etc/crictl.yaml", content: header + "runtime-endpoint: " + criSocket + "\ntimeout: 30\n"},
	}
	for _, host := range slices.Sorted(maps.Keys(cfg.Host.Registries)) {
		registry, dir := cfg.Host.Registries[host], registryDir+"/"+host
		if registry.Username != "" {
			settings += fmt.Sprintf("\n[%s.registry.configs.%s.auth]\nusername = %s\npassword = %s\n",
				cri, tomlString(apiHost(host)), tomlString(registry.Username), tomlString(string(registry.Password)))
		}
		if registry.CAFile != "" {
			authority, err := os.ReadFile(registry.CAFile)
			if err != nil {
				return nil, fmt.Errorf("host.registries.%s.caFile: %w", host, err)
			}
			files = append(files, file{path: dir + "/ca.crt", content: string(authority)})
		}
		if registry.CAFile != "" || len(registry.Mirrors) > 0 {
			files = append(files, file{path: dir + "/hosts.toml", content: registryHosts(cfg.Host.Registries, host)})
		}
	}
	if variables := proxyVariables(cfg); len(variables) > 0 {
		text, escaper := header, strings.NewReplacer(`\`, `\\`, `"`, `\"`, "$", `\$`, "`", "\\`")
		for _, variable := range variables {
			name, value, _ := strings.Cut(variable, "=")
			text += name + `="` + escaper.Replace(value) + "\"\n"
		}
		files = append(files, file{path: proxyEnvFile, content: text, secret: true})
	}
	return append(files, file{path: "/etc/containerd/config.toml", content: header + settings, secret: true}), nil
}

func registryHosts(registries map[string]config.Registry, host string) string {
	authority := func(host string) string {
		if registries[host].CAFile == "" {
			return ""
		}
		return "ca = " + tomlString(registryDir+"/"+host+"/ca.crt") + "\n"
	}
	text := header + "server = " + tomlString("https://"+apiHost(host)) + "\n" + authority(host)
	for _, mirror := range registries[host].Mirrors {
		_, address, _ := strings.Cut(mirror, "://")
		mirrorHost, path, _ := strings.Cut(address, "/")
		text += "\n[host." + tomlString(mirror) + "]\ncapabilities = [\"pull\", \"resolve\"]\n" + authority(mirrorHost)
		// A path such as /v2/proxy-cache already holds the API's root.
		if strings.HasPrefix(path, "v2/") {
			text += "override_path = true\n"
		}
	}
	return text
}

// apiHost is the host that containerd talks to, and looks up credentials by.
func apiHost(registry string) string {
	if registry == "docker.io" {
		return "registry-1.docker.io"
	}
	return registry
}

// tomlString relies on a JSON string being a TOML string too, but for DEL.
func tomlString(text string) string {
	quoted, _ := json.Marshal(text) // A string always encodes.
	return strings.ReplaceAll(string(quoted), "\x7f", `\u007f`)
}

// proxyVariables returns NAME=VALUE for each variable, or nothing without a proxy.
func proxyVariables(cfg *config.Stack) []string {
	proxy := cfg.Host.Proxy
	if proxy.HTTP == "" && proxy.HTTPS == "" {
		return nil
	}
	local := []string{
		"localhost", "127.0.0.1", ".svc", ".cluster.local", cfg.Kubernetes.PodCIDR, cfg.Kubernetes.ServiceCIDR,
	}
	direct := append(local, proxy.NoProxy...)
	for _, node := range cfg.Nodes {
		direct = append(direct, node.Address)
	}
	return []string{
		"http_proxy=" + string(proxy.HTTP),
		"https_proxy=" + string(proxy.HTTPS),
		"no_proxy=" + strings.Join(direct, ","),
	}
}
