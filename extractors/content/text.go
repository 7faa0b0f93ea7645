package content

import (
	"bytes"
	"unicode"
	"unicode/utf8"

	"golang.org/x/net/html/atom"
)

// textOf lays out a tree as plain text: a blank line between blocks, a line for each item or
// row, a tab between cells, and code as it stands.
func textOf(n *node) string {
	var w textWriter
	w.node(n)
	return string(w.text)
}

// The gaps that can part two words, from the narrowest to the widest.
type gap uint8

const (
	gapNone gap = iota
	gapSpace
	gapCell
	gapLine
	gapBlock
)

type textWriter struct {
	text    []byte
	pending gap
	inCell  bool
}

func (w *textWriter) node(n *node) {
	switch {
	case n.isText():
		w.words(n.Data)
		return
	case n.role == roleCaption && !n.parent.has(hasCode|hasTable) && n.parent.has(hasImage):
		return // text has no pictures
	case n.is(atom.Pre):
		w.pending = gapBlock
		if code := bytes.Trim(appendCode(nil, n), "\n"); len(code) > 0 {
			w.flush()
			w.text, w.pending = append(w.text, code...), gapBlock
		}
		return
	}
	around, wasInCell := w.gapAround(n), w.inCell
	w.inCell = w.inCell || around == gapCell
	w.pending = max(w.pending, around)
	for _, child := range n.children {
		w.node(child)
	}
	w.pending, w.inCell = max(w.pending, around), wasInCell
}

func (w *textWriter) gapAround(n *node) gap {
	switch n.DataAtom {
	case atom.Td, atom.Th:
		if isParagraph(n) || len(n.children) == 1 && isParagraph(n.children[0]) {
			return gapCell
		}
	case atom.Br, atom.Li, atom.Tr, atom.Dt, atom.Dd, atom.Thead, atom.Tbody:
		return gapLine
	}
	switch {
	case !isBlock(n.Node):
		return gapNone
	case w.inCell:
		return gapSpace
	}
	return gapBlock
}

func (w *textWriter) words(text string) {
	for _, r := range text {
		switch {
		case unicode.IsSpace(r):
			w.pending = max(w.pending, gapSpace)
		case !unicode.IsControl(r) && r != '\u00ad':
			w.flush()
			w.text = utf8.AppendRune(w.text, r)
		}
	}
}

func (w *textWriter) flush() {
	if w.pending != gapNone && len(w.text) > 0 {
		w.text = append(w.text, [...]string{gapSpace: " ", gapCell: "\t", gapLine: "\n", gapBlock: "\n\n"}[w.pending]...)
	}
	w.pending = gapNone
}

// appendCode appends the text of a <pre>, in which some highlighters make an element of each line.
func appendCode(code []byte, n *node) []byte {
	switch {
	case n.isText():
		return append(code, n.Data...)
	case n.is(atom.Br):
		return append(code, '\n')
	case n.is(atom.Button) || isLineNumber(n):
		return code
	}
	for _, child := range n.children {
		code = appendCode(code, child)
	}
	if n.is(atom.Div) && !bytes.HasSuffix(code, []byte("\n")) {
		code = append(code, '\n')
	}
	return code
}

func isLineNumber(n *node) bool {
	switch attr(n.Node, "class") {
	case "linenos", "lineno", "ln", "line-number", "gutter", "rouge-gutter gl":
		return true
	}
	return false
}
