package main

import (
	"context"
	"database/sql"
	"fmt"
	"strconv"

	"github.com/trawl/trawl/crawler"
)

// A titleSink keeps each page's title exactly once, however often the crawl is killed. It numbers
// its rows, and its position is the last number.
type titleSink struct {
	db   *sql.DB
	at   crawler.Checkpoint
	last int
}

func (s *titleSink) Name() string { return "the table titles" }

// Restore deletes the rows that were written but never committed, since their pages will come again.
func (s *titleSink) Restore(ctx context.Context, at crawler.Checkpoint) error {
	s.at = at
	_, err := s.db.ExecContext(ctx, `create table if not exists titles (
		crawl text, writer text, number integer, pass integer, url text, title text, primary key (crawl, writer, number))`)
	if err != nil {
		return err
	}
	if at.Position != nil {
		s.last, err = strconv.Atoi(string(at.Position))
	} else { // a new pass numbers on from the earlier ones
		err = s.db.QueryRowContext(ctx, `select count(*) from titles where crawl = $1 and writer = $2 and pass < $3`,
			at.Crawl, at.Writer, at.Pass).Scan(&s.last)
	}
	if err != nil {
		return err
	}
	var held int
	err = s.db.QueryRowContext(ctx, `select count(*) from titles where crawl = $1 and writer = $2 and number <= $3`,
		at.Crawl, at.Writer, s.last).Scan(&held)
	if err != nil {
		return err
	}
	if held < s.last {
		return fmt.Errorf("it has %d of the %d rows that the crawl had written", held, s.last)
	}
	_, err = s.db.ExecContext(ctx, `delete from titles where crawl = $1 and writer = $2 and number > $3`, at.Crawl, at.Writer, s.last)
	return err
}

func (s *titleSink) Write(ctx context.Context, records []crawler.Record) error {
	tx, err := s.db.BeginTx(ctx, nil)
	if err != nil {
		return err
	}
	defer func() { _ = tx.Rollback() }() // it does nothing after Commit
	for _, r := range records {
		s.last++
		_, err := tx.ExecContext(ctx, `insert into titles values ($1, $2, $3, $4, $5, $6)`, s.at.Crawl, s.at.Writer, s.last, s.at.Pass, r.URL, r.Title)
		if err != nil {
			return err
		}
	}
	return tx.Commit()
}

// Prepare has nothing to flush, since Write commits.
func (s *titleSink) Prepare(context.Context) ([]byte, error) {
	return []byte(strconv.Itoa(s.last)), nil
}

func (s *titleSink) Publish(context.Context) error { return nil }

func (s *titleSink) Close() error { return s.db.Close() }
