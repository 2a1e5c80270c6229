package pipeline

import (
	"fmt"
	"maps"
	"math/rand/v2"
	"net/http"
	"slices"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/pagehouse/terraform-provider-pagehouse/internal/config"
)

// mailbox has a change feed for each folder. A read with no token gives what the folder holds, two records a page.
type mailbox struct {
	mu      sync.Mutex
	folders map[string]map[int]string
	feeds   map[string][]string
	version int
	// fullReads counts the reads that had no token.
	fullReads int
}

var folderNames = []string{"a", "b", "c"}

func newMailbox(f *fixture, byParents bool) *mailbox {
	m := &mailbox{folders: map[string]map[int]string{}, feeds: map[string][]string{}}
	for _, name := range folderNames {
		m.folders[name] = map[int]string{}
		if !byParents {
			f.Iterations = append(f.Iterations, map[string]string{"folder": name})
		}
	}
	if byParents {
		f.Parents = []config.Parent{{Dataset: f.Dataset, Bind: map[string]string{"folder": "@this"}}}
	}
	f.takes("folder", "sync")
	f.pagesByCursor()
	f.Mode, f.Key = config.Upsert, []string{"id"}
	f.DeletedWhen = []config.Condition{{Path: "gone", Is: config.IsPresent}}
	f.Incremental = &config.Incremental{TokenPath: "sync", Parameter: "sync"}
	f.answer(m.answer)
	return m
}

func (m *mailbox) answer(r *http.Request) string {
	m.mu.Lock()
	defer m.mu.Unlock()
	folder := r.FormValue("folder")
	if folder == "" {
		return `["a","b","c"]`
	}
	records := m.feeds[folder]
	if from, err := strconv.Atoi(r.FormValue("sync")); err == nil {
		records = records[from:]
	} else {
		records = slices.Sorted(maps.Values(m.folders[folder]))
	}
	skip, _ := strconv.Atoi(r.FormValue("c"))
	if skip == 0 && r.FormValue("sync") == "" {
		m.fullReads++
	}
	if records = records[skip:]; len(records) > 2 {
		return fmt.Sprintf(`{"rows":%s,"next":"%d"}`, array(records[:2]...), skip+2)
	}
	return fmt.Sprintf(`{"rows":%s,"sync":"%d"}`, array(records...), len(m.feeds[folder]))
}

// file puts a message in just these folders, or deletes it.
func (m *mailbox) file(id int, folders ...string) {
	m.version++
	for _, name := range folderNames {
		if slices.Contains(folders, name) {
			m.folders[name][id] = fmt.Sprintf(`{"id":%d,"folder":%q,"v":%d}`, id, name, m.version)
			m.feeds[name] = append(m.feeds[name], m.folders[name][id])
		} else {
			m.remove(id, name)
		}
	}
}

// shuffle moves, deletes or restores a few messages.
func (m *mailbox) shuffle(random *rand.Rand) {
	for range 6 {
		m.file(random.IntN(5), []string{"a", "b", "c", "none"}[random.IntN(4)])
	}
}

func (m *mailbox) remove(id int, folder string) {
	if _, has := m.folders[folder][id]; has {
		delete(m.folders[folder], id)
		m.feeds[folder] = append(m.feeds[folder], fmt.Sprintf(`{"id":%d,"gone":true}`, id))
	}
}

const messagesAsJSON = `SELECT concat('{"id":', id, ',"folder":"', folder, '","v":', v, '}') AS m FROM t ORDER BY m`

func (m *mailbox) messages() (all []string) {
	for _, folder := range m.folders {
		all = slices.AppendSeq(all, maps.Values(folder))
	}
	slices.Sort(all)
	return all
}

