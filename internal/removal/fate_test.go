package removal

import "testing"

func TestWhatBecomesOfAnObjectThatAStageLetsGo(t *testing.T) {
	for name, c := range map[string]struct {
		facts Facts
		// fates are those under NoData, StageData and AllData.
		fates [3]Fate
	}{
		"settings":                      {Facts{Ours: true}, [3]Fate{Delete, Delete, Delete}},
		"someone else's":                {Facts{}, [3]Fate{Forget, Forget, Forget}},
		"a namespace that was found":    {Facts{Data: true}, [3]Fate{Forget, Forget, Forget}},
		"one that another stage has":    {Facts{Ours: true, Held: true, Data: true}, [3]Fate{Forget, Forget, Forget}},
		"one that another stage wants":  {Facts{Ours: true, Wanted: true, Data: true}, [3]Fate{Postpone, Postpone, Postpone}},
		"settings that another runs on": {Facts{Ours: true, InUse: true}, [3]Fate{Postpone, Postpone, Postpone}},
		"a claim":                       {Facts{Ours: true, Data: true}, [3]Fate{Spare, Delete, Delete}},
		"a claim that another runs on":  {Facts{Ours: true, Data: true, InUse: true}, [3]Fate{Spare, Spare, Spare}},
		"a key":                         {Facts{Ours: true, Data: true, Key: true}, [3]Fate{Spare, Spare, Delete}},
	} {
		for reach, want := range c.fates {
			if got := FateOf(c.facts, Reach(reach)); got != want {
				t.Errorf("%s, reach %d: got fate %d, want %d", name, reach, got, want)
			}
		}
	}
}
