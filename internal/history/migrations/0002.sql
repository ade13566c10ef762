-- Alerts.

ALTER TABLE makespan_store ADD COLUMN judged BIGINT NOT NULL DEFAULT 0; -- the last change that the rules have seen
ALTER TABLE makespan_failure ADD COLUMN retried BOOLEAN NOT NULL DEFAULT FALSE;

-- Whether each source can be seen.
CREATE TABLE makespan_sight (
  source  TEXT PRIMARY KEY,
  seen_ms BIGINT, -- when the last sync that worked began
  down_ms BIGINT, -- when the first of the failures since then began
  error   TEXT NOT NULL
);

-- What the rules remember of a job, so that they need not read its runs.
CREATE TABLE makespan_habit (
  job       {{key}},
  missed_ms BIGINT, -- when its next start counts as missed
  lag_ms    BIGINT NOT NULL, -- how long after starting a run has still been invisible
  runs      {{bytes}} NOT NULL
);
CREATE INDEX makespan_habit_by_time ON makespan_habit (missed_ms);

-- A row for each event and channel.
CREATE TABLE makespan_alert (
  id          {{key}},
  event       TEXT NOT NULL,
  channel     TEXT NOT NULL,
  job         BIGINT NOT NULL,
  incident    TEXT NOT NULL,
  fingerprint TEXT NOT NULL,
  at_ms       BIGINT NOT NULL,
  recorded_ms BIGINT NOT NULL,
  is_open     BOOLEAN NOT NULL, -- the latest telling of a trouble that has not ended
  repeats     INTEGER NOT NULL, -- how often it has happened again without being told
  state       TEXT NOT NULL,
  reason      TEXT NOT NULL,
  attempts    INTEGER NOT NULL,
  sent_ms     BIGINT,
  sent_as     TEXT NOT NULL, -- the incident that the channel knows it by, until it is resolved there
  refused_by  INTEGER, -- a mark of the channel's settings, if they were at fault
  body        TEXT NOT NULL
);
CREATE UNIQUE INDEX makespan_alert_by_event ON makespan_alert (event, channel);
CREATE INDEX makespan_alert_unresolved ON makespan_alert (channel, incident) WHERE sent_as <> '';
CREATE INDEX makespan_alert_open ON makespan_alert (job) WHERE is_open;
CREATE INDEX makespan_alert_undelivered ON makespan_alert (channel, id) WHERE state IN ('pending', 'refused');

CREATE TABLE makespan_channel (
  name    TEXT PRIMARY KEY,
  next_ms BIGINT NOT NULL -- no request may be made before this
);

CREATE TABLE makespan_silence (
  id          {{key}},
  source      TEXT NOT NULL,
  environment TEXT NOT NULL,
  job         TEXT NOT NULL,
  rule        TEXT NOT NULL,
  from_ms     BIGINT NOT NULL,
  until_ms    BIGINT NOT NULL,
  reason      TEXT NOT NULL
);