func TestUnderChangeTokensATableFollowsRecordsFromFolderToFolder(t *testing.T) {
	t.Parallel()
	for name, vary := range map[string]func(*fixture){
		"iterations":        func(*fixture) {},
		"parents, inferred": func(f *fixture) { f.Columns = nil },
		"parents, in parts": func(f *fixture) { f.CommitEvery = time.Millisecond },
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			f := newFixture(t, "id Int64", "folder String", "v Int64")
			m := newMailbox(f, strings.HasPrefix(name, "parents"))
			vary(f)
			for i, folder := range folderNames {
				m.file(i, folder)
			}
			f.load()
			if f.CommitEvery == 0 {
				f.keepsReads()
			}
			random := rand.New(rand.NewPCG(uint64(len(name)), 3))
			for range 3 {
				m.shuffle(random)
				planned := f.plan().Diff
				if loaded := f.load().Diff; f.CommitEvery == 0 {
					equal(t, loaded, planned)
				}
				f.expect(messagesAsJSON, m.messages()...)
			}
			// A move whose halves are in two parts needs a second read.
			if f.CommitEvery == 0 {
				equal(t, m.fullReads, len(folderNames))
			}
		})
	}
}

func TestATombstoneThatComesARunLateLeavesTheMovedRow(t *testing.T) {
	t.Parallel()
	f := newFixture(t, "id Int64", "folder String", "v Int64")
	m := newMailbox(f, false)
	f.Mode = config.History
	m.file(1, "b")
	f.load()
	m.folders["a"][1] = `{"id":1,"folder":"a","v":2}`
	m.feeds["a"] = append(m.feeds["a"], m.folders["a"][1])
	f.load()
	m.remove(1, "b")
	equal(t, f.load().Diff, Diff{})
	f.expect("SELECT folder FROM t WHERE _valid_to IS NULL", "a")
	equal(t, f.scan().NeedsRun(), false)
	equal(t, m.fullReads, len(folderNames)+1)
}

func TestARecordThatLeavesOneOfTwoFoldersIsReadFromTheOther(t *testing.T) {
	t.Parallel()
	for _, commitEvery := range []time.Duration{0, time.Millisecond} {
		f := newFixture(t, "id Int64", "folder String", "v Int64")
		m := newMailbox(f, true)
		m.file(1, "a", "b")
		f.load()
		f.CommitEvery = commitEvery
		m.remove(1, "b")
		for id := range 5 {
			m.file(10+id, "c")
		}
		f.load()
		f.expect(messagesAsJSON, m.messages()...)
		equal(t, m.fullReads, len(folderNames)+1)
	}
}

func TestATombstoneFromAFolderThatNeverListedTheRecordIsChecked(t *testing.T) {
	t.Parallel()
	f := newFixture(t, "id Int64", "folder String", "v Int64")
	m := newMailbox(f, true)
	m.file(1, "a")
	m.file(2, "a")
	f.load()
	delete(m.folders["a"], 1)
	m.feeds["b"] = []string{`{"id":1,"gone":true}`, `{"id":2,"gone":true}`}
	f.change(Diff{Removed: 1})
	f.expect("SELECT id FROM t", "2")
}

func TestAnIterationThatListsOnlyDeletionsRemovesTheOthersRows(t *testing.T) {
	t.Parallel()
	f := newFixture(t, "id Int64", "folder String", "v Int64")
	m := newMailbox(f, false)
	m.file(1, "a")
	m.file(2, "a")
	f.load()
	m.feeds["c"] = []string{`{"id":1,"gone":true}`}
	f.change(Diff{Removed: 1})
	equal(t, m.fullReads, len(folderNames))
}

func TestAFolderThatHasNeverHadARowMayBeOneThatRecordsPassThrough(t *testing.T) {
	t.Parallel()
	f := newFixture(t, "id Int64", "folder String", "v Int64")
	m := newMailbox(f, false)
	m.file(1, "a")
	f.load()
	m.file(1, "b")
	m.feeds["c"] = []string{`{"id":1,"gone":true}`}
	f.change(Diff{Changed: 1})
}

