package flow

import (
	"cmp"
	"context"
	"slices"
	"strconv"

	"makespan/internal/record"
	"makespan/internal/sqldb"
)

// A lookup finds the rows of a secondary that match each record of a batch.
type lookup struct {
	database  *sqldb.Database
	secondary *sqldb.Relation
	matcher   *sqldb.Matcher
	way       Lookup
	// mostKeys bounds one query; 0 for no bound.
	mostKeys int
	// fields make a record's key. If all are the source's own, sourced has their indexes there.
	fields, sourced []int
	// Of the columns that are fetched, the first width are kept. Matches are put in the order of some.
	width int
	order []int
	index string
	// chosen is set when the way was left to the flow.
	chosen bool
	// spool, once filled, has what one scan found for the keys of the whole source.
	spool *spool
}

func (l *lookup) prepare(fields []record.Field, columns, taken []int) {
	// The primary key is fetched even if it is not wanted, so that the order is the same whichever columns are.
	fetched, ordering := slices.Clone(taken), l.secondary.Key
	if len(ordering) == 0 {
		ordering = taken
	}
	for _, column := range ordering {
		if !slices.Contains(fetched, column) {
			fetched = append(fetched, column)
		}
		l.order = append(l.order, slices.Index(fetched, column))
	}
	l.width, l.matcher = len(taken), l.secondary.Matcher(fields, columns, fetched)
}

func compareRows(a, b record.Row) int { return slices.CompareFunc(a, b, record.Compare) }

// keysOf returns the distinct keys of rows in order, and for each row the index of its own, or -1 if it can match nothing.
func (l *lookup) keysOf(rows []record.Row, fields []int) (keys []record.Row, of []int) {
	var room slab
	all, order := make([]record.Row, len(rows)), make([]int, 0, len(rows))
	for i, row := range rows {
		if all[i] = pick(room.row(len(fields))[:0], row, fields); l.matcher.Key(all[i]) {
			order = append(order, i)
		}
	}
	slices.SortFunc(order, func(a, b int) int { return compareRows(all[a], all[b]) })
	of = slices.Repeat([]int{-1}, len(rows))
	for _, i := range order {
		if len(keys) == 0 || !slices.Equal(keys[len(keys)-1], all[i]) {
			keys = append(keys, all[i])
		}
		of[i] = len(keys) - 1
	}
	return keys, of
}

// find returns the matches of each row.
func (l *lookup) find(b *batch, rows []record.Row) ([][]record.Row, error) {
	keys, of := l.keysOf(rows, l.fields)
	var room slab
	var found []record.Row
	var keyOf []int32
	counts := make([]int, len(keys))
	keep := func(key int, match record.Row) error {
		found, keyOf = append(found, room.joined(match, nil)), append(keyOf, int32(key))
		counts[key]++
		return b.hold(match)
	}
	var err error
	if l.spool != nil {
		err = l.spool.find(b, l, keys, keep)
	} else {
		err = l.fetch(b.ctx, b.connections, keys, keep)
	}
	if err != nil {
		return nil, err
	}
	byKey, grouped := make([][]record.Row, len(keys)), make([]record.Row, len(found))
	for key, count := range counts {
		byKey[key], grouped = grouped[:0:count], grouped[count:]
	}
	for i, match := range found {
		byKey[keyOf[i]] = append(byKey[keyOf[i]], match)
	}
	for _, matches := range byKey {
		slices.SortFunc(matches, l.compareMatches)
		for i := range matches {
			matches[i] = matches[i][:l.width]
		}
	}
	matches, held := make([][]record.Row, len(rows)), make([]bool, len(keys))
	for i, key := range of {
		if key < 0 {
			continue
		}
		matches[i] = byKey[key]
		// Records that share matches each have them written.
		if held[key] {
			for _, match := range matches[i] {
				err = cmp.Or(err, b.hold(match))
			}
		}
		held[key] = true
	}
	return matches, err
}

func (l *lookup) compareMatches(a, b record.Row) int {
	for _, i := range l.order {
		if order := record.Compare(a[i], b[i]); order != 0 {
			return order
		}
	}
	return 0
}

// fetch asks the database, and calls use with each match and the index of its key. The row is reused.
func (l *lookup) fetch(ctx context.Context, c connections, keys []record.Row, use func(key int, match record.Row) error) error {
	access, most := sqldb.ByScan, len(keys)
	switch l.way {
	case Index:
		access, most = sqldb.ByIndex, cmp.Or(l.mostKeys, len(keys))
	case InList:
		most = min(cmp.Or(l.mostKeys, PegaBatchSize), l.matcher.MostInList())
	}
	for first := 0; first < len(keys); first += most {
		some := keys[first:min(first+most, len(keys))]
		conn, err := c.to(ctx, l.database, access)
		if err != nil {
			return err
		}
		var query string
		var args []any
		if l.way == InList {
			query, args = l.matcher.QueryInList(some)
		} else {
			query, args = l.matcher.Query(some, access)
		}
		if err := conn.Each(ctx, query, args, func(row record.Row) error {
			n, _ := strconv.Atoi(row[0].Text)
			return use(first+n-1, row[1:])
		}); err != nil {
			return l.database.Explain(err)
		}
	}
	return nil
}

// PegaBatchSize is the length of an IN list unless the flow says otherwise.
const PegaBatchSize = 250
