package dynamics

import (
	"context"
	"fmt"
	"slices"

	"makespan/internal/source/query"
	"makespan/internal/sqldb"
	"makespan/internal/table"
	"makespan/internal/timeline"
)

// An export is a query for tasks, and one for their dependencies, which portable SQL cannot join into one cell.
type export struct{ tasks, dependencies string }

// The documented export query is tested against these two.
const (
	historyColumns = `SELECT r.RECID AS BatchJobHistoryId, r.BATCHJOBID AS BatchJobId, r.CAPTION AS JobCaption, r.COMPANY AS Company,
       r.STATUS AS JobStatus, r.ORIGSTARTDATETIME AS OrigStartDateTime_UTC,
       r.STARTDATETIME AS JobStartDateTime_UTC, r.ENDDATETIME AS JobEndDateTime_UTC,
       t.RECID AS TaskRunId, t.CAPTION AS TaskCaption, t.CLASSNUMBER AS ClassNumber, t.STATUS AS TaskStatus,
       t.STARTDATETIME AS StartDateTime_UTC, t.ENDDATETIME AS EndDateTime_UTC, t.SERVERID AS ServerId,
       t.RETRYCOUNT AS RetryCount, d.GROUPID AS GroupId, d.CONSTRAINTTYPE AS ConstraintType`
	historyTables = `
FROM BATCHJOBHISTORY r
LEFT JOIN BATCHHISTORY t ON t.BATCHJOBHISTORYID = r.RECID
LEFT JOIN BATCH d ON d.RECID = t.BATCHID`
)

const (
	inWindow = ` WHERE r.ENDDATETIME >= :from AND r.ENDDATETIME < :to`
	firstEnd = `SELECT MIN(ENDDATETIME) AS FirstEnd FROM BATCHJOBHISTORY WHERE ENDDATETIME >= :from`

	executing = `r.STATUS IN (2, 7)`
	// A waiting job that has started since it was due is to be run again, and would take the id of the finished run.
	isLive = ` WHERE (` + executing + ` OR (r.STATUS IN (1, 5, 9) AND r.ORIGSTARTDATETIME <= :now AND r.STARTDATETIME < r.ORIGSTARTDATETIME))`
	// Until a task starts again, its row describes the job's previous execution.
	taskEnded   = executing + ` AND t.STATUS IN (3, 4, 8) AND t.STARTDATETIME >= r.STARTDATETIME`
	taskStarted = `(` + taskEnded + `) OR (` + executing + ` AND t.STATUS IN (2, 7))`
)

var history = export{
	tasks: historyColumns + historyTables + inWindow + ` ORDER BY r.RECID, t.RECID`,
	dependencies: `SELECT c.BATCHID, c.DEPENDSONBATCHID, c.EXPECTEDSTATUS FROM BATCHCONSTRAINTSHISTORY c
JOIN BATCHHISTORY t ON t.RECID = c.BATCHID JOIN BATCHJOBHISTORY r ON r.RECID = t.BATCHJOBHISTORYID` + inWindow,
}

var live = export{
	tasks: `SELECT r.RECID AS BatchJobId, r.CAPTION AS JobCaption, r.COMPANY AS Company, r.STATUS AS JobStatus,
       r.ORIGSTARTDATETIME AS OrigStartDateTime_UTC, CASE WHEN ` + executing + ` THEN r.STARTDATETIME END AS JobStartDateTime_UTC,
       t.RECID AS TaskRunId, t.CAPTION AS TaskCaption, t.CLASSNUMBER AS ClassNumber,
       CASE WHEN ` + taskStarted + ` OR t.STATUS = 0 OR (` + executing + ` AND t.STATUS = 6) THEN t.STATUS ELSE 1 END AS TaskStatus,
       CASE WHEN ` + taskStarted + ` THEN t.STARTDATETIME END AS StartDateTime_UTC,
       CASE WHEN ` + taskEnded + ` THEN t.ENDDATETIME END AS EndDateTime_UTC,
       CASE WHEN ` + taskStarted + ` THEN t.SERVERID END AS ServerId,
       CASE WHEN ` + taskStarted + ` THEN t.RETRYCOUNT END AS RetryCount,
       t.GROUPID AS GroupId, t.CONSTRAINTTYPE AS ConstraintType
FROM BATCHJOB r LEFT JOIN BATCH t ON t.BATCHJOBID = r.RECID` + isLive + ` ORDER BY r.RECID, t.RECID`,
	dependencies: `SELECT c.BATCHID, c.DEPENDSONBATCHID, c.EXPECTEDSTATUS FROM BATCHCONSTRAINTS c
JOIN BATCH t ON t.RECID = c.BATCHID JOIN BATCHJOB r ON r.RECID = t.BATCHJOBID` + isLive,
}

func (c *connector) statement(text string) sqldb.Statement {
	return c.database.Dialect.Statement(text, "from", "to", "now")
}

func (c *connector) eachRow(ctx context.Context, session *sqldb.Session, text string, arguments sqldb.Arguments, use func([]any)) error {
	return session.Query(ctx, c.statement(text), arguments, func(_ []string, rows sqldb.Rows) error {
		for row, err := range rows {
			if err != nil {
				return err
			}
			use(row)
		}
		return nil
	})
}

// firstEndFrom returns the first end of a job in the history from an instant, or NoTime.
func (c *connector) firstEndFrom(ctx context.Context, session *sqldb.Session, from timeline.Instant) (timeline.Instant, error) {
	var cell string
	if err := c.eachRow(ctx, session, firstEnd, sqldb.Arguments{"from": from.Time()}, func(row []any) { cell = query.Cell(row[0]) }); err != nil {
		return timeline.NoTime, err
	}
	end, err := new(table.Times).Read(cell, timeline.NoTime)
	if err != nil {
		return timeline.NoTime, fmt.Errorf("ENDDATETIME %q %w", cell, err)
	}
	return end, nil
}

func (c *connector) runs(ctx context.Context, session *sqldb.Session, e export, arguments sqldb.Arguments) (runs []*timeline.Run, err error) {
	needs := map[string][]byte{}
	err = c.eachRow(ctx, session, e.dependencies, arguments, func(row []any) {
		task := query.Cell(row[0])
		needs[task] = fmt.Appendf(needs[task], "%s:%s|", query.Cell(row[1]), query.Cell(row[2]))
	})
	if err != nil {
		return nil, err
	}
	err = session.Query(ctx, c.statement(e.tasks), arguments, func(columns []string, rows sqldb.Rows) (err error) {
		// PostgreSQL folds the names to lower case.
		id := slices.IndexFunc(columns, func(name string) bool { return name == "TaskRunId" || name == "taskrunid" })
		runs, err = c.reader.Runs(ctx, append(columns, "depends_on"), func(yield func([]any, error) bool) {
			for row, err := range rows {
				if err == nil {
					row = append(row, needs[query.Cell(row[id])])
				}
				if !yield(row, err) {
					return
				}
			}
		})
		return err
	})
	for _, run := range runs {
		// A live run has no history id, so all take the one that a table without that column gives them.
		if at := run.Due.Or(run.Start); at.Known() {
			run.ID = run.Job.ID + "-" + at.Time().Format("20060102T150405Z")
		}
	}
	return runs, err
}
