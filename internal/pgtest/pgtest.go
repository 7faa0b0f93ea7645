// Package pgtest gives each test a PostgreSQL database of its own, on the server that
// TRAWL_TEST_POSTGRES names. That is a postgres:// URL whose role may create databases.
package pgtest

import (
	"context"
	"crypto/rand"
	"net/url"
	"os"
	"strings"
	"testing"

	"github.com/jackc/pgx/v5"
)

// Database returns the URL of a new, empty database, which is dropped when the test ends.
// It skips the test unless TRAWL_TEST_POSTGRES is set.
func Database(t testing.TB) string {
	t.Helper()
	server := os.Getenv("TRAWL_TEST_POSTGRES")
	if server == "" {
		t.Skip("TRAWL_TEST_POSTGRES is not set")
	}
	scratch, err := url.Parse(server)
	if err != nil || !strings.HasPrefix(scratch.Scheme, "postgres") {
		t.Fatal("TRAWL_TEST_POSTGRES is not a postgres:// URL")
	}
	name := "trawl_test_" + strings.ToLower(rand.Text())
	Exec(t, server, "create database "+name)
	t.Cleanup(func() { Exec(t, server, "drop database "+name+" with (force)") })
	scratch.Path = "/" + name
	return scratch.String()
}

// Exec runs statements on a connection of their own, and fails the test if they fail.
func Exec(t testing.TB, database, statements string) {
	t.Helper()
	conn := connect(t, database)
	defer conn.Close(context.Background())
	if _, err := conn.Exec(context.Background(), statements); err != nil {
		t.Fatalf("%s: %v", statements, err)
	}
}

// Column returns the values of a query that selects one column.
func Column[T any](t testing.TB, database, query string) []T {
	t.Helper()
	conn := connect(t, database)
	defer conn.Close(context.Background())
	rows, _ := conn.Query(context.Background(), query) // rows carries the error
	values, err := pgx.CollectRows(rows, pgx.RowTo[T])
	if err != nil {
		t.Fatalf("%s: %v", query, err)
	}
	return values
}

// connect does without the test's context, which ends before the cleanups run.
func connect(t testing.TB, database string) *pgx.Conn {
	t.Helper()
	conn, err := pgx.Connect(context.Background(), database)
	if err != nil {
		t.Fatal(err)
	}
	return conn
}
