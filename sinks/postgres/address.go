package postgres

import (
	"cmp"
	"errors"
	"net"
	"strconv"
	"strings"
	"time"

	"github.com/jackc/pgx/v5"
)

const defaultConnectTimeout = 10 * time.Second

// Name returns what [Sink.Name] would for a URL, without connecting, or what is wrong with the
// URL. Neither holds the password.
func Name(url string) (string, error) {
	config, err := parse(url)
	if err != nil {
		return "", err
	}
	return nameOf(config), nil
}

func parse(url string) (*pgx.ConnConfig, error) {
	// Such a password would be read as the host and database, which errors show.
	_, rest, _ := strings.Cut(url, "://")
	if end := strings.IndexAny(rest, "/?#"); end >= 0 && strings.Contains(rest[end:], "@") {
		return nil, errors.New("the URL has an @ after its host: percent-encode any @ / ? or # in the password and parameters")
	}
	config, err := pgx.ParseConfig(url)
	if err != nil { // pgx quotes the URL, and cannot always find the password in a bad one
		return nil, errors.New("the URL is malformed, or has a parameter that is invalid or names an unreadable file")
	}
	config.ConnectTimeout = cmp.Or(config.ConnectTimeout, defaultConnectTimeout)
	config.RuntimeParams["client_encoding"] = "UTF8"
	config.DefaultQueryExecMode = pgx.QueryExecModeExec // nothing prepared, which suits a pooler
	return config, nil
}

func nameOf(config *pgx.ConnConfig) string {
	name := "postgres://" + net.JoinHostPort(config.Host, strconv.Itoa(int(config.Port))) + "/" + cmp.Or(config.Database, config.User)
	if path := config.RuntimeParams["search_path"]; path != "" {
		name += "?search_path=" + path
	}
	return name
}
