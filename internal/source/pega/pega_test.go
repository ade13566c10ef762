package pega

import (
	"encoding/json"
	"fmt"
	"os"
	"strings"
	"testing"
	"time"

	"makespan/internal/source"
	"makespan/internal/timeline/timelinetest"
)

// Every fixture here is synthetic. Whatever must not be shown says "private".

func alertOf(version, fields int, id, message string) string {
	return fmt.Sprintf("2025-03-01 02:00:00,123 GMT*%d*%s*700*500*%s%s*\n", version, id, strings.Repeat("private*", fields-6), message)
}

func slowSQL(sql string) string {
	return alertOf(8, 37, "PEGA0005", "over the threshold of 500 ms: 1,200 ms SQL: "+sql)
}

func marks(n int) string { return strings.Repeat("?, ", n-1) + "?" }

func summaryOf(t testing.TB, text string) *Summary {
	t.Helper()
	log := NewLog(Filter{})
	reader := source.Reader{Formats: []source.Format{log.Format()}, Stdin: strings.NewReader(text)}
	if err := reader.Read(t.Context(), "-", nil); err != nil {
		t.Fatal(err)
	}
	s, err := log.Summarise()
	if err != nil {
		t.Fatal(err)
	}
	if all, _ := json.Marshal(s); strings.Contains(string(all), "private") {
		t.Errorf("something private was kept: %s", all)
	}
	return s
}

func TestVersionsAndWrappers(t *testing.T) {
	for version, fields := range map[int]int{4: 22, 5: 28, 6: 30, 7: 32, 8: 37} {
		plain := alertOf(version, fields, "PEGA0042", "slow SQL: select *\r\nfrom t where a*2 = 4 and k in ("+marks(250)+")")
		quoted, _ := json.Marshal(plain)
		for _, text := range []string{plain, `{"message":` + string(quoted) + "}\n", `{"message":"x","log":{"message":` + string(quoted) + "}}\n"} {
			s := summaryOf(t, text+text)
			if q := s.Queries[0]; q.Entries != 2 || q.Time != 1400 || *q.List != (List{"t", "k", 250, 250, true, false}) || len(s.Warnings) > 0 {
				t.Errorf("version %d: %+v %+v %v", version, q, q.List, s.Warnings)
			}
		}
	}
}

func TestStatements(t *testing.T) {
	for sql, want := range map[string]string{
		`select a from s.t "PC0" where "PC0"."k" IN (?,?,?)`:                `[s.t] "PC0"."k" 3 false`,
		`select a from [s].[t] where k not in ('private,''', N'private')`:   `[[s].[t]] k 2 false`,
		`select a from t, u join v on x = y where (a, b) in ((?,?),(?,?))`:  `[t u v]  2 false`,
		`select a from t where k in (select k from u where j in (1,2.5))`:   `[t u] j 2 false`,
		`select a from t where k in (?, ?, ?,`:                              `[t] k 3 true`,
		`select extract(day from d) from t /* from private */ -- in (1)`:    `[t]`,
		`select q'[' from private ]', E'\' from private', $x$ from private`: `[]`,
		`update t set a = ? inserts: <from private> <in (1,2)>`:             `[t]`,
		`insert into t (a, b) values (?, 'join private`:                     `[t]`,
		``: `[]`,
	} {
		q := summaryOf(t, slowSQL(sql)).Queries[0]
		got := fmt.Sprint(q.Tables)
		if q.List != nil {
			got += fmt.Sprint(" ", q.List.Column, " ", q.List.Longest, q.List.Cut)
		}
		if got != want || q.Time != 1200 {
			t.Errorf("%s: got %s in %d ms, want %s", sql, got, q.Time, want)
		}
	}
}

func TestLongListsAreGroupedApart(t *testing.T) {
	var text string
	for _, n := range []int{250, 100, 99} {
		text += slowSQL(fmt.Sprintf("select a from t where b = %d and k in (%s)", n, marks(n)))
	}
	if q := summaryOf(t, text).Queries; len(q) != 2 || q[0].Entries != 2 || q[0].List.Shortest != 100 || q[1].List.Long {
		t.Errorf("got %+v", q)
	}
}

// slowFlow is an alert about one record that took 10 s.
func slowFlow(stageMillis ...int) string {
	var stages []string
	for i, ms := range stageMillis {
		stages = append(stages, fmt.Sprintf(`{"stageId":"S%d","dataFlowKeys":{"name":"F"},"executionTime":%d000000}`, i, ms))
	}
	return alertOf(8, 37, "PEGA0062", `threshold of 1 ms: 10000 ms, data flow [F], metrics are: {"stageMetrics":[`+strings.Join(stages, ",")+`]}`)
}

