package sinks

import (
	"io"

	"github.com/klauspost/compress/gzip"
)

// members compresses into a series of gzip members, which readers take as one stream (RFC 1952,
// section 2.2). A file can be cut wherever a member ends.
type members struct {
	to     io.Writer
	writer *gzip.Writer
	open   bool
}

func (m *members) Write(p []byte) (int, error) {
	m.begin()
	return m.writer.Write(p)
}

func (m *members) begin() {
	if m.writer == nil {
		m.writer = gzip.NewWriter(m.to)
	} else if !m.open {
		m.writer.Reset(m.to)
	}
	m.open = true
}

// flush lets a reader that follows the file see all that was written.
func (m *members) flush() error {
	if !m.open {
		return nil
	}
	return m.writer.Flush()
}

// end ends the member, if one was begun.
func (m *members) end() error {
	if !m.open {
		return nil
	}
	m.open = false
	return m.writer.Close()
}
