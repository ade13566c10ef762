package web

import (
	"net/http"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/promhttp"

	"makespan/internal/alert"
	"makespan/internal/batch"
	"makespan/internal/history"
	"makespan/internal/timeline"
)

// mostJobsMeasured bounds the series that Prometheus is given.
const mostJobsMeasured = 10_000

// metrics are read from the store at each scrape, so that they are the same from any process.
func (d *Dashboard) metrics() http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		registry := prometheus.NewRegistry()
		gauge := func(name, help string, labels ...string) func(value float64, values ...string) {
			vector := prometheus.NewGaugeVec(prometheus.GaugeOpts{Namespace: "makespan", Name: name, Help: help}, labels)
			registry.MustRegister(vector)
			return func(value float64, values ...string) { vector.WithLabelValues(values...).Set(value) }
		}
		if err := d.measure(r, gauge); err != nil {
			d.Warn(err)
			http.Error(w, "the store cannot be read", http.StatusServiceUnavailable)
			return
		}
		promhttp.HandlerFor(registry, promhttp.HandlerOpts{}).ServeHTTP(w, r)
	})
}

func oneIf(holds bool) float64 {
	if holds {
		return 1
	}
	return 0
}

func (d *Dashboard) measure(r *http.Request, gauge func(name, help string, labels ...string) func(float64, ...string)) error {
	ctx := r.Context()
	morning, err := d.Morning(ctx)
	if err != nil {
		return err
	}
	troubles := gauge("troubles", "What the morning view lists, over the last 24 hours.", "kind")
	for kind, count := range map[string]int{"failed": len(morning.Failed), "late": len(morning.Late), "slow": len(morning.Slow)} {
		troubles(float64(count), kind)
	}
	gauge("runs_under_way", "Runs that have not ended.")(float64(len(morning.Running)))
	up := gauge("source_up", "Whether the source could be read when last tried.", "source")
	seen := gauge("source_seen_timestamp_seconds", "When it last could.", "source")
	for name, sight := range morning.Sources {
		if up(oneIf(sight.Error == ""), name); sight.Seen.Known() {
			seen(float64(sight.Seen)/1000, name)
		}
	}
	// Prometheus has its own use for the label job.
	labels := []string{"source", "namespace", "project", "environment", "name", "id"}
	began := gauge("job_last_run_timestamp_seconds", "When the job's latest run began.", labels...)
	elapsed := gauge("job_last_run_duration_seconds", "How long it took, or has so far.", labels...)
	failed := gauge("job_last_run_failed", "Whether it failed or was lost.", labels...)
	latest, _, err := d.Store.LatestRuns(ctx, 0, mostJobsMeasured)
	if err != nil {
		return err
	}
	for _, run := range latest {
		job := []string{run.Source, run.Namespace, run.Project, run.Environment, run.Name, run.Job.ID}
		began(float64(run.Began().Or(0))/1000, job...)
		elapsed(float64(run.Elapsed())/float64(timeline.Second), job...)
		failed(oneIf(run.State.Faulty()), job...)
	}
	status, err := batch.ReadStatus(ctx, d.Store, d.Batch, "")
	if err != nil {
		return err
	}
	running := gauge("server_up", "Whether the batch server is running.", "server")
	threads := gauge("server_threads", "Its limit now.", "server")
	busy := gauge("server_busy_threads", "Its tasks.", "server")
	for _, server := range status.Servers {
		running(oneIf(server.State == "running"), server.Name)
		threads(float64(server.Threads), server.Name)
		busy(float64(server.Busy), server.Name)
	}
	waiting := 0
	for _, run := range status.Runs {
		waiting += len(run.Waiting)
	}
	gauge("tasks_waiting", "Batch tasks that have yet to start.")(float64(waiting))
	return d.Store.Read(ctx, func(s *history.Session) {
		gauge("channels_behind", "Channels with alerts that are not delivered.")(float64(len(alert.Undelivered(s, timeline.At(d.Now())))))
	})
}
