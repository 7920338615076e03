package model

import (
	"slices"
	"strings"
)

// edit makes one random change to the config or, as someone else, to the cluster.
func (s *sequence) edit() {
	edits := []func(*stage) bool{
		s.changeValue, s.changeValue, s.addItem, s.dropItem, s.move, s.move, s.share, s.rename, s.emptyStage,
		s.dropStage, s.changeNamespace, s.switchConfig, s.addForeign, s.wantForeign, s.drift,
	}
	for done := false; !done; {
		done = pick(s, edits)(pick(s, s.config.stages))
	}
}

func (s *sequence) addStage() {
	added := &stage{name: s.fresh("s"), namespace: foundNamespace, chart: s.chance(50), items: objects{}}
	if s.chance(25) {
		added.namespace = newNamespace
	}
	for range 2 + s.dice.IntN(2) {
		item, value := s.newItem(added)
		added.items[item] = value
	}
	s.config.stages = append(s.config.stages, added)
	s.note("%s gets the stage %s", s.config.file, added)
}

func (s *sequence) newItem(in *stage) (item ref, value string) {
	// A CRD costs the API server more than all else, so Widgets are rare.
	kind := pick(s, []string{
		configMap, configMap, configMap, secret, secret, secret, statefulSet, statefulSet, claim, namespace, widget,
	})
	switch {
	case kind == namespace:
		return ref{kind: kind, name: in.namespace}, ""
	case kind == secret && in.chart && s.chance(50):
		return ref{kind: kind, name: s.fresh("password")}, random
	}
	return ref{kind: kind, name: s.fresh("o")}, s.fresh("v")
}

// pickItem picks among the items that fit.
func (s *sequence) pickItem(in *stage, fits func(item ref, value string) bool) (item ref, found bool) {
	items := slices.DeleteFunc(sorted(in.items), func(item ref) bool { return !fits(item, in.items[item]) })
	if len(items) == 0 {
		return item, false
	}
	return pick(s, items), true
}

func editable(item ref, value string) bool { return !item.communal() && value != random }

func (s *sequence) changeValue(in *stage) bool {
	item, found := s.pickItem(in, editable)
	if found {
		in.items[item] = s.fresh("v")
		s.note("%s changes %s to %s", in.name, item, in.items[item])
	}
	return found
}

func (s *sequence) addItem(in *stage) bool {
	item, value := s.newItem(in)
	in.items[item] = value
	s.note("%s gets %s %s", in.name, item, value)
	return true
}

func (s *sequence) dropItem(in *stage) bool {
	item, found := s.pickItem(in, func(ref, string) bool { return true })
	if found {
		delete(in.items, item)
		s.note("%s drops %s", in.name, item)
	}
	return found
}

func (s *sequence) move(from *stage) bool {
	to := pick(s, s.config.stages)
	item, found := s.pickItem(from, func(_ ref, value string) bool { return to != from && (value != random || to.chart) })
	if found {
		to.items[item] = from.items[item]
		delete(from.items, item)
		s.note("%s moves from %s to %s", item, from.name, to.name)
	}
	return found
}

func (s *sequence) share(to *stage) bool {
	from := pick(s, slices.Concat(s.config.stages, s.other.stages))
	item, found := s.pickItem(from, func(_ ref, value string) bool { return to != from && value != random })
	if found {
		to.items[item] = from.items[item]
		s.note("%s copies %s from %s", to.name, item, from.name)
	}
	return found
}

func (s *sequence) rename(in *stage) bool {
	name := s.fresh("s")
	s.note("%s is renamed to %s", in.name, name)
	in.name = name
	return true
}

func (s *sequence) emptyStage(in *stage) bool {
	clear(in.items)
	s.note("%s is emptied", in.name)
	return true
}

func (s *sequence) dropStage(gone *stage) bool {
	if len(s.config.stages) == 1 {
		s.addStage()
	}
	s.config.stages = slices.DeleteFunc(s.config.stages, func(other *stage) bool { return other == gone })
	s.note("%s leaves the config", gone.name)
	return true
}

func (s *sequence) changeNamespace(in *stage) bool {
	in.namespace = map[string]string{foundNamespace: newNamespace, newNamespace: foundNamespace}[in.namespace]
	s.note("%s goes to the namespace %s", in.name, in.namespace)
	return true
}

func (s *sequence) switchConfig(*stage) bool {
	s.config, s.other = s.other, s.config
	s.note("commands now use %s", s.config.file)
	if len(s.config.stages) == 0 {
		s.addStage()
		if s.chance(50) {
			s.share(s.config.stages[0])
		}
	}
	return true
}

// plant creates an object as someone else.
func (s *sequence) plant(r ref, value string) {
	s.Eventually(r.String()+" is served", func() bool {
		err := s.cluster.apply(r, value)
		s.Check(unlessGone(err))
		return err == nil
	})
	s.live = s.look()
	s.foreign[s.live[r].uid] = true
	s.note("someone creates %s", strings.TrimSpace(r.String()+" "+value))
}

func (s *sequence) addForeign(near *stage) bool {
	kind := pick(s, []string{configMap, secret})
	if has(s.live, widgets) {
		kind = widget
	}
	possible := has(s.live, ref{kind: namespace, name: near.namespace})
	if possible {
		s.plant(ref{kind, near.namespace, s.fresh("theirs")}, s.fresh("v"))
	}
	return possible
}

// wantForeign makes a stage want, with another value, an object that someone else has made.
func (s *sequence) wantForeign(in *stage) bool {
	if !has(s.live, ref{kind: namespace, name: in.namespace}) {
		return false
	}
	item := ref{kind: pick(s, []string{configMap, secret}), name: s.fresh("theirs")}
	s.plant(ref{item.kind, in.namespace, item.name}, s.fresh("v"))
	in.items[item] = s.fresh("v")
	s.note("%s gets %s %s", in.name, item, in.items[item])
	return true
}

// drift changes or deletes one of a stage's ConfigMaps by hand.
func (s *sequence) drift(in *stage) bool {
	item, found := s.pickItem(in, func(item ref, _ string) bool {
		return item.kind == configMap && has(s.owners, ref{item.kind, in.namespace, item.name})
	})
	if !found {
		return false
	}
	item.namespace = in.namespace
	if s.chance(50) {
		s.Check(s.cluster.patch(item, `{"data":{"value":"drifted"}}`))
		s.note("someone changes %s", item)
	} else {
		s.Check(s.cluster.delete(item))
		s.note("someone deletes %s", item)
	}
	s.live = s.look()
	return true
}