func TestStageTimes(t *testing.T) {
	// The first stage and its own time; whether it dominates; the nested and overlapping entries; the unexplained time.
	for want, times := range map[string][]int{
		"S1 8000 true 0 0 1000": {1000, 8000},
		"S1 8900 true 1 0 0":    {10000, 9000, 100},
		"S0 4000 false 1 0 0":   {10000, 6000, 3000, 1000},
		"S0 6000 false 1 0 0":   {10000, 4000, 3000, 2900}, // these may be three branches
		"S0 30000 false 0 1 0":  {30000, 20000},
		"S0 20 false 0 0 9970":  {20, 10},
	} {
		f := summaryOf(t, slowFlow(times...)).Flows[0]
		if got := fmt.Sprint(f.Stages[0].ID, " ", f.Stages[0].Own, f.Dominant, f.Nested, f.Overlapping, f.Unexplained); got != want {
			t.Errorf("%v: got %s, want %s", times, got, want)
		}
	}
}

func TestFaultsDoNotStopTheRest(t *testing.T) {
	s := summaryOf(t, "the end of a private entry\n"+slowSQL("select a from t where k in ("+marks(maxEntry/2)+")")+
		alertOf(9, 40, "PEGA0005", "private")+alertOf(8, 37, "PEGA0062", "private")+slowFlow(9000))
	if len(s.Warnings) != 3 || !strings.Contains(s.Warnings[0], "2 times") || !s.Queries[0].List.Cut || len(s.Flows) != 1 {
		t.Errorf("got %+v", s)
	}
}

func TestDamagedEntriesAreCounted(t *testing.T) {
	entry := slowSQL("select a from t")
	quoted, _ := json.Marshal(entry)
	for _, text := range []string{entry + "> " + slowSQL("select a from private"), "a banner\n" + `{"message":` + string(quoted) + "}"} {
		if s := summaryOf(t, text); s.Entries != 1 || len(s.Warnings) != 1 {
			t.Errorf("got %+v", s)
		}
	}
}

func TestGroupsAreBounded(t *testing.T) {
	var text strings.Builder
	for i := range maxGroups + 1 {
		text.WriteString(slowSQL(fmt.Sprint("select a from t", i)))
	}
	if s := summaryOf(t, text.String()); len(s.Queries) != maxGroups || len(s.Warnings) != 1 {
		t.Errorf("%d groups, %v", len(s.Queries), s.Warnings)
	}
}

func TestZones(t *testing.T) {
	for zone, want := range map[string]string{
		"GMT": "2025-03-01T02:00:00.5Z", "UTC": "2025-03-01T02:00:00.5Z", "CET": "2025-03-01T01:00:00.5Z",
		"+0200": "2025-03-01T00:00:00.5Z", "GMT+02:00": "2025-03-01T00:00:00.5Z", "IST": "",
	} {
		if got := (entry{stamp: "2025-03-01 02:00:00,500 " + zone}).at(time.FixedZone("CET", 3600)).String(); got != want {
			t.Errorf("%s: got %q", zone, got)
		}
	}
}

func TestRealMessages(t *testing.T) {
	text, err := os.ReadFile(timelinetest.Sample(t, "pega/alert-messages.jsonl"))
	if err != nil {
		t.Fatal(err)
	}
	s := summaryOf(t, string(text))
	if s.Entries != 11 || len(s.Flows) != 3 || len(s.Failures) != 2 || s.Composes[0].MostRows != 717 || len(s.Warnings) > 0 {
		t.Fatalf("got %+v", s)
	}
	idle, cut, nested := s.Flows[0], s.Flows[1], s.Flows[2]
	if idle.Dominant || idle.Elapsed-idle.Unexplained != 18 || cut.Measured != 0 || cut.Worst != 11198 || len(cut.Named) != 1 {
		t.Errorf("got %+v and %+v", idle, cut)
	}
	// The stages' own timestamps put 9,732 ms between this stage and the one before.
	if first := nested.Stages[0]; !nested.Dominant || len(nested.Stages) != 15 || first.ID != "Compose1" || first.Own != 9731 {
		t.Errorf("got %+v", first)
	}
}

func FuzzMessages(f *testing.F) {
	f.Add(`select "a".[b], q'(x)', $1, $$y$$ from t where k in (?, (1), 'z') a:`)
	f.Add(`data flow [F] metrics are: {"stageMetrics":[{"stageId":null}],"timer":{"startTime":1}}`)
	f.Fuzz(func(_ *testing.T, message string) {
		log := NewLog(Filter{})
		for _, id := range []string{"PEGA0005", "PEGA0062", "PEGA0072", "PEGA0078"} {
			if e, ok := split([]byte(alertOf(4, 22, id, "SQL: "+message))); ok {
				log.add(e, 0)
			}
		}
		_, _ = log.Summarise()
	})
}

func BenchmarkRead(b *testing.B) {
	example, err := os.ReadFile("../../../examples/pega-alerts-synthetic.log")
	if err != nil {
		b.Fatal(err)
	}
	text := strings.Repeat(string(example), 2000)
	b.SetBytes(int64(len(text)))
	for b.Loop() {
		summaryOf(b, text)
	}
}
