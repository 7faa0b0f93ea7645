package main

import (
	"context"
	"slices"
	"strings"

	"github.com/trawl/trawl/crawler"
	"github.com/trawl/trawl/sinks/parquet"
	"github.com/trawl/trawl/sinks/postgres"
	"github.com/trawl/trawl/sinks/sqlite"
)

func isSQLiteOutput(target string) bool { return hasEnding(target, ".db", ".sqlite", ".sqlite3") }

func sqliteOutput(_ *plan, d destination) (output, error) {
	return output{name: d.target, path: d.target, tables: true, open: func(ctx context.Context) (crawler.Sink, error) {
		return sqlite.Open(ctx, d.target, sqlite.Options{ItemsOnly: d.items})
	}}, nil
}

func isPostgresOutput(target string) bool {
	return strings.HasPrefix(target, "postgres://") || strings.HasPrefix(target, "postgresql://")
}

func postgresOutput(_ *plan, d destination) (output, error) {
	name, err := postgres.Name(d.target)
	return output{name: name, tables: true, open: func(ctx context.Context) (crawler.Sink, error) {
		return postgres.Open(ctx, d.target, postgres.Options{ItemsOnly: d.items})
	}}, err
}

// withoutRepeatedItems drops an --items database that --out also names, since that writes the items too.
func withoutRepeatedItems(outputs []output) []output {
	return slices.DeleteFunc(slices.Clone(outputs), func(items output) bool {
		return items.tables && items.flag == "items" &&
			slices.ContainsFunc(outputs, func(out output) bool { return out.flag == "out" && out.place() == items.place() })
	})
}

func isParquet(target string) bool { return hasEnding(target, ".parquet") }

func parquetOutput(_ *plan, d destination) (output, error) {
	return output{name: d.target, path: d.target, open: func(context.Context) (crawler.Sink, error) {
		return parquet.Open(d.target, parquet.Options{ItemsOnly: d.items})
	}}, nil
}
