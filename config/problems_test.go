package config_test

import (
	"errors"
	"fmt"
	"os"
	"strings"
	"testing"

	"github.com/stackctl/stackctl/config"
)

func aliasBomb() string {
	text := "x-0: &a0 [a]\n"
	for i := 1; i < 30; i++ {
		text += fmt.Sprintf("x-%d: &a%d [*a%d, *a%[3]d, *a%[3]d, *a%[3]d]\n", i, i, i-1)
	}
	return text
}

// mistakes maps what follows the three lines of header to the one error it must give.
func mistakes() map[string]string {
	return map[string]string{
		"netwrok: {}":                    `4: netwrok: unknown key; did you mean "network"?`,
		"cluster:\n  name: a":            `5: cluster.name: unknown key; expected one of uid`,
		"region: a\nregion: b":           `5: duplicate key "region", first on line 4`,
		"region: a b":                    `4: region: "a b" may hold only`,
		"region: {{ a }}":                `4: `,
		"profile: AIO":                   `4: profile: unknown value "AIO"; did you mean "aio"?`,
		"profile: ha":                    `1: storage: profile ha needs one of`,
		"network: [a]":                   `4: network: expected a mapping, found a list`,
		"network: {vip: 192.0.2.300}":    `4: network.vip: "192.0.2.300" is not an IP address`,
		"network: {vrid: 051}":           `4: network.vrid: expected a plain decimal number`,
		"network: {vrid: 256}":           `4: network.vrid: must be between 1 and 255`,
		"network: {gateway: 1.2.3.0/24}": `4: network.gateway: "1.2.3.0/24" is not a host's`,
		"hostnames: {dashboard: a/b}":    `4: hostnames.dashboard: "a/b" is not a DNS name`,
		"a: b\n\tc":                      `invalid YAML`,
		"network:\n\tvip: a":             `line 5 is indented with a tab`,
		"region:\u00a0a\nprofile: ha":    `line 4 holds a no-break space`,
		"```":                            `remove the Markdown fence`,
		"\nregion: \x01":                 `5: invalid YAML`,
		"---\nregion: a":                 `4: a second YAML document`,
		"x-a: &a [*a]":                   `4: this alias refers to a value that contains it`,
		"tls: {acme: {email: nobody}}":   `4: tls.acme.email: "nobody" is not an email address`,
		"images: {prefix: https://a.b}":  `4: images.prefix: expected an image reference`,

		"tls: {ca: {certificate: a, key: b}}":                                       `4: tls.ca: tls: failed to find any PEM data`,
		"storage: {none: true, ceph: {devices: [/dev/vdb]}}":                        `4: storage.ceph: give either none or ceph, not both`,
		"storage:\n  ceph:\n    devices:\n    - /dev/sd*":                           `7: storage.ceph.devices[0]: "/dev/sd*" is not the path of one device`,
		"storage: {ceph: {}}":                                                       `4: storage.ceph.devices: list the devices`,
		"storage: {ceph: {loopFileGiB: 20}}":                                        `4: storage.ceph.loopFileGiB: needs nodes`,
		"storage: {ceph: {loopFileGiB: 4}}\nnodes: [{name: a, address: 192.0.2.1}]": `4: storage.ceph.loopFileGiB: Ceph takes no device under 5`,
		"storage: {claims: {driver: rbd}}":                                          `4: storage.claims.driver: rbd needs`,
		"database: {existing: {host: a, password: 'a b'}}":                          `4: database.existing.password: must not contain a space`,
		"database: {existing: {host: a, password: {env: _U}}}":                      `4: database.existing.password: the environment variable _U is not set`,

		"stages: {keystoen: {enabled: false}}":     `4: stages.keystoen: unknown stage; did you mean "keystone"?`,
		"stages:\n  billing:":                      `5: stages.billing: unknown stage; a stage of your own needs chart or manifests`,
		"stages: {nova: {uses: [certmanager]}}":    `4: stages.nova.uses[0]: unknown stage "certmanager"; did you mean "cert-manager"?`,
		"stages: {nova: {enabled: off}}":           `4: stages.nova.enabled: expected true or false`,
		"stages: {nova: {timeout: 300}}":           `4: stages.nova.timeout: expected a duration`,
		"stages: {nova: {chart: .}}":               `4: stages.nova: a built-in stage has this name`,
		"stages: {nova: {namespace: a}}":           `4: stages.nova.namespace: a built-in stage keeps`,
		"stages: {nova: {valuesFiles: [absent]}}":  `4: stages.nova.valuesFiles[0]: open `,
		"stages: {nova: {wait: [{resource: a}]}}":  `4: stages.nova.wait[0].resource: "a" is not PLURAL.GROUP/NAME`,
		"stages: {nova: {patches: [{}]}}":          `4: stages.nova.patches[0].patch: is required`,
		"stages: {My_Stage: {chart: .}}":           `4: stages.My_Stage: a stage's name must be`,
		"stages: {a: {chart: ./absent}}":           `4: stages.a.chart: stat `,
		"stages: {a: {chart: {name: a}}}":          `4: stages.a.chart.repo: is required`,
		"stages: {a: {manifests: ., values: {a}}}": `4: stages.a.values: manifests take no values`,
	}
}

