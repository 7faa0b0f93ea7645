package view

import (
	"bytes"
	"io"
	"strings"
	"text/tabwriter"

	"github.com/trawl/trawl/internal/terminal"
)

// A text is lines for a terminal. All that goes into it is cleaned, so none can forge a line.
type text struct {
	lines bytes.Buffer
}

// line adds cells, which are aligned with those of the lines next to it. An empty cell indents.
func (t *text) line(cells ...string) {
	for i, cell := range cells {
		if i > 0 {
			t.lines.WriteByte('\t')
		}
		t.lines.WriteString(terminal.Clean(cell))
	}
	t.lines.WriteByte('\n')
}

func (t *text) heading(title string) {
	t.line()
	t.line(title)
}

// table adds rows of a name and figures, which are aligned to the right.
func (t *text) table(title string, rows [][]string) {
	t.heading(title)
	widths := make([]int, len(rows[0]))
	for _, row := range rows {
		for i, figure := range row[1:] {
			widths[i] = max(widths[i], len(figure))
		}
	}
	for _, row := range rows {
		cells := []string{"", row[0]}
		for i, figure := range row[1:] {
			cells = append(cells, strings.Repeat(" ", widths[i]-len(figure))+figure)
		}
		t.line(cells...)
	}
}

func (t *text) writeTo(w io.Writer) error {
	table := tabwriter.NewWriter(w, 0, 0, 2, ' ', 0)
	for line := range strings.Lines(t.lines.String()) {
		if _, err := io.WriteString(table, strings.TrimRight(line, " \t\n")+"\n"); err != nil {
			return err
		}
	}
	return table.Flush()
}
