package main

import (
	"context"
	"slices"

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

// repeatedDatabase finds, among outputs that are open, the one that writes to the same PostgreSQL
// tables as the last. It returns -1 if there is none.
func repeatedDatabase(ctx context.Context, opened []crawler.Sink) (int, error) {
	last, ok := opened[len(opened)-1].(*postgres.Sink)
	for i := 0; ok && i < len(opened)-1; i++ {
		if earlier, ok := opened[i].(*postgres.Sink); ok {
			if same, err := last.SharesTables(ctx, earlier); same || err != nil {
				return i, err
			}
		}
	}
	return -1, nil
}

func isParquet(target string) bool { return hasEnding(target, ".parquet") }

func parquetOutput(_ *plan, d destination) (output, error) {
	return output{name: d.target, path: d.target, open: func(context.Context) (crawler.Sink, error) {
		return parquet.Open(d.target, parquet.Options{ItemsOnly: d.items})
	}}, nil
}