func TestEachMistakeIsNamedWithFileAndLine(t *testing.T) {
	for text, want := range mistakes() {
		_, err := parse(header + text)
		if err == nil || !strings.HasPrefix(err.Error(), "c.yaml:") || !strings.Contains(err.Error(), want) {
			t.Errorf("%q: want %s\ngot %v", text, want, err)
		}
	}
}

func TestAllMistakesComeAtOnceEachInItsOwnFile(t *testing.T) {
	_, err := config.ParseFiles([]config.File{
		{Name: "a.yaml", Data: []byte("apiVersion: stackctl/v2\nkind: Stack\ndomain: a.test\nregoin: a\n")},
		{Name: "b.yaml", Data: []byte("stages:\n  nova: {needs: [orcc]}\ndomain: 192.0.2.1\n")},
	}, catalogue())
	equal(t, strings.Split(fmt.Sprint(err), "\n"), []string{
		`a.yaml:1: apiVersion: unknown value "stackctl/v2"; did you mean "stackctl/v1"?`,
		`a.yaml:4: regoin: unknown key; did you mean "region"?`,
		`b.yaml:2: stages.nova.needs[0]: unknown stage "orcc"; did you mean "orc"?`,
		`b.yaml:3: domain: must be a DNS name, not an address; without DNS, try 192.0.2.1.nip.io`,
	})
}

func TestALaterCheckCanNameTheLine(t *testing.T) {
	stack := mustParse(t, header+"stages:\n  nova: {values: {a: 1}}")
	equal(t, stack.Problem("stages.nova.values.a", "is %d", 1).Error(), "c.yaml:5: stages.nova.values.a: is 1")
}

func TestInputBeyondALimitIsRefused(t *testing.T) {
	for want, text := range map[string]string{
		"the file is over the limit of 4 MiB": strings.Repeat("#", config.MaxFileSize+1),
		"aliases expanded":                    aliasBomb(),
		"limit of 100 levels":                 "x-a: " + strings.Repeat("[", 200) + strings.Repeat("]", 200),
		"stages are over the limit of 5000":   chainOfStages(config.MaxStages + 1),
		"stopped after 100 problems":          strings.ReplaceAll(chainOfStages(200), "needs: [s", "needs: [x"),
	} {
		if _, err := parse(text); !strings.Contains(fmt.Sprint(err), want) {
			t.Errorf("want %s, got %.200v", want, err)
		}
	}
	if _, err := config.Load([]string{"/dev/zero"}, nil); !strings.Contains(fmt.Sprint(err), "over the limit") {
		t.Errorf("an endless file: got %v", err)
	}
}

func FuzzParse(f *testing.F) {
	example, err := os.ReadFile("testdata/stackctl.yaml")
	if err != nil {
		f.Fatal(err)
	}
	f.Add(string(example))
	f.Add(aliasBomb())
	for text := range mistakes() {
		f.Add(header + text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		if strings.Contains(text, "valuesFiles") || strings.Contains(text, "path") || strings.Contains(strings.ReplaceAll(text, "profile", ""), "file") {
			t.Skip("a made-up path could name any file of this machine")
		}
		stack, err := parse(text)
		if err == nil {
			if storage := stack.Storage; storage.None == (storage.Ceph != nil || storage.ExistingCeph != nil) {
				t.Errorf("not exactly one storage choice: %+v", storage)
			}
		} else if problem, ok := errors.AsType[config.Problem](err); !ok || problem.Line < 1 {
			t.Errorf("an error without a line: %v", err)
		}
	})
}
