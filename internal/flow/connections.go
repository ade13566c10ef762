package flow

import (
	"context"

	"makespan/internal/sqldb"
)

// connections are those of one thread, made when first needed.
type connections map[*sqldb.Database]*sqldb.Conn

func (c connections) to(ctx context.Context, database *sqldb.Database, access sqldb.Access) (conn *sqldb.Conn, err error) {
	if conn = c[database]; conn == nil {
		if conn, err = database.Connect(ctx); err != nil {
			return nil, err
		}
		c[database] = conn
	}
	return conn, conn.Prefer(ctx, access)
}

func (c connections) close() {
	for database, conn := range c {
		conn.Close()
		delete(c, database)
	}
}
