package terminal

import (
	"io"
	"strings"
	"sync"
)

// A Status is a line at the foot of a terminal that is redrawn in place and makes way for other
// output. It needs no escape sequences. Its methods are safe for concurrent use.
type Status struct {
	mu      sync.Mutex
	screen  io.Writer
	drawn   int  // the columns that the line now takes
	midLine bool // other output has left a line unfinished, which drawing would overwrite
}

// NewStatus returns an empty status line on screen.
func NewStatus(screen io.Writer) *Status { return &Status{screen: screen} }

// Show replaces the line with text, cut to fit in columns. Each character counts as one column.
func (s *Status) Show(text string, columns int) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.midLine {
		return
	}
	// Some terminals wrap as soon as the last column is written.
	room := max(columns-1, 0)
	line := []rune(Clean(text))
	line = line[:min(len(line), room)]
	padding := strings.Repeat(" ", max(min(s.drawn, room)-len(line), 0))
	_, _ = io.WriteString(s.screen, "\r"+string(line)+padding)
	s.drawn = len(line)
}

// Clear removes the line until the next [Status.Show].
func (s *Status) Clear() {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.erase()
}

func (s *Status) erase() {
	if s.drawn > 0 {
		_, _ = io.WriteString(s.screen, "\r"+strings.Repeat(" ", s.drawn)+"\r")
		s.drawn = 0
	}
}

// Share returns a writer to w, a stream on the same terminal, that clears the line before each
// write. Writes to all shared streams take turns.
func (s *Status) Share(w io.Writer) io.Writer { return sharedWriter{s, w} }

type sharedWriter struct {
	status *Status
	stream io.Writer
}

func (w sharedWriter) Write(p []byte) (int, error) {
	w.status.mu.Lock()
	defer w.status.mu.Unlock()
	if len(p) > 0 {
		w.status.erase()
		w.status.midLine = p[len(p)-1] != '\n'
	}
	return w.stream.Write(p)
}
