package postgres

import (
	"errors"
	"net"
	"net/url"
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
	const malformed = "the URL is not of the form postgres://USER:PASSWORD@HOST:PORT/DATABASE (write / ? # @ and % in a password as %2F %3F %23 %40 and %25)"
	scheme, rest, _ := strings.Cut(raw, "://")
	if scheme = strings.ToLower(scheme); scheme != "postgres" && scheme != "postgresql" {
		return address{}, errors.New(malformed)
	}
	parsed, err := url.Parse(raw)
	if err != nil || strings.Contains(parsed.EscapedPath()+parsed.Fragment, "@") || parsed.Path == "" && parsed.User == nil && strings.Contains(rest, "@") {
		return address{}, errors.New(malformed)
	}
	config, err := pgxpool.ParseConfig(scheme + "://" + rest)
	if err != nil {
		return address{}, errors.New("the URL, or a PG variable of the environment, has a bad port or parameter, or names a file that cannot be read")
	}
	if !parsed.Query().Has("pool_max_conns") {
		config.MaxConns = poolSize
	}
	if config.ConnConfig.ConnectTimeout == 0 {
		config.ConnConfig.ConnectTimeout = connectTimeout
	}
	return address{config}, nil
}

func (a address) String() string {
	c := a.config.ConnConfig
	return "postgres://" + net.JoinHostPort(c.Host, strconv.Itoa(int(c.Port))) + "/" + c.Database
}
