package main

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"slices"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// An input is a file that a flag names for reading.
type input struct {
	flag, path string
	info       fs.FileInfo // nil for a stdin that is not a file
}

// read passes the file that a flag names, or stdin for "-", to consume, and keeps any output
// from replacing it. Its error names the flag and the file.
func (p *plan) read(flag, path string, consume func(io.Reader) error) error {
	source, name := p.con.stdin, "stdin"
	if path != "-" {
		file, err := os.Open(path)
		if err != nil {
			return fmt.Errorf("--%s %s: %w", flag, path, errors.Unwrap(err))
		}
		defer file.Close()
		source, name = file, path
	} else if i := slices.IndexFunc(p.inputs, func(in input) bool { return in.path == "-" }); i >= 0 {
		return fmt.Errorf("--%s and --%s cannot both read stdin", p.inputs[i].flag, flag)
	}
	file, _ := source.(*os.File)
	p.inputs = append(p.inputs, input{flag, path, regularFile(file)})
	if err := consume(source); err != nil {
		return fmt.Errorf("--%s %s: %w", flag, name, err)
	}
	return nil
}

// regularFile describes file, unless it is nil, a pipe, a terminal or the like.
func regularFile(file *os.File) fs.FileInfo {
	if info, err := file.Stat(); err == nil && info.Mode().IsRegular() {
		return info
	}
	return nil
}

// decoded reads r as UTF-8, or as its byte order mark says.
func decoded(r io.Reader) io.Reader {
	return transform.NewReader(r, unicode.BOMOverride(transform.Nop))
}
