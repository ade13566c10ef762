-- For each run in the Airflow taskInstances reply at $INPUT: how many one-second samples saw each number of tasks
-- running, and the ten tasks with the most time. Only the fields that this needs are parsed.
CREATE TEMP TABLE task AS
SELECT dag_id AS dag, dag_run_id AS run, task_id AS name, epoch_ms(start_date) AS began, epoch_ms(end_date) AS ended
FROM (
  SELECT unnest(task_instances, recursive := true)
  FROM read_json(getenv('INPUT'), maximum_object_size = 300000000, columns = {
    task_instances: 'STRUCT(dag_id VARCHAR, dag_run_id VARCHAR, task_id VARCHAR, start_date TIMESTAMP, end_date TIMESTAMP)[]'})
);

WITH span AS (
  SELECT dag, run, min(began) AS origin, (max(ended) - min(began)) // 1000 + 1 AS samples FROM task GROUP BY ALL
), change AS (
  SELECT dag, run, samples, (unnest([began, ended]) - origin + 999) // 1000 AS tick, unnest([1, -1]) AS step
  FROM task JOIN span USING (dag, run)
), stretch AS (
  SELECT dag, run, sum(sum(step)) OVER ticks AS running, lead(tick, 1, samples) OVER ticks - tick AS length
  FROM change GROUP BY dag, run, samples, tick WINDOW ticks AS (PARTITION BY dag, run ORDER BY tick)
), histogram AS (
  SELECT dag, run, list([running, samples] ORDER BY running) AS histogram
  FROM (SELECT dag, run, least(running, 16) AS running, sum(length) AS samples FROM stretch GROUP BY ALL) GROUP BY ALL
), ranking AS (
  SELECT dag, run, max_by({'name': name, 'executions': executions, 'total_ms': total}, total, 10) AS longest
  FROM (SELECT dag, run, name, count(*) AS executions, sum(ended - began) AS total FROM task GROUP BY ALL) GROUP BY ALL
)
SELECT * FROM histogram JOIN ranking USING (dag, run) ORDER BY dag, run;
