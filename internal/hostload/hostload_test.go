package hostload

import (
	"bytes"
	"compress/gzip"
	"fmt"
	"math"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"testing"
	"time"

	"golang.org/x/text/encoding/charmap"
	"golang.org/x/text/encoding/unicode"

	"makespan/internal/table"
	"makespan/internal/timeline"
	"makespan/internal/timeline/timelinetest"
)

const (
	perfmonLog = `"(PDH-CSV 4.0) (W. Europe Standard Time)(-60)","\\A\Processor(0)\% Processor Time","\\A\Processor(_Total)\% Processor Time",` +
		`"\\A\Memory\Available MBytes","\\A\PhysicalDisk(0 C:)\% Idle Time","\\A\PhysicalDisk(1 D:)\% Idle Time","\\A\PhysicalDisk(_Total)\% Idle Time"
"03/04/2025 02:00:00.000"," "," ","2048"," "," "," "
"03/04/2025 02:01:00.000","99","40.5","2048","90","30","60"
"03/04/2025 02:02:00.000","99","50","1024","20","80","50"
"03/04/2025 05:00:00.000","99","60","1024","100","100","100"
`
	sadfLog = `a;-1;2025-03-04 00:50:00 UTC;LINUX-RESTART	(2 CPU)
# hostname;interval;timestamp;CPU;%user;%nice;%system;%iowait;%steal;%idle
a;600;2025-03-04 01:10:00 UTC;-1;30,00;0,00;5,00;15,00;0,00;50,00
a;600;2025-03-04 01:10:00 UTC;0;99,00;0,00;1,00;0,00;0,00;0,00
# hostname;interval;timestamp;kbmemfree;kbavail;kbmemused;%memused
a;600;2025-03-04 01:10:00 UTC;100;750;200;20.00
# hostname;interval;timestamp;DEV;tps;%util
a;600;2025-03-04 01:10:00 UTC;sda;1;70.00
a;600;2025-03-04 01:10:00 UTC;sdb;1;10.00
`
	savedReply = `{"status":"success","data":{"resultType":"matrix","result":[
{"metric":{"instance":"a:9100"},"values":[[1741050000,"0.25"],[1741050060,"NaN"],[1741050120,"0.5"],[1741050180,"1"]]}]}}`
)

var sized = Options{Memory: map[string]int64{"a": 8 << 30}}

func saved(t *testing.T, text string) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), "metrics")
	if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
	return path
}

func readOne(t *testing.T, spec string, options Options) (Host, string) {
	t.Helper()
	hosts, warnings, err := Read(t.Context(), []string{spec}, options)
	if err != nil || len(hosts) != 1 {
		t.Fatalf("%d hosts, %v", len(hosts), err)
	}
	return hosts[0], strings.Join(warnings, "\n")
}

func describe(points []Point) string {
	var parts []string
	for _, p := range points {
		parts = append(parts, fmt.Sprintf("%s-%s %.4g", p.From.Time().Format("15:04"), p.To.Time().Format("15:04"), p.Percent))
	}
	return strings.Join(parts, ", ")
}

func expect(t *testing.T, host Host, want ...string) {
	t.Helper()
	for _, resource := range Resources {
		if got := describe(host.Load[resource]); got != want[resource] {
			t.Errorf("%s is %q, want %q", resource, got, want[resource])
		}
	}
}

func TestPerfmonInEveryForm(t *testing.T) {
	var zipped bytes.Buffer
	zipper := gzip.NewWriter(&zipped)
	_, _ = zipper.Write([]byte(perfmonLog))
	_ = zipper.Close()
	wide, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(perfmonLog)
	for name, text := range map[string]string{
		"csv": perfmonLog, "gzip": zipped.String(), "utf-16": wide,
		"tsv":  strings.NewReplacer(`","`, "\"\t\"", "CSV", "TSV", "\n", "\r\n").Replace(perfmonLog),
		"live": perfmonLog + `"03/04/2025 05:01:00.000","9`,
	} {
		t.Run(name, func(t *testing.T) {
			host, _ := readOne(t, saved(t, text), sized)
			expect(t, host, "01:00-01:01 40.5, 01:01-01:02 50, 03:59-04:00 60",
				"00:59-01:00 75, 01:00-01:01 75, 01:01-01:02 87.5, 03:59-04:00 87.5",
				"01:00-01:01 70, 01:01-01:02 80, 03:59-04:00 0")
		})
	}
}

