package selector

import (
	"bytes"
	"encoding/xml"
	"errors"
	"fmt"
	"io"
	"strings"

	"golang.org/x/net/html"
	"golang.org/x/net/html/atom"
	"golang.org/x/net/html/charset"
)

// maxXMLDepth is the HTML parser's limit.
const maxXMLDepth = 512

// ParseXML reads XML into the tree that HTML has, so that CSS and XPath both apply. An element's
// Data is its local name in lower case, as CSS needs it, and its Namespace is "prefix:Name".
func ParseXML(document []byte) (Node, error) {
	decoder := xml.NewDecoder(bytes.NewReader(document))
	decoder.Strict, decoder.Entity, decoder.CharsetReader = false, xml.HTMLEntity, charset.NewReaderLabel
	root := &html.Node{Type: html.DocumentNode}
	for open, depth := root, 0; ; {
		token, err := decoder.RawToken()
		if errors.Is(err, io.EOF) {
			return Node{element: root}, nil
		} else if err != nil {
			return Node{}, fmt.Errorf("parsing XML: %w", err)
		}
		switch token := token.(type) {
		case xml.StartElement:
			if depth++; depth > maxXMLDepth {
				return Node{}, fmt.Errorf("parsing XML: elements are nested more than %d deep", maxXMLDepth)
			}
			open.AppendChild(xmlElement(token))
			open = open.LastChild
		case xml.EndElement:
			if open != root {
				open, depth = open.Parent, depth-1
			}
		case xml.CharData:
			open.AppendChild(&html.Node{Type: html.TextNode, Data: string(token)})
		}
	}
}

func xmlElement(e xml.StartElement) *html.Node {
	name := strings.ToLower(e.Name.Local)
	element := &html.Node{Type: html.ElementNode, Data: name, DataAtom: atom.Lookup([]byte(name)), Namespace: e.Name.Space + ":" + e.Name.Local}
	for _, a := range e.Attr {
		element.Attr = append(element.Attr, html.Attribute{Namespace: a.Name.Space, Key: a.Name.Local, Val: a.Value})
	}
	return element
}
