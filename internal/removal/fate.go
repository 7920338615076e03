// Package removal is the one way in which objects leave a stage, whether it drops them or is itself removed.
package removal

// Fate is what becomes of an object that its stage no longer wants.
type Fate int

// The fates.
const (
	// Forget takes it off the stage's record and leaves it alone.
	Forget Fate = iota
	// Postpone leaves it among the dropped, to be looked at again.
	Postpone
	// Spare records it as data that the stage keeps.
	Spare
	// Delete deletes it.
	Delete
)

// Facts are all that decides an object's fate.
type Facts struct {
	// Ours says that it exists, and shows that stackctl made or adopted it.
	Ours bool
	// Held says that another stage has applied it or keeps it, and Wanted that a stage of the config wants it, or may.
	Held, Wanted bool
	// InUse says that another stage runs on it.
	InUse bool
	// Data cannot be rendered again. A Key also opens data that other stages hold.
	Data, Key bool
}

// Reach is how much a removal may destroy.
type Reach int

// The reaches.
const (
	// NoData spares all data.
	NoData Reach = iota
	// StageData takes a stage's data, but not the keys to its rows in a database that stays.
	StageData
	// AllData takes those too, as no stage is left.
	AllData
)

// FateOf deletes only what is ours, serves nobody else, and is either no data or within reach.
func FateOf(f Facts, reach Reach) Fate {
	switch {
	case !f.Ours || f.Held:
		return Forget
	case f.Wanted:
		return Postpone
	case f.Key && reach < AllData, f.Data && (reach == NoData || f.InUse):
		return Spare
	case f.InUse:
		return Postpone
	}
	return Delete
}
