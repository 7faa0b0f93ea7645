package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"regexp"
	"slices"
	"strings"

	"github.com/trawl/trawl/crawler"
	"github.com/trawl/trawl/sinks"
)

// A destination is what a flag such as --out was given.
type destination struct {
	flag, target string
	// items asks for the items instead of the records, and columns names their fields if they are known.
	items   bool
	columns []string
}

// An outputKind is one sort of destination.
type outputKind struct {
	// forms says how it is written, for the help.
	forms   string
	matches func(target string) bool
	// describe checks a destination without opening it.
	describe func(p *plan, d destination) (output, error)
}

// outputKinds lists the kinds of destination. The first that matches is taken.
func outputKinds() []outputKind {
	return []outputKind{
		{".jsonl, .json or .csv (each also .gz)", isTextFile, textOutput},
		{".db or .sqlite", isSQLiteOutput, sqliteOutput},
		{"postgres://…", isPostgresURL, postgresOutput},
		{".parquet", isParquet, parquetOutput},
		{".warc.gz", isArchive, archiveOutput},
		{"DIR/ for the bodies as files", isFolder, folderOutput},
		{"- for stdout", func(target string) bool { return target == "-" }, stdoutOutput},
	}
}

func outputForms() string {
	var forms []string
	for _, kind := range outputKinds() {
		forms = append(forms, kind.forms)
	}
	return strings.Join(forms, "; ")
}

// addOutput plans to write to d. Its error names the flag.
func (p *plan) addOutput(d destination) error {
	shown := d.target
	if scheme := addressScheme.FindString(d.target); scheme != "" {
		shown = scheme + "…" // the rest may hold a password
	}
	for _, kind := range outputKinds() {
		if !kind.matches(d.target) {
			continue
		}
		out, err := kind.describe(p, d)
		if err != nil {
			return fmt.Errorf("--%s %s: %w", d.flag, shown, err)
		}
		out.flag = d.flag
		p.outputs = append(p.outputs, out)
		return nil
	}
	return fmt.Errorf("--%s %s: unknown kind of output; use %s", d.flag, shown, outputForms())
}

var addressScheme = regexp.MustCompile(`^[\w+.-]{2,}://`)

// hasEnding reports whether target is a path with one of the endings, in any letter case.
func hasEnding(target string, endings ...string) bool {
	return !addressScheme.MatchString(target) &&
		slices.ContainsFunc(endings, func(ending string) bool { return strings.HasSuffix(strings.ToLower(target), ending) })
}

func isTextFile(target string) bool {
	if info, err := os.Stat(target); err == nil && info.Mode()&(os.ModeNamedPipe|os.ModeDevice) != 0 {
		return true
	}
	return hasEnding(strings.TrimSuffix(strings.ToLower(target), ".gz"), ".jsonl", ".ndjson", ".json", ".csv")
}

func isFolder(target string) bool { return hasEnding(target, "/", string(os.PathSeparator)) }

func (d destination) textOptions() []sinks.Option {
	switch {
	case len(d.columns) > 0:
		return []sinks.Option{sinks.Columns(d.columns...)}
	case d.items:
		return []sinks.Option{sinks.ItemsOnly()}
	}
	return nil
}

func textOutput(_ *plan, d destination) (output, error) {
	return output{name: d.target, path: d.target, open: func(context.Context) (crawler.Sink, error) {
		return sinks.File(d.target, d.textOptions()...)
	}}, nil
}

func folderOutput(_ *plan, d destination) (output, error) {
	if d.items {
		return output{}, errors.New("a folder holds bodies, not items")
	}
	return output{name: d.target, path: d.target, open: func(context.Context) (crawler.Sink, error) {
		return sinks.Dir(d.target)
	}}, nil
}

func stdoutOutput(p *plan, d destination) (output, error) {
	return output{name: stdoutName, open: func(context.Context) (crawler.Sink, error) {
		return sinks.JSONL(p.con.stdout, d.textOptions()...), nil
	}}, nil
}
