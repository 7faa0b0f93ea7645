package postgres

import (
	"context"

	"github.com/jackc/pgx/v5"

	"github.com/trawl/trawl/internal/pgaddress"
)

// Name returns what [Sink.Name] would for a URL, without connecting, or what is wrong with the
// URL. Neither holds the password.
func Name(url string) (string, error) {
	_, name, err := parse(url)
	return name, err
}

func parse(url string) (config *pgx.ConnConfig, name string, err error) {
	address, err := pgaddress.Parse(url)
	if err != nil {
		return nil, "", err
	}
	config, name = address.Config().ConnConfig, address.String()
	config.DefaultQueryExecMode = pgx.QueryExecModeExec // nothing prepared, which suits a pooler
	if path := config.RuntimeParams["search_path"]; path != "" {
		name += "?search_path=" + path
	}
	return config, name, nil
}

// SharesTables reports whether another sink writes to the same tables, however their URLs spell
// the server. A crawl that had both would write each row twice.
func (s *Sink) SharesTables(ctx context.Context, other *Sink) (bool, error) {
	const query = "select " + pgaddress.DatabaseIdentity
	own, err := s.db.text(ctx, query)
	if err != nil {
		return false, err
	}
	theirs, err := other.db.text(ctx, query)
	return own == theirs && s.db.schema == other.db.schema, err
}
