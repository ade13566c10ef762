package pega

import (
	"bytes"
	"fmt"
	"hash/crc64"

	"makespan/internal/timeline"
)

const (
	// DefaultBatch is how many records' keys Pega puts in one IN list.
	DefaultBatch = 250
	// LongList is the length from which an IN list is pointed out. The length that loses an index depends on the table.
	LongList = 100
)

// Query is the entries of one alert id about statements that differ only in their values.
type Query struct {
	Alert string `json:"alert"`
	// Shape tells statements apart without showing them.
	Shape  string   `json:"shape"`
	Verb   string   `json:"verb"`
	Tables []string `json:"tables"`
	// List is the statements' longest IN list, if they have one.
	List    *List           `json:"in_list"`
	Entries int             `json:"entries"`
	Time    timeline.Millis `json:"time_ms"`
	Worst   timeline.Millis `json:"worst_ms"`
}

// List describes the IN lists of a Query.
type List struct {
	// Table is empty when the statement reads several, and Column when the list is not matched to one column.
	Table    string `json:"table"`
	Column   string `json:"column"`
	Shortest int    `json:"shortest"`
	Longest  int    `json:"longest"`
	Long     bool   `json:"long"`
	// Cut says that the text ends inside the list, which is longer than was counted.
	Cut bool `json:"cut_short"`
}

// Long lists are kept apart, so that their count and time are theirs alone.
type queryKey struct {
	alert string
	shape uint64
	long  bool
}

func (l *Log) addQuery(e entry) bool {
	if l.filter.Flow != "" {
		l.flowless++
		return false
	}
	// A * in the parameter data moves some of it into the message, so the statement is sought after the sentence.
	message := e.message
	if at := bytes.Index(message, []byte("threshold of ")); at >= 0 {
		message = message[at:]
	}
	sentence, sql, _ := bytes.Cut(message, []byte("SQL:"))
	took, timed := e.took(sentence)
	if !timed {
		return l.misworded()
	}
	s := &l.statement
	s.parse(sql)
	key := queryKey{e.id, crc64.Checksum(s.shape, crc64.MakeTable(crc64.ECMA)), s.list.length >= LongList}
	q := l.queries.at(key, &l.faults)
	if q.Entries++; q.Entries == 1 {
		l.describe(q, key, s)
	}
	q.Time, q.Worst = q.Time+took, max(q.Worst, took)
	if q.List != nil {
		q.List.Shortest, q.List.Longest = min(q.List.Shortest, s.list.length), max(q.List.Longest, s.list.length)
	}
	return true
}

func (l *Log) describe(q *Query, key queryKey, s *statement) {
	q.Alert, q.Shape, q.Verb, q.Tables = key.alert, fmt.Sprintf("%08x", key.shape>>32), s.verb, []string{}
	for _, table := range s.tables {
		q.Tables = append(q.Tables, l.name(table))
	}
	if s.list.length > 0 {
		q.List = &List{Column: l.name(s.list.column), Shortest: s.list.length, Long: key.long, Cut: s.list.cut}
		if len(q.Tables) == 1 {
			q.List.Table = q.Tables[0]
		}
	}
}
