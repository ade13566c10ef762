-- For each run in a task table, the sampled histogram of tasks running and the ten longest components.
CREATE TEMP TABLE task AS
SELECT run, task, epoch_ms("start") AS began, epoch_ms("end") AS ended FROM read_csv(getenv('INPUT'));

WITH bounds AS (
  SELECT run, min(began) AS origin, (max(ended) - min(began)) // 1000 + 1 AS ticks FROM task GROUP BY run
), changes AS (
  SELECT run, tick, sum(change) AS change FROM (
    SELECT run, (began - origin + 999) // 1000 AS tick, 1 AS change FROM task JOIN bounds USING (run)
    UNION ALL
    SELECT run, (ended - origin + 999) // 1000, -1 FROM task JOIN bounds USING (run)
  ) GROUP BY ALL
), steps AS (
  SELECT run, least(sum(change) OVER byTick, 16) AS running, coalesce(lead(tick) OVER byTick, ticks) - tick AS samples
  FROM changes JOIN bounds USING (run) WINDOW byTick AS (PARTITION BY run ORDER BY tick)
), histograms AS (
  SELECT run, list([running, samples]) AS histogram FROM (SELECT run, running, sum(samples) AS samples FROM steps GROUP BY ALL) GROUP BY run
), rankings AS (
  SELECT run, max_by((task, total), total, 10) AS longest
  FROM (SELECT run, task, sum(ended - began) AS total FROM task GROUP BY ALL) GROUP BY run
)
SELECT * FROM histograms JOIN rankings USING (run);
