package database

import (
	"context"
	"database/sql"
	"database/sql/driver"
	"errors"
	"slices"
	"strings"

	"github.com/go-sql-driver/mysql"

	"github.com/stackctl/stackctl/config"
	"github.com/stackctl/stackctl/internal/ensure"
)

// MySQL's error numbers.
const (
	errTooManyConnections = 1040
	errNodeNotSynced      = 1047
	errShuttingDown       = 1053
	errLockTimeout        = 1205
	errDeadlock           = 1213
)

// StrictMode is a value of Percona XtraDB Cluster's pxc_strict_mode.
type StrictMode string

// The strict modes in use.
const (
	Permissive StrictMode = "PERMISSIVE"
	Master     StrictMode = "MASTER"
)

// Admin works on a server as its administrator.
type Admin struct {
	Connect  Connect
	Server   config.Server
	Progress ensure.Progress
}

// Account is a database and the user who owns it.
type Account struct{ Database, User, Password string }

// EnsureAccount makes the database and a user with all rights on it.
func (a Admin) EnsureAccount(ctx context.Context, account Account) error {
	// In a grant, unlike elsewhere, a database's name is a pattern.
	pattern := strings.NewReplacer(`\`, `\\`, `_`, `\_`, `%`, `\%`).Replace(account.Database)
	grant := "GRANT ALL PRIVILEGES ON " + identifier(pattern) + ".* TO "
	_, err := ensure.Converge(ctx, a.Progress, ensure.Resource[Account]{
		Name: "database " + account.Database,
		Find: func(ctx context.Context) ([]Account, error) { return a.findAccount(ctx, account, grant) },
		Create: func(ctx context.Context) (Account, error) {
			return account, a.exec(ctx,
				statement{text: "CREATE DATABASE IF NOT EXISTS " + identifier(account.Database)},
				statement{"CREATE USER IF NOT EXISTS ?@'%' IDENTIFIED BY ?", []any{account.User, account.Password}},
				statement{"ALTER USER ?@'%' IDENTIFIED BY ?", []any{account.User, account.Password}},
				statement{grant + "?@'%'", []any{account.User}},
			)
		},
	})
	return err
}

// findAccount logs in as the user: servers hash passwords in too many ways to compare them.
func (a Admin) findAccount(ctx context.Context, account Account, grant string) ([]Account, error) {
	server := a.Server
	server.Username, server.Password = account.User, config.Secret(account.Password)
	var databases, grants []string
	err := a.session(ctx, server, func(db *sql.DB) (err error) {
		if databases, err = column(ctx, db, "SHOW DATABASES"); err != nil {
			return err
		}
		grants, err = column(ctx, db, "SHOW GRANTS")
		return err
	})
	// Servers refuse an unknown user in several ways, so that nobody learns which users exist.
	if ensure.IsTransient(err) {
		return nil, err
	}
	granted := slices.ContainsFunc(grants, func(line string) bool { return strings.HasPrefix(line, grant) })
	if !granted || !slices.Contains(databases, account.Database) {
		return nil, nil
	}
	return []Account{account}, nil
}

// SetStrictMode sets pxc_strict_mode for the whole server.
func (a Admin) SetStrictMode(ctx context.Context, mode StrictMode) error {
	return ensure.Retry(ctx, a.Progress, "pxc_strict_mode "+string(mode), func() error {
		return a.exec(ctx, statement{"SET GLOBAL pxc_strict_mode = ?", []any{string(mode)}})
	})
}

type statement struct {
	text string
	args []any
}

func (a Admin) exec(ctx context.Context, statements ...statement) error {
	return a.session(ctx, a.Server, func(db *sql.DB) error {
		for _, s := range statements {
			if _, err := db.ExecContext(ctx, s.text, s.args...); err != nil {
				return err
			}
		}
		return nil
	})
}

func (a Admin) session(ctx context.Context, server config.Server, work func(*sql.DB) error) error {
	connector, err := a.Connect(ctx, server)
	if err != nil {
		return err
	}
	db := sql.OpenDB(connector)
	err = errors.Join(work(db), db.Close())
	if errors.Is(err, driver.ErrBadConn) || errors.Is(err, mysql.ErrInvalidConn) ||
		hasNumber(err, errTooManyConnections, errNodeNotSynced, errShuttingDown, errLockTimeout, errDeadlock) {
		return ensure.Transient(err)
	}
	return err
}

func column(ctx context.Context, db *sql.DB, query string) ([]string, error) {
	rows, err := db.QueryContext(ctx, query)
	if err != nil {
		return nil, err
	}
	var values []string
	for err == nil && rows.Next() {
		var value string
		err = rows.Scan(&value)
		values = append(values, value)
	}
	return values, errors.Join(err, rows.Err(), rows.Close())
}

func hasNumber(err error, numbers ...uint16) bool {
	var server *mysql.MySQLError
	return errors.As(err, &server) && slices.Contains(numbers, server.Number)
}

func identifier(name string) string {
	return "`" + strings.ReplaceAll(name, "`", "``") + "`"
}
