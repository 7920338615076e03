package config

import (
	"cmp"
	"slices"
	"strings"
)

// maxStageName is Helm's limit on the name of a release.
const maxStageName = 53

func (s *Stack) validateStages(p *problems, catalogue []string) {
	if len(s.Stages) > MaxStages {
		p.add("stages", "%d stages are over the limit of %d", len(s.Stages), MaxStages)
		return
	}
	nodeStages := []string{"host", "kubernetes"}
	builtIn := slices.Concat(catalogue, nodeStages)
	known := slices.Clone(builtIn)
	for name, stage := range sorted(s.Stages) {
		if stage.Own() {
			known = append(known, name)
		}
	}
	for name, stage := range sorted(s.Stages) {
		key := child("stages", name)
		switch {
		case p.full():
			return
		case stage.Own():
			if slices.Contains(nodeStages, name) || s.Profile != ProfileNone && slices.Contains(builtIn, name) {
				p.add(key, "a built-in stage has this name; give your own chart or manifests another")
			}
			stage.validateOwn(p, key, name)
		case !slices.Contains(builtIn, name):
			p.add(key, "unknown stage%s", cmp.Or(Suggest(name, known), "; a stage of your own needs chart or manifests"))
		case stage.Namespace != "":
			p.add(key+".namespace", "a built-in stage keeps its own namespace")
		}
		for edge, others := range sorted(map[string][]string{"needs": stage.Needs, "uses": stage.Uses}) {
			for i, other := range others {
				if _, declared := s.Stages[other]; !declared && !p.full() && !slices.Contains(builtIn, other) {
					p.add(item(child(key, edge), i), "unknown stage %q%s", other, Suggest(other, known))
				}
			}
		}
		for i, patch := range stage.Patches {
			if patch.Path == "" {
				p.require(item(key+".patches", i)+".patch", patch.Patch)
			}
		}
		for i, wait := range stage.Wait {
			wait.validate(p, item(key+".wait", i))
		}
	}
}

func (s Stage) validateOwn(p *problems, key, name string) {
	if !isDNSLabel(name) || len(name) > maxStageName {
		p.add(key, "a stage's name must be at most %d lower-case letters, digits and inner hyphens", maxStageName)
	}
	p.dnsLabel(key+".namespace", s.Namespace)
	if s.Version != "" && (s.Chart == nil || s.Chart.Path != "") {
		p.add(key+".version", "only a built-in stage or a remote chart has versions to choose from")
	}
	switch chart := s.Chart; {
	case chart == nil:
		p.exists(key+".manifests", s.Manifests)
		if len(s.Values) > 0 {
			p.add(key+".values", "manifests take no values; use patches")
		}
	case chart.Path != "":
		p.exists(key+".chart", chart.Path)
	case chart.OCI != "":
		if host, repository, _ := strings.Cut(strings.TrimPrefix(chart.OCI, "oci://"), "/"); host == "" || repository == "" {
			p.add(key+".chart", "expected oci://HOST/NAME")
		}
	case *chart == Chart{}:
		p.add(key+".chart", "expected a path, oci://HOST/NAME or {repo, name, version}")
	default:
		p.require(key+".chart.repo", chart.Repo)
		p.webURL(key+".chart.repo", chart.Repo)
		p.require(key+".chart.name", chart.Name)
	}
}

func (w Wait) validate(p *problems, key string) {
	p.dnsLabel(key+".namespace", w.Namespace)
	p.dnsLabel(key+".service", w.Service)
	resource, name, _ := strings.Cut(w.Resource, "/")
	switch {
	case w.Service != "":
		if w.Condition != "" {
			p.add(key+".condition", "a service has no condition; it is ready with one ready endpoint")
		}
	case w.Resource == "":
		p.add(key, "needs resource or service")
	case !isDNSName(resource) || name == "" || strings.Contains(name, "/"):
		p.add(key+".resource", "%q is not PLURAL.GROUP/NAME, such as certificates.cert-manager.io/main", w.Resource)
	}
}
