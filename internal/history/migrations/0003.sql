-- Batch jobs under way. What has happened is also in the tables of runs.

CREATE TABLE makespan_batch (
  last_id BIGINT NOT NULL -- of runs, tasks and attempts
);
INSERT INTO makespan_batch VALUES (0);

CREATE TABLE makespan_server (
  name     TEXT PRIMARY KEY,
  instance TEXT NOT NULL, -- differs for each time that it joins
  host     TEXT NOT NULL,
  pid      INTEGER NOT NULL,
  beat_ms  BIGINT NOT NULL,
  alive    BOOLEAN NOT NULL,
  threads  INTEGER NOT NULL,
  only_run BIGINT, -- for a job run in the foreground
  post     TEXT NOT NULL -- JSON: its groups, schedule and jobs
);

CREATE TABLE makespan_schedule (
  job        TEXT PRIMARY KEY,
  held       BOOLEAN NOT NULL,
  settled_ms BIGINT, -- every time due up to this has been started or recorded
  recurrence TEXT NOT NULL
);

CREATE TABLE makespan_batch_run (
  id          {{key}},
  number      BIGINT NOT NULL, -- counts within the job
  job         TEXT NOT NULL,
  digest      TEXT NOT NULL,
  started_by  TEXT NOT NULL,
  state       TEXT NOT NULL,
  priority    INTEGER NOT NULL,
  concurrency INTEGER NOT NULL,
  foreground  BOOLEAN NOT NULL,
  restarts    BIGINT NOT NULL, -- the number of a run, or 0
  cancelled   TEXT NOT NULL, -- why, if it has been
  due_ms      BIGINT,
  queued_ms   BIGINT NOT NULL,
  start_ms    BIGINT,
  end_ms      BIGINT,
  served_ms   BIGINT NOT NULL, -- when a task of it last started, ended or became ready with none running
  recorded_ms BIGINT NOT NULL, -- when the history last had it
  tasks       INTEGER NOT NULL,
  unsettled   INTEGER NOT NULL,
  running     INTEGER NOT NULL,
  threads     INTEGER NOT NULL -- the limit that all its attempts started under; -1 if that varied
);
CREATE UNIQUE INDEX makespan_batch_run_by_number ON makespan_batch_run (job, number);
CREATE UNIQUE INDEX makespan_batch_run_by_due ON makespan_batch_run (job, due_ms);
CREATE INDEX makespan_batch_run_active ON makespan_batch_run (job) WHERE end_ms IS NULL;

CREATE TABLE makespan_batch_task (
  id         {{key}},
  run        BIGINT NOT NULL,
  parent     BIGINT NOT NULL, -- the task that it is an item of, or lists the items of; else 0
  name       TEXT NOT NULL,
  role       TEXT NOT NULL,
  item       TEXT NOT NULL, -- for a task with items, JSON
  task_group TEXT NOT NULL,
  state      TEXT NOT NULL,
  remaining  BIGINT NOT NULL, -- the longest path from its start to the run's end
  usual_ms   BIGINT NOT NULL,
  needs      INTEGER NOT NULL, -- dependencies still to be met, or items still to end
  spare      INTEGER NOT NULL, -- how many more of its dependencies may go unmet; below 0 once an item has failed
  attempts   INTEGER NOT NULL,
  retries    INTEGER NOT NULL,
  backoff_ms BIGINT NOT NULL,
  ignored    BOOLEAN NOT NULL, -- whether its failure is
  needs_any  BOOLEAN NOT NULL,
  ready_ms   BIGINT,
  end_ms     BIGINT
);
CREATE INDEX makespan_batch_task_by_run ON makespan_batch_task (run);
CREATE INDEX makespan_batch_task_ready ON makespan_batch_task (run, task_group, remaining DESC, id) WHERE state = 'ready';
CREATE INDEX makespan_batch_task_delayed ON makespan_batch_task (ready_ms) WHERE state = 'delayed';

CREATE TABLE makespan_batch_edge (
  depends_on BIGINT NOT NULL,
  task       BIGINT NOT NULL,
  outcome    TEXT NOT NULL,
  PRIMARY KEY (depends_on, task)
) {{clustered}};

CREATE TABLE makespan_attempt (
  id        {{key}},
  run       BIGINT NOT NULL,
  task      BIGINT NOT NULL,
  label     TEXT NOT NULL,
  number    INTEGER NOT NULL,
  server    TEXT NOT NULL,
  instance  TEXT NOT NULL,
  state     TEXT NOT NULL,
  ready_ms  BIGINT NOT NULL,
  start_ms  BIGINT NOT NULL,
  end_ms    BIGINT,
  row_count BIGINT,
  message   TEXT NOT NULL,
  output    TEXT NOT NULL
);
CREATE INDEX makespan_attempt_by_run ON makespan_attempt (run);
CREATE INDEX makespan_attempt_open ON makespan_attempt (instance) WHERE end_ms IS NULL;

-- Percentages in use over a minute.
CREATE TABLE makespan_load (
  server  TEXT NOT NULL,
  from_ms BIGINT NOT NULL,
  to_ms   BIGINT NOT NULL,
  cpu     REAL NOT NULL,
  memory  REAL NOT NULL,
  disk    REAL NOT NULL,
  PRIMARY KEY (server, from_ms)
) {{clustered}};
