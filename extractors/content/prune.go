package content

import (
	"slices"

	"golang.org/x/net/html/atom"
)

func prune(top *node, unwanted func(*node) bool) {
	top.walk(func(n *node) bool {
		n.children = slices.DeleteFunc(n.children, unwanted)
		return !n.is(atom.Pre)
	})
}

// prunePage removes only the site's furniture: on a page of reference or an index, lists of
// links and short labels are content.
func prunePage(top *node) {
	prune(top, func(n *node) bool {
		switch {
		case n.role == roleComments && top.prose < 2*leastProse:
			return false // a discussion
		case n.is(atom.Nav) && isMain(top.Node) && top.prose < leastProse && n.size > 4*top.shown.size:
			return false // a table of contents
		}
		return n.role >= roleChrome || isAdLabel(n)
	})
}

// pruneArticle also removes credits, and links to other stories.
func pruneArticle(top *node) {
	listing := top.shown.linked*2 > top.shown.size || top.has(hasCode)
	prune(top, func(n *node) bool {
		switch {
		case n.role >= roleChrome || isAdLabel(n):
			return true
		case n.has(hasCode|hasHeadline) || n.role == roleCaption || n.prose*2 > top.prose:
			return false
		case n.role >= roleTeaser:
			return n.has(hasBlock) || !n.parent.is(atom.P)
		case listing || !n.has(hasBlock) || n.has(hasTable) || isTablePart(n) || isCell(n) || n.is(atom.Thead) || n.is(atom.Li):
			return false
		}
		size, linked := n.shown.size, n.shown.linked
		return n.is(atom.Form) || linked*4 > size*3 || !isFlow(n.Node) && linked*2 > size
	})
}

// isAdLabel recognises the word that stands over an advert, which a script would have filled in.
func isAdLabel(n *node) bool {
	if n.size == 0 || n.size > 30 || !isBlock(n.Node) || isHeading(n.Node) || n.is(atom.Td) || n.is(atom.Li) || !isParagraph(n) {
		return false
	}
	switch fold(textOf(n)) {
	case "advertisement", "advertisements", "advert", "ad", "sponsored", "publicité", "publicidad", "publicidade",
		"pubblicità", "anzeige", "werbung", "реклама", "广告", "広告", "광고":
		return true
	}
	return false
}
