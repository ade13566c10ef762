-- For a Dynamics export, each server's peak of threads and the ten latest starts.
CREATE TEMP TABLE task AS
SELECT BATCHJOBHISTORYID AS run, BatchCaption AS job, SERVERID AS server, ORIGSTARTDATETIME AS due, STARTDATETIME AS began, ENDDATETIME AS ended
FROM read_csv(getenv('INPUT'));

SELECT server, max(running) FROM (
  SELECT server, sum(sum(change)) OVER (PARTITION BY server ORDER BY moment) AS running
  FROM (SELECT server, began AS moment, 1 AS change FROM task UNION ALL SELECT server, ended, -1 FROM task) GROUP BY server, moment
) GROUP BY server;

SELECT run, job, min(began) - min(due) AS late FROM task GROUP BY run, job ORDER BY late DESC LIMIT 10;