func TestARunSaysWhenOnlyTheOrderOfTheIterationsDecides(t *testing.T) {
	t.Parallel()
	f := newFixture(t, "id Int64", "folder String", "v Int64")
	m := newMailbox(f, false)
	m.file(1, "b")
	f.load()
	m.file(2, "b")
	m.file(3, "b")
	m.feeds["a"], m.feeds["c"] = []string{`{"id":2,"gone":true}`}, []string{`{"id":3,"gone":true}`}
	f.match(fmt.Sprint(f.load().Warnings), "For 2 keys")
	f.expect("SELECT id FROM t ORDER BY id", "1", "2")
}

func TestADeletionThatOnlyOneFolderReportsRemovesTheRow(t *testing.T) {
	t.Parallel()
	for name, silence := range map[string]func(*fixture, *mailbox){
		"the other says nothing":  func(_ *fixture, m *mailbox) { delete(m.folders["b"], 1) },
		"the other is not listed": func(f *fixture, _ *mailbox) { f.Iterations = f.Iterations[:1] },
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			f := newFixture(t, "id Int64", "folder String", "v Int64")
			m := newMailbox(f, false)
			m.file(1, "a", "b")
			m.file(2, "a")
			f.load()
			m.remove(1, "a")
			silence(f, m)
			f.change(Diff{Removed: 1})
		})
	}
}

func TestAPlanThatHadToReadAFolderAgainHasARun(t *testing.T) {
	t.Parallel()
	f := newFixture(t, "id Int64")
	m := newMailbox(f, true)
	m.file(1, "a", "b")
	f.load()
	m.remove(1, "b")
	equal(t, f.scan().NeedsRun(), true)
	f.load()
	equal(t, f.scan().NeedsRun(), false)
}

func TestAFeedThatStartsFromNowIsNotAskedWhatItHolds(t *testing.T) {
	t.Parallel()
	f := newFixture(t, "id Int64")
	m := newMailbox(f, true)
	f.Incremental.Initial = "now"
	f.load()
	m.file(1, "a", "b")
	f.load()
	m.remove(1, "b")
	clear(m.folders["a"])
	f.change(Diff{})
}

func TestAKeyThatInferenceWidensIsStillFollowed(t *testing.T) {
	t.Parallel()
	f := newFixture(t)
	m := newMailbox(f, true)
	m.file(1, "a", "b")
	f.load()
	m.remove(1, "b")
	m.folders["c"][2] = `{"id":"two","folder":"c","v":2}`
	m.feeds["c"] = []string{m.folders["c"][2]}
	f.settle()
	f.expect("SELECT id, folder FROM t ORDER BY id", "1|a", "two|c")
}

func TestADateThatIsSetBackUnderALookbackIsLoaded(t *testing.T) {
	t.Parallel()
	for _, folders := range []int{1, 2} {
		f, serve := twoFolders(t, config.Upsert, "DateTime('UTC')")
		f.Iterations, f.DeletedWhen, f.Incremental.Lookback = f.Iterations[:folders], nil, "30d"
		serve(filed("a", 20), nil)
		f.load()
		serve(filed("a", 10), nil)
		f.change(Diff{Changed: 1})
	}
}

func TestARecordMayComeBackOrMoveWithAnEarlierDate(t *testing.T) {
	t.Parallel()
	f, serve := twoFolders(t, config.Upsert, "DateTime('UTC')")
	f.Incremental.Lookback = "30d"
	serve(filed("a", 20), nil)
	f.load()
	serve(goneOn(20), nil)
	f.change(Diff{Removed: 1})
	serve(filed("a", 15), nil)
	f.change(Diff{Added: 1})
	serve(goneOn(15), filed("b", 10))
	f.change(Diff{Changed: 1})
}

func TestAStaleCopyDoesNotBringADeletedRecordBack(t *testing.T) {
	t.Parallel()
	f, serve := twoFolders(t, config.Upsert, "DateTime('UTC')")
	serve(filed("a", 3), filed("b", 2))
	f.load()
	serve(goneOn(4), filed("b", 2))
	f.change(Diff{Removed: 1})
}

