package postgres

import (
	"errors"
	"net"
	"strconv"
	"strings"
	"time"

	"github.com/jackc/pgx/v5/pgxpool"
)

const (
	// poolSize leaves the ledger a connection while a recrawl's requests read their entries.
	poolSize       = 3
	connectTimeout = 5 * time.Second
)

// An address is a parsed URL. Its String is safe to show.
type address struct{ config *pgxpool.Config }

// parseAddress quotes nothing in its errors, since any part of a malformed URL may be the password.
func parseAddress(raw string) (address, error) {
	scheme, rest, _ := strings.Cut(raw, "://")
	if scheme = strings.ToLower(scheme); scheme != "postgres" && scheme != "postgresql" {
		return address{}, errors.New("the URL is not of the form postgres://USER:PASSWORD@HOST:PORT/DATABASE")
	}
	// Such a password would be read as the host and database, which errors show.
	if end := strings.IndexAny(rest, "/?#"); end >= 0 && strings.Contains(rest[end:], "@") {
		return address{}, errors.New("the URL has an @ after its host: percent-encode any @ / ? or # in the password and parameters")
	}
	config, err := pgxpool.ParseConfig(scheme + "://" + rest)
	if err != nil {
		return address{}, errors.New("the URL is malformed, or has a parameter that is invalid or names an unreadable file")
	}
	if !strings.Contains(rest, "pool_max_conns=") {
		config.MaxConns = poolSize
	}
	config.ConnConfig.RuntimeParams["client_encoding"] = "UTF8"
	if config.ConnConfig.ConnectTimeout == 0 {
		config.ConnConfig.ConnectTimeout = connectTimeout
	}
	return address{config}, nil
}

func (a address) String() string {
	c := a.config.ConnConfig
	return "postgres://" + net.JoinHostPort(c.Host, strconv.Itoa(int(c.Port))) + "/" + c.Database
}
