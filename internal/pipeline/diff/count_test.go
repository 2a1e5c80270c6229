package diff

import (
	"strconv"
	"testing"

	"github.com/pagehouse/terraform-provider-pagehouse/internal/record"
	"github.com/pagehouse/terraform-provider-pagehouse/internal/warehouse"
	"github.com/pagehouse/terraform-provider-pagehouse/internal/warehouse/chclient"
)

func TestRowsOfTheSourceAreCountedByTheirWrite(t *testing.T) {
	integer, _ := record.ParseType("Int64")
	columns := []record.Column{{Name: "id", Type: integer}, {Name: "value", Type: integer}}
	// Each row is an id, a value and the window that read it.
	rows := [][3]int{{1, 1, 0}, {1, 1, 0}, {1, 1, 1}, {2, 1, 0}, {2, 2, 1}}
	for name, c := range map[string]struct {
		write    warehouse.WriteMode
		key      []int
		added    int64
		conflict bool
	}{
		"all":      {warehouse.AddAll, nil, 5, false},
		"unseen":   {warehouse.AddUnseen, nil, 4, false},
		"new keys": {warehouse.AddNewKeys, []int{0}, 2, false},
		"upsert":   {warehouse.Upsert, []int{0}, 2, false},
		"unique":   {warehouse.AddUnique, []int{0}, 2, true},
	} {
		t.Run(name, func(t *testing.T) {
			d := New(warehouse.Plan{Columns: columns, Write: c.write, Key: c.key})
			defer d.Close()
			sink := d.NewSink(false)
			block, _ := sink.Blocks()
			for i, row := range rows {
				if refusal := block.Add([][]byte{[]byte(strconv.Itoa(row[0])), []byte(strconv.Itoa(row[1]))}); refusal != nil {
					t.Fatal(refusal.Reason)
				}
				sink.Added(warehouse.RowHash{Value: uint64(10*row[0] + row[1])}, record.Position{Row: uint64(i)}, chclient.Origin{Window: uint32(row[2])})
			}
			if err := sink.Flush(); err != nil {
				t.Fatal(err)
			}
			got, err := d.Count()
			if err != nil || got.Added.Count != c.added || (got.Conflict != nil) != c.conflict {
				t.Errorf("got %+v and %v", got, err)
			}
		})
	}
}

func TestAPassedOverRowOutdatesNothing(t *testing.T) {
	const editedAt, slot = 1_700_000_000, 7
	var g group
	g.add(rowRef(nil).reuse(passedOver, 1).withSlot(slot))
	g.add(rowRef(nil).reuse(inSource, 2).withPosition(record.Position{Row: 1}, chclient.Origin{}).withRank(editedAt, true))
	var result Result
	forecastOf(warehouse.Plan{Write: warehouse.History, EditedAt: new(1)})(&result, &g)
	if result.Changed.Count != 1 {
		t.Errorf("got %+v", result)
	}
}
