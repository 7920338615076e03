package redact

import (
	"maps"
	"path"
	"slices"
	"strconv"
	"strings"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/stackctl/stackctl/internal/redact/pattern"
	"github.com/stackctl/stackctl/manifests"
)

func (m *matcher) changedEntries(before, after *unstructured.Unstructured, builtIn bool) string {
	old, now := manifests.Texts(before), manifests.Texts(after)
	var text string
	for _, change := range changesOf(old, now) {
		key, details := change.name, ""
		switch {
		case builtIn && isOpenStackFile(after.GetName(), key, old[key]) &&
			isOpenStackFile(after.GetName(), key, now[key]):
			details = m.changedFile(old[key], now[key])
		case isSettingsFile(key):
			details = m.changedSettings(key, old[key], now[key])
		}
		if details == "" {
			text += "  " + m.maskDistinct(key) + ": " + Mask + change.how + "\n"
		} else {
			text += "  " + m.maskDistinct(key) + ":\n" + details
		}
	}
	return text
}

// isOpenStackFile reports whether an entry of a Secret is read by oslo.config, oslo.policy or Horizon. Only there are
// the names of secret settings known well enough to show the others.
func isOpenStackFile(secret, key, text string) bool {
	switch {
	case !pattern.OpenStackName(secret) && !pattern.OpenStackName(key):
		return false
	case key == "local_settings", strings.HasSuffix(key, "policy.yaml"):
		return true
	case path.Ext(key) != ".conf" && path.Ext(key) != ".ini":
		return false
	}
	// Apache's and RabbitMQ's files have the same extension, but no sections.
	for line := range strings.Lines(text) {
		line = strings.TrimSpace(line)
		if line != "" && line[0] != '#' {
			return pattern.Section().MatchString(line)
		}
	}
	return true
}

func (m *matcher) changedFile(before, after string) string {
	before, after = strings.TrimSuffix(before, "\n"), strings.TrimSuffix(after, "\n")
	old, now := m.maskLines(before), m.maskLines(after)
	oldMasked, oldPlain := setOf(old), setOf(strings.Split(before, "\n"))
	for i, line := range strings.Split(after, "\n") {
		if !oldPlain[line] && oldMasked[now[i]] {
			now[i] += differs
		}
	}
	return changedLines(old, now)
}

func setOf(lines []string) map[string]bool {
	set := make(map[string]bool, len(lines))
	for _, line := range lines {
		set[line] = true
	}
	return set
}

// changedSettings names the settings that changed, and shows no value.
func (m *matcher) changedSettings(file, before, after string) string {
	var text string
	for _, change := range changesOf(m.settingsByName(file, before), m.settingsByName(file, after)) {
		if change.name == "" {
			change = difference{"other lines", differs}
		}
		text += "    " + change.name + ": " + Mask + change.how + "\n"
	}
	return text
}

// settingsByName puts under the empty name all that has no name fit to show.
func (m *matcher) settingsByName(file, text string) map[string]string {
	settings, readable := lineSettings(text), true
	if isTreeFile(file) {
		settings, readable = treeSettings(text)
	}
	if !readable {
		return map[string]string{"": text}
	}
	values := map[string]string{}
	for _, setting := range settings {
		name := strings.Join(setting.path, ".")
		value := strconv.Quote(name) + strconv.Quote(setting.value)
		// A file may use tokens as its keys.
		if slices.ContainsFunc(setting.path, func(part string) bool { return !pattern.Spelled(part) }) {
			name = ""
		}
		values[m.maskDistinct(name)] += value
	}
	return values
}

type difference struct{ name, how string }

func changesOf(before, after map[string]string) (changes []difference) {
	names := slices.AppendSeq(slices.Collect(maps.Keys(before)), maps.Keys(after))
	slices.Sort(names)
	for _, name := range slices.Compact(names) {
		old, was := before[name]
		now, is := after[name]
		switch {
		case !was:
			changes = append(changes, difference{name, " (added)"})
		case !is:
			changes = append(changes, difference{name, " (removed)"})
		case old != now:
			changes = append(changes, difference{name, differs})
		}
	}
	return changes
}
