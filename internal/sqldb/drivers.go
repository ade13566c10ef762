package sqldb

import (
	"cmp"
	"context"
	"database/sql"
	"database/sql/driver"
	"errors"
	"fmt"
	"net"
	"net/url"
	"os"
	"path/filepath"
	"runtime"
	"strings"

	"github.com/go-sql-driver/mysql"
	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/stdlib"
	mssql "github.com/microsoft/go-mssqldb"
	_ "github.com/microsoft/go-mssqldb/integratedauth/krb5" // the authenticator
	"github.com/microsoft/go-mssqldb/msdsn"
	_ "modernc.org/sqlite" // the driver
)

var errMalformed = errors.New("it is not a valid URL; in a user name or password, write / ? # % & ; and space as %2F %3F %23 %25 %26 %3B and %20")

func (d *Database) configure(dialect Dialect, address string, connectorFor func(*url.URL) (driver.Connector, error)) error {
	parsed, err := url.Parse(address)
	if err != nil || !wellFormed(parsed) {
		return errMalformed // The parser's own error quotes the URL.
	}
	d.Dialect, d.secrets = dialect, append([]string{address, parsed.String()}, secretsIn(parsed)...)
	connector, err := connectorFor(parsed)
	d.open = func() (*sql.DB, error) { return sql.OpenDB(connector), nil }
	d.openToWrite = d.open
	return err
}

// wellFormed is false where an unescaped password has spilt into other parts of the URL, which errors would show.
func wellFormed(address *url.URL) bool {
	parameters, err := url.ParseQuery(address.RawQuery)
	for name := range parameters {
		if strings.Contains(name, "@") {
			return false
		}
	}
	return err == nil && address.Opaque == "" && address.Fragment == "" && !strings.ContainsAny(address.Host+address.EscapedPath(), "@;")
}

func postgresConnector(address *url.URL) (driver.Connector, error) {
	config, err := pgx.ParseConfig(address.String())
	if err != nil {
		// The outer error quotes the URL.
		return nil, cmp.Or(errors.Unwrap(err), errors.New("a parameter is not valid"))
	}
	config.RuntimeParams["client_encoding"] = "UTF8"
	// Named statements would outlive the transaction, which connection poolers do not allow.
	config.DefaultQueryExecMode = pgx.QueryExecModeDescribeExec
	return stdlib.GetConnector(*config), nil
}

func mysqlConnector(address *url.URL) (driver.Connector, error) {
	parameters := address.Query()
	password, _ := address.User.Password()
	user, password := cmp.Or(address.User.Username(), parameters.Get("user")), cmp.Or(password, parameters.Get("password"))
	// The driver would send these to the server as variables.
	parameters.Del("user")
	parameters.Del("password")
	config, err := mysql.ParseDSN("tcp(" + address.Host + ")/" + strings.TrimPrefix(address.EscapedPath(), "/") + "?" + parameters.Encode())
	if err != nil {
		return nil, err
	}
	config.User, config.Passwd, config.Logger = user, password, &mysql.NopLogger{}
	config.ParseTime, config.MultiStatements = false, false
	return mysql.NewConnector(config)
}

func sqlServerConnector(address *url.URL) (driver.Connector, error) {
	config, err := sqlServerConfig(address, runtime.GOOS)
	if err != nil {
		return nil, err
	}
	return interruptible{mssql.NewConnectorConfig(config)}, nil
}

// interruptible closes its sockets when the context of Connect ends. The driver alone would wait for ever for a
// server that accepts a connection and then says nothing.
type interruptible struct{ *mssql.Connector }

func (i interruptible) Connect(ctx context.Context) (driver.Conn, error) {
	connector := *i.Connector
	connector.Dialer = dialer(func(dialling context.Context, network, address string) (net.Conn, error) {
		conn, err := new(net.Dialer).DialContext(dialling, network, address)
		if err == nil {
			context.AfterFunc(ctx, func() { _ = conn.Close() })
		}
		return conn, err
	})
	return connector.Connect(ctx)
}

type dialer func(ctx context.Context, network, address string) (net.Conn, error)

func (d dialer) DialContext(ctx context.Context, network, address string) (net.Conn, error) {
	return d(ctx, network, address)
}

// sqlServerConfig asks for Kerberos when there is no user. By itself the driver uses SSPI on Windows, but elsewhere
// it would try a SQL login with no name.
func sqlServerConfig(address *url.URL, system string) (msdsn.Config, error) {
	config, err := msdsn.Parse(address.String())
	if err != nil || config.User != "" || system == "windows" {
		return config, err
	}
	const authenticator, cache = "authenticator", "krb5-credcachefile"
	config.Parameters[authenticator] = cmp.Or(config.Parameters[authenticator], "krb5")
	// The driver knows neither the usual place of the tickets nor the FILE: that usually begins KRB5CCNAME.
	config.Parameters[cache] = strings.TrimPrefix(cmp.Or(config.Parameters[cache], os.Getenv("KRB5CCNAME"), fmt.Sprint("/tmp/krb5cc_", os.Getuid())), "FILE:")
	return config, nil
}

func sqliteOpeners(path string) (toRead, toWrite func() (*sql.DB, error), err error) {
	if path == "" {
		return nil, nil, errors.New("it names no file; write sqlite:PATH")
	}
	if path, err = filepath.Abs(path); err != nil {
		return nil, nil, err
	}
	open := func(settings string) (*sql.DB, error) {
		file := url.URL{
			Scheme: "file", Path: "/" + strings.TrimPrefix(filepath.ToSlash(path), "/"),
			RawQuery: fmt.Sprintf("%s&_pragma=busy_timeout(%d)", settings, ConnectTimeout.Milliseconds()),
		}
		return sql.Open("sqlite", file.String())
	}
	return func() (*sql.DB, error) {
		// SQLite's own error does not say that the file is missing.
		if _, err := os.Stat(path); err != nil {
			return nil, errors.Unwrap(err)
		}
		return open("mode=ro&_pragma=query_only(1)")
	}, func() (*sql.DB, error) { return open("_txlock=immediate") }, nil
}
