package model

import (
	"cmp"
	"flag"
	"fmt"
	"strconv"
	"strings"
	"testing"

	"github.com/stackctl/stackctl/test/harness"
)

var (
	seeds   = flag.String("seeds", "1-5", "the sequences to run, such as 7,94,100-200")
	program = flag.String("program", "", "the absolute path of another stackctl to test")
)

// A sandbox costs as much as several sequences, so a second one pays only in a long run.
const manySeeds = 100

func TestMain(m *testing.M) { harness.Main(m) }

func TestTheRulesHold(t *testing.T) {
	all := parseSeeds(t, *seeds)
	shares := min(2, 1+len(all)/manySeeds)
	for share := range shares {
		t.Run(fmt.Sprint("sandbox ", share), func(t *testing.T) {
			t.Parallel()
			c := newCluster(t)
			for i := share; i < len(all); i += shares {
				t.Run(fmt.Sprint("seed ", all[i]), func(t *testing.T) { newSequence(t, c, all[i]).play() })
			}
		})
	}
}

func parseSeeds(t *testing.T, list string) (all []uint64) {
	for part := range strings.SplitSeq(list, ",") {
		from, to, _ := strings.Cut(part, "-")
		first, firstErr := strconv.ParseUint(from, 10, 32)
		last, lastErr := strconv.ParseUint(cmp.Or(to, from), 10, 32)
		if firstErr != nil || lastErr != nil || last < first {
			t.Fatalf("-seeds: %q is neither a number nor a range", part)
		}
		for seed := first; seed <= last; seed++ {
			all = append(all, seed)
		}
	}
	return all
}