func TestPerfmonSavedAgainHasItsUsersDateOrder(t *testing.T) {
	resaved := strings.NewReplacer(",", ";", `"`, "", ":00.000", "", "40.5", "40,5").Replace(perfmonLog)
	if _, _, err := Read(t.Context(), []string{saved(t, resaved)}, sized); err == nil || !strings.Contains(err.Error(), "--date-order") {
		t.Errorf("dates that could be read two ways gave %v", err)
	}
	for _, c := range []struct {
		text  string
		order table.DateOrder
		want  string
	}{
		{resaved, table.MonthFirst, "2025-03-04"},
		{resaved, table.DayFirst, "2025-04-03"},
		{resaved + "13/04/2025 05:00;9;9;9;9;9;9\n", table.UnknownOrder, "2025-04-03"},
	} {
		host, _ := readOne(t, saved(t, c.text), Options{Memory: sized.Memory, DateOrder: c.order})
		if first := host.Load[Resources[0]][0]; first.To.Time().Format(time.DateOnly) != c.want || first.Percent != 40.5 {
			t.Errorf("with order %v the first reading is %v at %v, want 40.5 on %s", c.order, first.Percent, first.To.Time(), c.want)
		}
	}
}

func TestPerfmonMemoryNeedsASizeExceptUnderSQLServer(t *testing.T) {
	host, warnings := readOne(t, saved(t, perfmonLog), Options{})
	if host.Load[Memory] != nil || !strings.Contains(warnings, "--memory A=64GB") {
		t.Errorf("memory %v, warnings %q", host.Load[Memory], warnings)
	}
	database := strings.Replace(perfmonLog, `Processor(0)\% Processor Time`, `MSSQL$AX:Buffer Manager\Page life expectancy`, 1)
	for _, options := range []Options{{}, sized} {
		if host, warnings = readOne(t, saved(t, database), options); !host.SQLServer || host.Load[Memory] != nil || warnings != "" {
			t.Errorf("%+v, warnings %q", host, warnings)
		}
	}
}

func TestPerfmonTakesZoneAndEncoding(t *testing.T) {
	text := strings.NewReplacer(`\\A`, "\\\\\xc9", "(-60)", "").Replace(perfmonLog)
	host, _ := readOne(t, saved(t, text), Options{Zone: time.FixedZone("", 7200), Encoding: charmap.Windows1252})
	if got := describe(host.Load[CPU][:1]); host.Name != "É" || got != "00:00-00:01 40.5" {
		t.Errorf("%s: %s", host.Name, got)
	}
}

func TestSadfAndSavedReplies(t *testing.T) {
	host, _ := readOne(t, saved(t, sadfLog), Options{})
	expect(t, host, "01:00-01:10 35", "01:00-01:10 25", "01:00-01:10 70")
	host, _ = readOne(t, "disk="+saved(t, savedReply), Options{})
	expect(t, host, "", "", "00:59-01:00 25, 01:01-01:02 50, 01:02-01:03 100")
}

func TestRefusalsNameTheRemedy(t *testing.T) {
	for _, c := range []struct{ prefix, text, want string }{
		{"", strings.Replace(perfmonLog, "(-60)", "", 1), "--timezone"},
		{"", strings.ReplaceAll(perfmonLog, `\\A`, "\\\\\xc9"), "--encoding"},
		{"", strings.ReplaceAll(perfmonLog, "2048", "9999"), "--memory"},
		{"", strings.ReplaceAll(perfmonLog, "03/04", "23/04"), "month first"},
		{"", strings.ReplaceAll(sadfLog, "UTC", "CET"), "--timezone"},
		{"", savedReply, "cpu=FILE"},
		{"cpu=", strings.Replace(savedReply, "instance", "job", 1), "by (instance)"},
		{"cpu=", strings.Replace(savedReply, `"1"`, `"5000"`, 1), "not a share"},
		{"cpu=", sadfLog, "only for a saved"},
		{"", "a,b\n1,2\n", "relog"},
	} {
		if _, _, err := Read(t.Context(), []string{c.prefix + saved(t, c.text)}, sized); err == nil || !strings.Contains(err.Error(), c.want) {
			t.Errorf("got %v, want %q", err, c.want)
		}
	}
}

