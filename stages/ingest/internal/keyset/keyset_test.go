package keyset

import (
	"math/bits"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strconv"
	"testing"

	"github.com/skillmend/skillmend/pipeline/lake"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func TestSetAgreesWithAMap(t *testing.T) {
	data := must(lake.OpenWriter(t.TempDir()))
	defer data.Close()
	dir := filepath.Join(data.State(), "keys")
	random := rand.New(rand.NewPCG(1, 2))
	model := map[[2]int]bool{}
	var names []string
	for night := range 20 {
		set, tx := must(Open(dir, names)), must(data.Begin())
		for range 1 + random.IntN(3000) {
			// Group 0 is one huge trace.
			id := [2]int{max(random.IntN(400)-100, 0), random.IntN(100)}
			if id[0] == 0 {
				id[1] = random.IntN(10_000)
			}
			if isNew := must(set.Add(Of(strconv.Itoa(id[0]), strconv.Itoa(id[1])))); isNew == model[id] {
				t.Fatalf("night %d: %v is new: %t", night, id, isNew)
			}
			model[id] = true
		}
		names = must(set.Save(tx))
		must(0, tx.Commit())
		must(0, set.Close())
		if files := must(os.ReadDir(dir)); len(files) != len(names) || len(names) > bits.Len(uint(len(model))) {
			t.Fatalf("night %d: %d files for %d runs of %d keys", night, len(files), len(names), len(model))
		}
	}
}

// Past maxFences blocks, fences lie further apart than a block, and a look-up searches between them.
func TestRunWithSparseFences(t *testing.T) {
	const count = 20 * blockKeys
	defer func(limit int64) { maxFences = limit }(maxFences)
	maxFences = 3
	keys := make([]Key, count)
	for i := range keys {
		keys[i] = Key{group: uint64(i / 7), hash: uint64(2*i + 1)}
	}
	path := filepath.Join(t.TempDir(), "run")
	must(0, writeRun(path, count, keys, nil))
	r := must(openRun(path, "run"))
	defer r.file.Close()
	for _, i := range rand.New(rand.NewPCG(1, 2)).Perm(count) {
		if !must(r.has(keys[i])) || must(r.has(Key{keys[i].group, keys[i].hash - 1})) {
			t.Fatalf("wrong at key %d", i)
		}
	}
	if r.fences.len() != 3 {
		t.Errorf("%d fences", r.fences.len())
	}
}