func TestALaterTombstoneRemovesARowThatAnotherFolderStillLists(t *testing.T) {
	t.Parallel()
	f, serve := twoFolders(t, config.Upsert, "DateTime('UTC')")
	other := `{"id":2,"folder":"a","at":"2020-01-02T00:00:00Z"}`
	serve(append(goneOn(3), other), filed("b", 2))
	f.change(Diff{Added: 1})
	f.expect("SELECT id FROM t", "2")
}

func TestTheHalvesOfAMoveMayBeSecondsApart(t *testing.T) {
	t.Parallel()
	f, serve := twoFolders(t, config.Upsert, "DateTime('UTC')")
	other := `{"id":2,"folder":"b","at":"2020-01-02T00:00:00Z"}`
	serve(filed("a", 3), []string{other, `{"id":1,"gone":true,"at":"2020-01-03T00:00:02Z"}`})
	f.settle()
	f.expect("SELECT id FROM t ORDER BY id", "1", "2")
}

func TestBothHalvesOfAMoveMayBearOneTime(t *testing.T) {
	t.Parallel()
	f, serve := twoFolders(t, config.Upsert, "DateTime('UTC')")
	serve(nil, filed("b", 2))
	f.load()
	serve(filed("a", 3), goneOn(3))
	f.change(Diff{Changed: 1})
	f.expect("SELECT folder FROM t", "a")
}

func TestAStaleCopyDoesNotUndoAMove(t *testing.T) {
	t.Parallel()
	for _, timeType := range []string{"Nullable(DateTime64(3))", "String"} {
		f, serve := twoFolders(t, config.Upsert, timeType)
		f.DeletedWhen = nil
		serve(filed("a", 3), filed("b", 2))
		f.load()
		serve(nil, filed("b", 2))
		f.change(Diff{})
		f.expect("SELECT folder FROM t", "a")
	}
}

// orderBook lists its orders, those edited since a time if it is asked so, and the whole of each order's items.
type orderBook struct {
	editedOn map[string]int
	items    map[string][]string
}

func newOrderBook(f *fixture) *orderBook {
	b := &orderBook{editedOn: map[string]int{}, items: map[string][]string{}}
	f.Parents = []config.Parent{{Dataset: f.Dataset, Bind: map[string]string{"order": "name"}}}
	f.takes("order")
	f.Mode, f.Key = config.Upsert, []string{"id"}
	f.DeletedWhen = []config.Condition{{Path: "gone", Is: config.IsPresent}}
	f.answer(b.answer)
	return b
}

func (b *orderBook) answer(r *http.Request) string {
	if order := r.FormValue("order"); order != "" {
		return array(b.items[order]...)
	}
	var orders []string
	for _, name := range slices.Sorted(maps.Keys(b.editedOn)) {
		if at := fmt.Sprintf("2020-01-%02dT00:00:00Z", b.editedOn[name]); at > r.FormValue("since") {
			orders = append(orders, fmt.Sprintf(`{"name":%q,"at":%q}`, name, at))
		}
	}
	return array(orders...)
}

func (b *orderBook) edit(order string, day int, items ...string) {
	b.editedOn[order], b.items[order] = day, items
}

func TestAParentsTombstoneLeavesTheRowThatAnEarlierParentLists(t *testing.T) {
	t.Parallel()
	f := newFixture(t, "id Int64")
	b := newOrderBook(f)
	b.edit("a", 1, `{"id":2}`)
	b.edit("b", 1, `{"id":1}`, `{"id":3}`)
	f.load()
	b.edit("a", 2, `{"id":1}`, `{"id":2,"gone":true}`)
	b.edit("b", 2, `{"id":1,"gone":true}`, `{"id":3}`, `{"id":3,"gone":true}`)
	f.change(Diff{Removed: 2})
	f.expect("SELECT id FROM t", "1")
}

