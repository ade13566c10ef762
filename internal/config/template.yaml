## To use a setting, remove the "# " before it. `makespan check` validates the file and tries each connection.
## ${NAME} is read from the environment, which keeps secrets out of this file. Paths are relative to it.

## A SQLite file, or for a team postgres://USER:${PASSWORD}@HOST/DATABASE
store: makespan.db

## The zone in which times are shown. The default is UTC.
# timezone: Europe/London

## Delete runs this long after they end. By default nothing is ever deleted.
# retention: 400d

## After each sync, write what has changed for a warehouse to load, as parquet or csv.
# export: {dir: warehouse, format: parquet}

## Each source has a name of your choice. A first sync goes back 90 days; `lookback: 365d` changes that.
sources:
  ## A Matillion ETL instance. The user needs the API privilege.
  # prod:
  #   type: matillion
  #   url: https://etl.example.com
  #   user: api
  #   password: ${MATILLION_PASSWORD}

  ## Airflow 2 or 3. A viewer is enough.
  # airflow:
  #   type: airflow
  #   url: https://airflow.example.com
  #   user: viewer
  #   password: ${AIRFLOW_PASSWORD}

  ## The database of Dynamics AX or 365. With no user in the URL, the login is integrated.
  # ax:
  #   type: dynamics
  #   url: sqlserver://sql.example.com?database=MicrosoftDynamicsAX

  ## Any query that returns the task table, on PostgreSQL, MySQL, SQL Server or SQLite.
  # log:
  #   type: sql
  #   url: ${DATABASE_URL}
  #   query: SELECT run_id, job, step, started_at, ended_at, status FROM step_log

  ## Files or folders of any format that `makespan profile` reads.
  # dbt:
  #   type: files
  #   path: artifacts/*/run_results.json

## Where alerts go. With a channel and no rules, sensible ones apply. `makespan alerts test` sends a sample.
# channels:
#   team:
#     type: slack # or teams, email, pagerduty, webhook
#     url: ${SLACK_WEBHOOK}

## Rules here replace the default ones, which are the first seven. Add `by_hand: true` for runs that a person started.
# alerts:
#   - {when: failed}
#   - {when: recovered}
#   - {when: missed}
#   - {when: stuck}
#   - {when: slow}
#   - {when: short}
#   - {when: source-down}
#   - {name: nightly-by-six, when: late, job: nightly, by: "06:00", notify: [team]}

## Batch jobs. `makespan batch run nightly` runs one now, and `makespan batch server` runs them on time.
# jobs:
#   nightly:
#     cron: "0 2 * * *"
#     tasks:
#       extract: {run: ./extract.sh, retries: 2, timeout: 1h}
#       load: {run: ./load.sh, after: [extract]}
