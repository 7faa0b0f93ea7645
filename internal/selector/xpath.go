package selector

import (
	"math"
	"strconv"
	"strings"

	"github.com/antchfx/xpath"
	"golang.org/x/net/html"
)

func (s *Selector) evaluate(from *html.Node) (nodes []Node) {
	// A compiled expression keeps state as it runs, so each use has its own.
	switch result := xpath.MustCompile(s.source).Evaluate(&navigator{node: from, attribute: none}).(type) {
	case *xpath.NodeIterator:
		var found []navigator
		for result.MoveNext() {
			found = append(found, *result.Current().(*navigator))
		}
		nodes = inDocumentOrder(found)
	case string:
		if result != "" {
			nodes = append(nodes, Node{value: result})
		}
	case float64:
		if !math.IsNaN(result) {
			nodes = append(nodes, Node{value: strconv.FormatFloat(result, 'f', -1, 64)})
		}
	case bool:
		nodes = append(nodes, Node{value: strconv.FormatBool(result)})
	}
	return nodes
}

const none = -1

// A navigator walks a tree for package xpath. Unlike htmlquery's, it knows the names of
// [ParseXML], and "/" is the document wherever the walk began.
type navigator struct {
	node      *html.Node
	attribute int
}

func (n *navigator) selected() Node {
	if n.attribute != none {
		return attributeNode(n.node.Attr[n.attribute])
	}
	return Node{element: n.node}
}

func (n *navigator) NodeType() xpath.NodeType {
	switch {
	case n.attribute != none:
		return xpath.AttributeNode
	case n.node.Type == html.ElementNode:
		return xpath.ElementNode
	case n.node.Type == html.TextNode:
		return xpath.TextNode
	case n.node.Type == html.DocumentNode:
		return xpath.RootNode
	}
	return xpath.CommentNode
}

func (n *navigator) name() (prefix, local string) {
	if n.attribute != none {
		return n.node.Attr[n.attribute].Namespace, n.node.Attr[n.attribute].Key
	}
	if prefix, local, isXML := strings.Cut(n.node.Namespace, ":"); isXML {
		return prefix, local
	}
	return "", n.node.Data
}

func (n *navigator) LocalName() string { _, local := n.name(); return local }
func (n *navigator) Prefix() string    { prefix, _ := n.name(); return prefix }

func (n *navigator) Value() string {
	if n.attribute != none {
		return n.node.Attr[n.attribute].Val
	}
	if n.node.Type == html.TextNode || n.node.Type == html.CommentNode {
		return n.node.Data
	}
	var text strings.Builder
	for inner := range n.node.Descendants() {
		if inner.Type == html.TextNode {
			text.WriteString(inner.Data)
		}
	}
	return text.String()
}

func (n *navigator) Copy() xpath.NodeNavigator { return new(*n) }

func (n *navigator) MoveTo(other xpath.NodeNavigator) bool {
	*n = *other.(*navigator)
	return true
}

func (n *navigator) MoveToRoot() {
	for n.attribute = none; n.node.Parent != nil; {
		n.node = n.node.Parent
	}
}

func (n *navigator) MoveToParent() bool {
	if n.attribute != none {
		n.attribute = none
		return true
	}
	return n.move(n.node.Parent)
}

func (n *navigator) MoveToNextAttribute() bool {
	if n.attribute+1 >= len(n.node.Attr) {
		return false
	}
	n.attribute++
	return true
}

func (n *navigator) MoveToChild() bool    { return n.move(n.node.FirstChild) }
func (n *navigator) MoveToNext() bool     { return n.move(n.node.NextSibling) }
func (n *navigator) MoveToPrevious() bool { return n.move(n.node.PrevSibling) }
func (n *navigator) MoveToFirst() bool {
	return n.node.PrevSibling != nil && n.move(n.node.Parent.FirstChild)
}

func (n *navigator) move(to *html.Node) bool {
	if to == nil || n.attribute != none {
		return false
	}
	n.node = to
	return true
}
