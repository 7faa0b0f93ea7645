// Package seedfile reads the URLs that a crawl starts from, as people type and save them.
package seedfile

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"io"
	"regexp"
	"strings"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// maxLine bounds what is held of a file that is not a list at all.
const maxLine = 64 << 10

// A "#" with no space before it begins a URL's fragment.
var comment = regexp.MustCompile(`(^|\s)#.*`)

// Read returns the seeds that r lists, one a line, in order and as [Parse] returns them. Blank
// lines and # comments are skipped. The text is UTF-8, or UTF-16 with a byte order mark.
// An error names the number of its line.
func Read(r io.Reader) ([]string, error) {
	lines := bufio.NewScanner(transform.NewReader(r, unicode.BOMOverride(unicode.UTF8.NewDecoder())))
	lines.Buffer(nil, maxLine)
	lines.Split(splitLines)
	var seeds []string
	number := 1
	for ; lines.Scan(); number++ {
		// Files that were joined keep a byte order mark where each began.
		line := strings.TrimPrefix(lines.Text(), "\uFEFF")
		if strings.Contains(line, "#") {
			line = comment.ReplaceAllString(line, "")
		}
		if strings.TrimSpace(line) == "" {
			continue
		}
		seed, err := Parse(line)
		if err != nil {
			return nil, fmt.Errorf("line %d: %w", number, err)
		}
		seeds = append(seeds, seed)
	}
	switch err := lines.Err(); {
	case errors.Is(err, bufio.ErrTooLong):
		return nil, fmt.Errorf("line %d: it is longer than 64 KiB", number)
	case err != nil:
		return nil, err
	}
	return seeds, nil
}

// splitLines is bufio.ScanLines, except that a lone CR also ends a line.
func splitLines(data []byte, atEOF bool) (advance int, line []byte, err error) {
	end := bytes.IndexAny(data, "\r\n")
	if end >= 0 && end+1 < len(data) && data[end] == '\r' && data[end+1] != '\n' {
		return end + 1, data[:end], nil
	}
	return bufio.ScanLines(data, atEOF)
}
