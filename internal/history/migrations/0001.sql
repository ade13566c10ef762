-- Times are milliseconds since 1970, and NULL when unknown. One text serves both databases.

CREATE TABLE makespan_store (
  version    INTEGER NOT NULL,
  id         TEXT NOT NULL,
  change     BIGINT NOT NULL, -- the last change number given out
  longest_ms BIGINT NOT NULL  -- the longest run ever stored, which bounds searches by time
);

CREATE TABLE makespan_source (
  name     TEXT PRIMARY KEY,
  settings TEXT NOT NULL, -- a digest of the settings that the cursor is good for
  position TEXT NOT NULL
);

CREATE TABLE makespan_job (
  id          {{key}},
  source      TEXT NOT NULL,
  namespace   TEXT NOT NULL,
  project     TEXT NOT NULL,
  environment TEXT NOT NULL,
  name        TEXT NOT NULL,
  native_id   TEXT NOT NULL
);

CREATE TABLE makespan_run (
  id               {{key}}, -- the change number that first stored it, so never used again
  change           BIGINT NOT NULL,
  digest           BIGINT NOT NULL,
  earlier_digests  TEXT NOT NULL,
  job              BIGINT NOT NULL,
  native_id        TEXT NOT NULL,
  scheduler        TEXT NOT NULL,
  started_by       TEXT NOT NULL,
  version          TEXT NOT NULL,
  state            TEXT NOT NULL,
  message          TEXT NOT NULL,
  link             TEXT NOT NULL,
  caveat           TEXT NOT NULL,
  origin           TEXT NOT NULL,
  warnings         TEXT NOT NULL, -- a JSON array, or empty
  began_ms         BIGINT NOT NULL, -- started, or else queued or due; its tasks' times count from here
  due_ms           BIGINT,
  queued_ms        BIGINT,
  start_ms         BIGINT,
  end_ms           BIGINT,
  seen_ms          BIGINT,
  threads          INTEGER NOT NULL,
  threads_inferred BOOLEAN NOT NULL,
  resolution_ms    BIGINT NOT NULL,
  has_dependencies BOOLEAN NOT NULL,
  tasks            INTEGER NOT NULL,
  leaves           INTEGER NOT NULL,
  work_ms          BIGINT NOT NULL,
  row_count        BIGINT
);
CREATE INDEX makespan_run_by_job ON makespan_run (job, began_ms);
CREATE INDEX makespan_run_by_id ON makespan_run (native_id, job);
CREATE INDEX makespan_run_by_time ON makespan_run (began_ms);
CREATE INDEX makespan_run_by_change ON makespan_run (change);
CREATE INDEX makespan_run_unfinished ON makespan_run (job) WHERE end_ms IS NULL;

-- What executions of a component have in common, stored once for all runs. Its id is a hash of the rest.
CREATE TABLE makespan_step (
  id          {{key}},
  job         TEXT,
  name        TEXT,
  native_type TEXT,
  revision    TEXT,
  server      TEXT,
  task_group  TEXT,
  lock_name   TEXT,
  kind        TEXT NOT NULL,
  state       TEXT NOT NULL,
  attempt     INTEGER NOT NULL,
  slots       INTEGER NOT NULL,
  priority    INTEGER NOT NULL,
  needs_any   BOOLEAN NOT NULL,
  is_leaf     BOOLEAN NOT NULL
);

-- A task's id is its run's id times 16777216, plus its position in the run.
CREATE TABLE makespan_task (
  id        {{key}},
  step      BIGINT NOT NULL,
  number    BIGINT,
  parent    INTEGER, -- a position
  start_ms  BIGINT,
  end_ms    BIGINT,
  row_count BIGINT,
  ready_ms  BIGINT,
  text_id   TEXT,
  message   TEXT
);

-- Dependencies and failures are numbered within their run as tasks are.
CREATE TABLE makespan_dependency (
  task       BIGINT NOT NULL,
  depends_on INTEGER NOT NULL,
  outcome    TEXT NOT NULL,
  PRIMARY KEY (task, depends_on, outcome)
) {{clustered}};

CREATE TABLE makespan_failure (
  id        {{key}},
  run       BIGINT NOT NULL,
  at_ms     BIGINT NOT NULL,
  job       TEXT NOT NULL,
  component TEXT NOT NULL, -- empty for a run that failed outside any task
  task      TEXT NOT NULL,
  times     INTEGER NOT NULL,
  handled   BOOLEAN NOT NULL,
  message   TEXT NOT NULL
);
CREATE INDEX makespan_failure_by_time ON makespan_failure (at_ms);

CREATE VIEW task_summary AS
SELECT r.id AS run_key, r.change AS change_number, j.source, r.scheduler, j.namespace, j.project, j.environment,
       j.name AS job, j.native_id AS job_id, r.native_id AS run, r.state, r.started_by,
       {{time "r.due_ms"}} AS due_at, {{time "r.queued_ms"}} AS queued_at,
       {{time "r.start_ms"}} AS started_at, {{time "r.end_ms"}} AS ended_at,
       r.end_ms - r.start_ms AS elapsed_ms, r.tasks, r.leaves, r.work_ms, r.row_count,
       NULLIF(r.message, '') AS message, NULLIF(r.link, '') AS link
FROM makespan_run r JOIN makespan_job j ON j.id = r.job;

CREATE VIEW task_detail AS
SELECT t.id AS task_key, r.id AS run_key, r.change AS change_number, j.source, j.project, j.environment,
       j.name AS job, r.native_id AS run, COALESCE(t.text_id, CAST(t.number AS TEXT)) AS task_id,
       r.id * 16777216 + t.parent AS parent_key, COALESCE(s.job, j.name) AS component_job, s.name AS component,
       s.kind, s.native_type AS type, s.revision, s.is_leaf, s.state,
       {{time "r.began_ms + t.ready_ms"}} AS ready_at, {{time "r.began_ms + t.start_ms"}} AS started_at,
       {{time "r.began_ms + t.end_ms"}} AS ended_at, t.end_ms - t.start_ms AS duration_ms,
       NULLIF(s.attempt, 0) AS attempt, s.server, s.task_group, t.row_count, t.message
FROM makespan_run r
JOIN makespan_job j ON j.id = r.job
JOIN makespan_task t ON t.id BETWEEN r.id * 16777216 AND r.id * 16777216 + 16777215
JOIN makespan_step s ON s.id = t.step;

CREATE VIEW recent_failures AS
SELECT {{time "f.at_ms"}} AS failed_at, j.source, j.project, j.environment, j.name AS job, r.native_id AS run,
       r.state AS run_state, f.job AS component_job, NULLIF(f.component, '') AS component, f.times, f.handled,
       NULLIF(f.message, '') AS message, NULLIF(r.link, '') AS link, r.id AS run_key
FROM makespan_failure f JOIN makespan_run r ON r.id = f.run JOIN makespan_job j ON j.id = r.job
WHERE f.at_ms >= {{now}} - 2 * 86400000;
