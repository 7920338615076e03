package charts

import (
	"cmp"
	"context"
	"encoding/base64"
	"encoding/json"
	"regexp"
	"slices"
	"strings"

	apierrors "k8s.io/apimachinery/pkg/api/errors"

	"github.com/stackctl/stackctl/config"
	"github.com/stackctl/stackctl/kube"
	"github.com/stackctl/stackctl/manifests"
)

// entry names one value of a Secret.
type entry struct{ namespace, secret, key string }

func (r *Release) secretTexts() map[entry]string {
	texts := map[entry]string{}
	for _, object := range r.all() {
		if kube.RefOf(object).Is("Secret") {
			for key, text := range manifests.Texts(object) {
				texts[entry{cmp.Or(object.GetNamespace(), r.record.Namespace), object.GetName(), key}] = text
			}
		}
	}
	return texts
}

// keepGenerated renders again with the random values that the cluster's Secrets already hold, so that a password
// that the chart has made is never made again, and all that derives from it still fits.
func (r rendering) keepGenerated(ctx context.Context, fresh *Release) (*Release, error) {
	if !fresh.random {
		return fresh, nil
	}
	freshTexts := fresh.secretTexts()
	live, err := changedTexts(ctx, r.cluster, freshTexts)
	if err != nil || len(live) == 0 {
		return fresh, err
	}
	r.dice = &dice{}
	shown, err := r.run(ctx)
	if err != nil {
		return nil, err
	}
	shownTexts, values := shown.secretTexts(), slices.Clone(r.dice.thrown)
	for turn, thrown := range r.dice.thrown {
		for at, liveText := range live {
			if earlier, found := counterpart(thrown, r.dice.thrown, shownTexts[at], liveText); found {
				values[turn] = earlier
			}
		}
	}
	r.dice = &dice{loaded: values}
	kept, err := r.run(ctx)
	if err != nil {
		return nil, err
	}
	// A random value that was hashed or cut cannot be found again. Then the entry that it became is kept whole.
	word, patches := regexp.MustCompile(`^[\w+/=-]+$`), slices.Clone(r.request.Patches)
	for at, text := range kept.secretTexts() {
		random := text != freshTexts[at] && text == shownTexts[at]
		if random && len(text) == len(live[at]) && word.MatchString(text) {
			patches = append(patches, at.patch(live[at]))
		}
	}
	if len(patches) > len(r.request.Patches) {
		r.request.Patches, r.dice = patches, &dice{loaded: values}
		if kept, err = r.run(ctx); err != nil {
			return nil, err
		}
	}
	kept.record.Chart = fresh.record.Chart
	return kept, nil
}

// changedTexts returns the cluster's values of the entries that would change.
func changedTexts(ctx context.Context, client *kube.Client, wanted map[entry]string) (map[entry]string, error) {
	changed, secrets := map[entry]string{}, map[entry]map[string][]byte{}
	for at, text := range wanted {
		secret := entry{namespace: at.namespace, secret: at.secret}
		if _, read := secrets[secret]; !read && at.secret != "" {
			data, err := client.SecretData(ctx, at.namespace, at.secret)
			if err != nil && !apierrors.IsNotFound(err) {
				return nil, err
			}
			secrets[secret] = data
		}
		if live := string(secrets[secret][at.key]); live != "" && live != text {
			changed[at] = live
		}
	}
	return changed, nil
}

// counterpart returns what stands in the live text where the rendered one has a thrown value.
func counterpart(value string, thrown []string, rendered, live string) (string, bool) {
	if value == "" {
		return "", false
	}
	if rendered == value {
		return live, true
	}
	start := strings.Index(rendered, value)
	if start < 0 {
		plainRendered, renderedErr := base64.StdEncoding.DecodeString(rendered)
		plainLive, liveErr := base64.StdEncoding.DecodeString(live)
		if rendered == "" || renderedErr != nil || liveErr != nil {
			return "", false
		}
		return counterpart(value, thrown, string(plainRendered), string(plainLive))
	}
	// The whole line tells best where the value is. If a setting on it has changed, the nearest words may still do.
	before, after := rendered[:start], rendered[start+len(value):]
	before, after = before[strings.LastIndexByte(before, '\n')+1:], strings.SplitN(after, "\n", 2)[0]
	nearBefore, nearAfter := regexp.MustCompile(`\w*\W*$`).FindString(before), after[:min(len(after), 1)]
	for _, around := range [][2]string{
		{`(?m)^` + literally(before, thrown), literally(after, thrown) + `$`},
		{`(?m)` + literally(nearBefore, thrown), regexp.QuoteMeta(nearAfter) + endIfEmpty(nearAfter)},
	} {
		pattern, err := regexp.Compile(around[0] + `(.+?)` + around[1])
		if err != nil {
			continue
		}
		if matches := pattern.FindAllStringSubmatch(live, 2); len(matches) == 1 {
			return matches[0][1], true
		}
	}
	return "", false
}

func endIfEmpty(text string) string {
	if text == "" {
		return "$"
	}
	return ""
}

// literally is the pattern for a text in which the thrown values may be anything.
func literally(text string, thrown []string) string {
	pattern := regexp.QuoteMeta(text)
	for _, value := range thrown {
		if value != "" {
			pattern = strings.ReplaceAll(pattern, regexp.QuoteMeta(value), ".+?")
		}
	}
	return pattern
}

// patch sets the entry. stringData outweighs data, whichever the chart uses.
func (e entry) patch(text string) config.Patch {
	encoded, _ := json.Marshal(config.Values{
		"apiVersion": "v1", "kind": "Secret",
		"metadata": config.Values{"name": e.secret}, "stringData": config.Values{e.key: text},
	})
	return config.Patch{Patch: string(encoded)}
}