func TestServerIsAskedInPages(t *testing.T) {
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if _, password, _ := r.BasicAuth(); password != "right" {
			http.Error(w, `{"status":"error","error":"not `+password+`"}`, http.StatusBadRequest)
			return
		}
		start, _ := strconv.Atoi(r.FormValue("start"))
		end, _ := strconv.Atoi(r.FormValue("end"))
		var values []string
		for at := start; at <= end && r.FormValue("query") != sqlServerQuery; at += 300 {
			values = append(values, fmt.Sprintf(`[%d,"0.5"]`, at))
		}
		if len(values) > 11_000 || r.URL.Path != "/prom/api/v1/query_range" {
			t.Errorf("%d points from %s", len(values), r.URL.Path)
		}
		fmt.Fprintf(w, `{"data":{"resultType":"matrix","result":[{"metric":{"instance":"db:9182"},"values":[%s]}]}}`, strings.Join(values, ","))
	}))
	defer server.Close()
	as := func(password string) string {
		return strings.Replace(server.URL, "//", "//u:"+password+"@", 1) + "/prom"
	}
	host, _ := readOne(t, as("right"), Options{To: timelinetest.Epoch.Time()})
	if got := len(host.Load[CPU]); got != 61*288+1 || host.Name != "db" || !host.SQLServer || host.Load[Disk][0].Percent != 50 {
		t.Errorf("%s has %d points", host.Name, got)
	}
	for _, address := range []string{as("hunter2"), as("hunter2%zz")} {
		if _, _, err := Read(t.Context(), []string{address}, Options{}); err == nil || strings.Contains(err.Error(), "hunter2") {
			t.Errorf("got %v", err)
		}
	}
}

func TestSadfSamples(t *testing.T) {
	for file, name := range map[string]string{"d": "UTC", "d-qu": "UTC", "d-T-tz": "America/New_York", "d-t-tz": "Europe/Paris"} {
		zone, err := time.LoadLocation(name)
		if err != nil {
			t.Fatal(err)
		}
		host, _ := readOne(t, timelinetest.Sample(t, "sadf/expected.sadf-"+file+".txt"), Options{Zone: zone})
		if first := host.Load[CPU][0]; first.To != 1555593619_000 || math.Abs(first.Percent-17) > 0.01 {
			t.Errorf("%s: %+v", file, first)
		}
		if file == "d" && (math.Abs(host.Load[Memory][0].Percent-46.1) > 0.1 || len(host.Load[Disk]) == 0) {
			t.Errorf("%+v", host)
		}
	}
	if host, _ := readOne(t, timelinetest.Sample(t, "sadf/expected.sadf-U-se-epoch.txt"), Options{}); host.Load[CPU][0].To != 1555593639_000 {
		t.Errorf("%+v", host)
	}
}

func TestSamplesWithoutHostLoadAreRefused(t *testing.T) {
	for file, want := range map[string]string{
		"sadf/expected.sadf-dh.txt": "without -h", "perfmon/russian-cp1251.csv": "--timezone",
		"perfmon/india-disk.csv": "none of the counters", "perfmon/eastern-daylight-process.csv": "none of the counters",
		"prometheus/prom-error.json": "query failed", "prometheus/prom-warnings.json": "range query",
		"prometheus/prom-query-range.json": "raw metric", "prometheus/prom-matrix-with-nans.json": "instance",
	} {
		spec := timelinetest.Sample(t, file)
		if strings.HasSuffix(file, ".json") {
			spec = "cpu=" + spec
		}
		if _, _, err := Read(t.Context(), []string{spec}, Options{}); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %q", file, err, want)
		}
	}
}

func FuzzRead(f *testing.F) {
	for _, seed := range []string{perfmonLog, sadfLog, savedReply} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		var measures *Resource
		if strings.HasPrefix(text, "{") {
			measures = new(Disk)
		}
		c := newCollector(sized)
		if c.read(t.Context(), strings.NewReader(text), measures) != nil || c.endInput() != nil {
			return
		}
		for _, host := range c.finish() {
			for _, points := range host.Load {
				last := timeline.NoTime
				for _, p := range points {
					if p.From < last || p.From >= p.To || math.IsNaN(p.Percent) || p.Percent < 0 || p.Percent > 100 {
						t.Fatalf("%+v after %v", p, last)
					}
					last = p.To
				}
			}
		}
	})
}
