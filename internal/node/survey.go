package node

import (
	"context"
	_ "embed"
	"fmt"
	"maps"
	"net/netip"
	"path"
	"slices"
	"strconv"
	"strings"
	"time"
)

//go:embed survey.sh
var surveyScript string

// survey is what one look at a machine found.
type survey struct {
	distribution, release      string // as in os-release: "ubuntu", "24.04"
	arch, hostname             string
	resolves                   bool   // by /etc/hosts
	canonical                  string // its full name, as the resolver has it
	cpus                       int64
	memory, freeDisk, diskSize int64 // bytes
	skew                       time.Duration
	synchronised               bool
	kvm, swap                  bool
	ufw, selinux               bool

	interfaces map[string]string // by address
	routes     []route
	// source is the address that the default route leaves from.
	source string

	ports, processes, units, packages, modules, paths []string
	// flags are an x86 CPU's, and absent the modules that this kernel cannot load.
	flags, absent []string
	// guests are Nova's, and filled the guests' folders that hold files.
	guests, filled []string

	sysctls map[string]string
	loops   map[string]string // backing files by device
	hashes  map[string]string // SHA-256 by path
	stamps  map[string]string // by part
	journal map[string][]string
	// record is the settings with which kubeadm was first started.
	record map[string]string
}

type route struct {
	to     netip.Prefix
	device string
}

func (s *survey) has(path string) bool    { return slices.Contains(s.paths, path) }
func (s *survey) active(unit string) bool { return slices.Contains(s.units, unit) }

// started says that stackctl has run kubeadm here, and joined that it finished.
func (s *survey) started() bool { return len(s.record) > 0 }
func (s *survey) joined() bool  { return s.has(joinedMarker) }

func (m *machine) takeSurvey(ctx context.Context) (survey, error) {
	paths := append(signsOfKubernetes(), systemdMarker, joinedMarker, stateDir, loopFile)
	script := fmt.Sprintf("state=%s sysctls='%s' paths='%s' folders='%s' modules='%s'\n%s",
		stateDir, strings.Join(slices.Sorted(maps.Keys(sysctls())), " "), strings.Join(paths, " "),
		strings.Join(guestFolders(), " "),
		strings.Join(slices.Concat(baseModules(), switchModules(), []string{cephModule}), " "), surveyScript)
	before := time.Now()
	output, err := m.run(ctx, script)
	if err != nil {
		return survey{}, err
	}
	return parseSurvey(output, before, time.Now()), nil
}

// sections holds the words of each line of each section.
type sections map[string][][]string

func splitSections(output string) sections {
	found, name := sections{}, ""
	for line := range strings.Lines(output) {
		if words := strings.Fields(line); len(words) == 2 && words[0] == "==" {
			name = words[1]
		} else if len(words) > 0 {
			found[name] = append(found[name], words)
		}
	}
	return found
}

// column returns word i of each line that has one.
func (s sections) column(name string, i int) []string {
	var words []string
	for _, line := range s[name] {
		if i < len(line) {
			words = append(words, line[i])
		}
	}
	return words
}

// word returns word i of the last line.
func (s sections) word(name string, i int) string {
	if words := s.column(name, i); len(words) > 0 {
		return words[len(words)-1]
	}
	return ""
}

// number is zero for what the machine did not report, which preflight then finds too small.
func (s sections) number(name string, i int) int64 {
	number, _ := strconv.ParseInt(s.word(name, i), 10, 64)
	return number
}

// pairs splits each line at the first separator.
func (s sections) pairs(name, separator string, add func(key, value string)) {
	for _, line := range s[name] {
		if key, value, ok := strings.Cut(strings.Join(line, " "), separator); ok {
			add(key, value)
		}
	}
}

// parseSurvey reads the output of survey.sh, which ran between two times of our own clock.
func parseSurvey(output string, before, after time.Time) survey {
	in := splitSections(output)
	s := survey{
		arch:     strings.NewReplacer("x86_64", "amd64", "aarch64", "arm64").Replace(in.word("arch", 0)),
		hostname: in.word("hostname", 0), resolves: len(in["resolves"]) > 0, canonical: in.word("canonical", 2),
		cpus: in.number("cpus", 0), memory: in.number("memory", 1) << 10, freeDisk: in.number("disk", 3) << 10,
		diskSize: in.number("disk", 1) << 10, flags: slices.Concat(in["flags"]...),
		absent: in.column("absent", 0), filled: in.column("filled", 0),
		synchronised: in.word("synchronised", 0) == "yes",
		kvm:          len(in["kvm"]) > 0, swap: len(in["swap"]) > 0, ufw: len(in["ufw"]) > 0,
		selinux:   in.word("selinux", 0) == "1",
		processes: in.column("processes", 0), units: in.column("units", 0),
		modules: in.column("modules", 0), paths: in.column("paths", 0),
		sysctls: map[string]string{}, loops: map[string]string{}, hashes: map[string]string{},
		stamps: map[string]string{}, journal: map[string][]string{}, record: map[string]string{},
	}
	clock := time.Unix(in.number("time", 0), 0)
	s.skew = max(before.Sub(clock), clock.Sub(after), 0).Truncate(time.Second)

	release := map[string]string{}
	in.pairs("release", "=", func(key, value string) { release[key] = strings.Trim(value, `"'`) })
	s.distribution, s.release = release["ID"], release["VERSION_ID"]
	in.pairs("packages", " ", func(name, status string) {
		if status == "installed" {
			s.packages = append(s.packages, name)
		}
	})
	in.pairs("sysctls", " = ", func(key, value string) { s.sysctls[key] = value })
	in.pairs("record", "=", func(key, value string) { s.record[key] = value })
	in.pairs("hashes", " ", func(hash, file string) { s.hashes[file] = hash })
	in.pairs("loops", "/loop/backing_file:", func(block, file string) { s.loops["/dev/"+path.Base(block)] = file })
	in.pairs("stamps", "/stamp:", func(dir, stamp string) { s.stamps[path.Base(dir)] = stamp })
	in.pairs("journal", "/files:", func(dir, file string) {
		s.journal[path.Base(dir)] = append(s.journal[path.Base(dir)], file)
	})
	for _, file := range in.column("guests", 0) {
		s.guests = append(s.guests, strings.TrimSuffix(path.Base(file), ".xml"))
	}
	s.readNetwork(in)
	return s
}

func (s *survey) readNetwork(in sections) {
	for _, listener := range in.column("ports", 3) {
		s.ports = append(s.ports, listener[strings.LastIndex(listener, ":")+1:])
	}
	defaultDevice := ""
	for _, line := range in["routes"] {
		device, to := wordAfter(line, "dev"), line[0]
		if !strings.Contains(to, "/") {
			to += "/32"
		}
		if prefix, err := netip.ParsePrefix(to); err == nil {
			s.routes = append(s.routes, route{prefix, device})
		} else if line[0] == "default" && defaultDevice == "" {
			defaultDevice, s.source = device, wordAfter(line, "src")
		}
	}
	s.interfaces = map[string]string{}
	for _, line := range in["addresses"] {
		if address, _, _ := strings.Cut(wordAfter(line, "inet"), "/"); address != "" {
			s.interfaces[address] = line[1]
			if s.source == "" && line[1] == defaultDevice {
				s.source = address
			}
		}
	}
}

func wordAfter(words []string, word string) string {
	if i := slices.Index(words, word); i >= 0 && i+1 < len(words) {
		return words[i+1]
	}
	return ""
}
