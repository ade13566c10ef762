-- Every field of every task in a Matillion history, kept in a database file.
CREATE TABLE task AS
SELECT id AS run, unnest(tasks, recursive := true)
FROM read_json(getenv('INPUT'), format = 'array', maximum_object_size = 500000000, columns = {
  id: 'BIGINT',
  tasks: 'STRUCT(taskID INT, parentID INT, type VARCHAR, jobID INT, jobName VARCHAR, jobRevision INT, jobTimestamp BIGINT,
                 componentID INT, componentName VARCHAR, state VARCHAR, rowCount BIGINT, startTime BIGINT, endTime BIGINT,
                 message VARCHAR, taskBatchID BIGINT)[]'});