func TestATombstoneInALaterPartLeavesTheRowThatAnotherParentLists(t *testing.T) {
	t.Parallel()
	f := newFixture(t, "id Int64")
	b := newOrderBook(f)
	f.CommitEvery, f.Dataset.Service.MaxConcurrency = time.Millisecond, 1
	f.answer(func(r *http.Request) string {
		if r.FormValue("order") == "c" {
			time.Sleep(500 * time.Millisecond) // The first part is committed meanwhile.
		}
		return b.answer(r)
	})
	b.edit("a", 1, `{"id":1}`)
	b.edit("b", 1, `{"id":2}`)
	b.edit("c", 1, `{"id":3}`)
	b.edit("d", 1, `{"id":1,"gone":true}`)
	f.settle()
	f.expect("", "1", "2", "3")
	b.edit("a", 2)
	f.settle()
	f.expect("", "2", "3")
}

func TestAKeyMayWidenBetweenTheParts(t *testing.T) {
	t.Parallel()
	for name, incremental := range map[string]*config.Incremental{
		"read whole":  nil,
		"incremental": {Column: "at", Parameter: "since", Initial: "2020-01-01T00:00:00Z"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			f := newFixture(t)
			b := newOrderBook(f)
			if incremental != nil {
				f.takes("order", "since")
			}
			f.Incremental, f.CommitEvery, f.Dataset.Service.MaxConcurrency = incremental, time.Millisecond, 1
			var slowReads atomic.Int64
			f.answer(func(r *http.Request) string {
				if r.FormValue("order") == "b" {
					time.Sleep(500 * time.Millisecond) // The first part is committed meanwhile.
					if slowReads.Add(1) > 4 {
						return "the run keeps starting over"
					}
				}
				return b.answer(r)
			})
			const at = `"at":"2020-01-02T00:00:00Z"`
			b.edit("a", 1, `{"id":1,`+at+`}`)
			b.edit("b", 1, `{"id":2,`+at+`}`)
			b.edit("c", 1, `{"id":"three",`+at+`}`)
			f.load()
			f.expect("SELECT id FROM t ORDER BY id", "1", "2", "three")
		})
	}
}

func TestARecordThatMovesAndIsRejectedLeavesItsKeyOpen(t *testing.T) {
	t.Parallel()
	f := newFixture(t, "id Int64", "v Int64")
	b := newOrderBook(f)
	f.Mode, f.MaxRejectedRows = config.History, 1
	b.edit("a", 1, `{"id":2,"v":1}`)
	b.edit("b", 1, `{"id":1,"v":1}`)
	f.load()
	b.edit("a", 2, `{"id":2,"v":1}`, `{"id":1,"v":"x"}`)
	b.edit("b", 2, `{"id":1,"gone":true}`)
	f.change(Diff{})
}

func TestChildrenThatAreReadWholeFollowTheirEditedParents(t *testing.T) {
	t.Parallel()
	f := newFixture(t, "id Int64")
	f.Columns = append(f.Columns, config.Column{Name: "at", Type: "DateTime('UTC')", From: config.FromParent})
	whole := f.Dataset
	f.takes("since")
	edited := f.Dataset
	f.Dataset = whole
	b := newOrderBook(f)
	f.Parents[0].Dataset = edited
	f.Incremental = &config.Incremental{Column: "at", Parameter: "since", Initial: "2020-01-01T00:00:00Z"}
	b.edit("a", 2, `{"id":2}`)
	b.edit("b", 2, `{"id":1}`, `{"id":2}`)
	f.load()

	b.edit("a", 3, `{"id":1}`, `{"id":2}`)
	f.load()
	b.edit("b", 4, `{"id":1,"gone":true}`, `{"id":2}`)
	f.load()
	f.expect("SELECT id FROM t ORDER BY id", "1", "2")

	// An item that both orders share is deleted, and only one of them counts as edited.
	b.edit("b", 4, `{"id":1,"gone":true}`, `{"id":2,"gone":true}`)
	b.edit("a", 5, `{"id":1}`, `{"id":2,"gone":true}`)
	f.load()
	f.expect("SELECT id FROM t", "1")
}
