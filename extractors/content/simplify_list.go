package content

import (
	"strconv"

	"golang.org/x/net/html"
	"golang.org/x/net/html/atom"
)

// listAroundCode breaks off a list at each block of code, which an item would indent, and takes
// up its numbers again afterwards.
func (s *simplifier) listAroundCode(to *html.Node, n *node, at place) {
	number, err := strconv.Atoi(attr(n.Node, "start"))
	if err != nil {
		number = 1
	}
	inItem := at
	inItem.indents++
	var list *html.Node
	for _, item := range n.children {
		rest := []*node{item}
		if item.is(atom.Li) {
			if list == nil {
				list = s.add(to, n.DataAtom, html.Attribute{Key: "start", Val: strconv.Itoa(number)})
			}
			number++
			li := s.add(list, atom.Li)
			for rest = item.children; len(rest) > 0 && !rest[0].has(hasCode); rest = rest[1:] {
				s.node(li, rest[0], inItem)
			}
		} else if item.size == 0 && !item.has(hasCode) {
			continue
		}
		for _, child := range rest {
			s.node(to, child, at)
			list = nil
		}
	}
}

// contents makes a nested list of a <dl> that is a table of contents.
func (s *simplifier) contents(list *html.Node, n *node, at place) {
	at.indents++
	for _, child := range n.children {
		if child.size == 0 {
			continue
		}
		if !child.is(atom.Dd) || list.LastChild == nil {
			s.add(list, atom.Li)
		}
		if child.is(atom.Dt) || child.is(atom.Dd) {
			s.children(list.LastChild, child, at)
		} else {
			s.node(list.LastChild, child, at)
		}
	}
}
