package robots

import (
	"strings"
	"sync"

	"github.com/temoto/robotstxt"
)

// compileBudget is how many bytes of one file's patterns go to robotstxt. It
// makes a regular expression of each, which takes kilobytes of memory and time
// in proportion to pattern times target: too much for 500 KiB of patterns.
const compileBudget = 4 << 10

// A wildcard matches a canonical pattern that holds "*" or ends in "$".
type wildcard struct {
	pattern  string
	longest  string                  // literal piece: most targets lack it
	compiled func() *robotstxt.Group // nil beyond the budget
}

func newWildcard(pattern string, budget *int) *wildcard {
	w := &wildcard{pattern: pattern}
	for piece := range strings.SplitSeq(strings.TrimSuffix(pattern, "$"), "*") {
		if len(piece) > len(w.longest) {
			w.longest = piece
		}
	}
	if len(pattern) <= *budget {
		*budget -= len(pattern)
		w.compiled = sync.OnceValue(func() *robotstxt.Group { return compile(pattern) })
	}
	return w
}

// compile returns a group that disallows what pattern matches, or nil.
//
// The expressions of robotstxt are not anchored at the start, so that "/a*c"
// would match "/x/abc". Pattern and target both get a leading startMark, which
// canonical text cannot contain.
func compile(pattern string) *robotstxt.Group {
	file, err := robotstxt.FromString("User-agent: *\nDisallow: " + startMark + pattern + "\n")
	if err != nil {
		return nil
	}
	return file.FindGroup("*")
}

const startMark = "/^"

func (w *wildcard) matches(target string) bool {
	if !strings.Contains(target, w.longest) {
		return false
	}
	if w.compiled != nil {
		if group := w.compiled(); group != nil {
			return !group.Test(startMark + target)
		}
	}
	return matchPieces(w.pattern, target)
}

// matchPieces finds each literal piece at its earliest place. That leaves the
// most room for the rest, so there is no need to backtrack.
func matchPieces(pattern, target string) bool {
	pattern, anchored := strings.CutSuffix(pattern, "$")
	piece, pattern, more := strings.Cut(pattern, "*")
	target, ok := strings.CutPrefix(target, piece)
	for ok && more {
		if piece, pattern, more = strings.Cut(pattern, "*"); anchored && !more {
			return strings.HasSuffix(target, piece)
		}
		_, target, ok = strings.Cut(target, piece)
	}
	return ok && (!anchored || target == "")
}
