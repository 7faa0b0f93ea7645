package content

import (
	"strings"

	"golang.org/x/net/html"
	"golang.org/x/net/html/atom"
)

func attr(n *html.Node, name string) string {
	for _, a := range n.Attr {
		if a.Key == name {
			return a.Val
		}
	}
	return ""
}

// isInvisible reports whether an element shows no text of the page's own.
func isInvisible(n *html.Node) bool {
	switch n.DataAtom {
	case atom.Head, atom.Title, atom.Script, atom.Style, atom.Noscript, atom.Noframes, atom.Noembed, atom.Template,
		atom.Svg, atom.Canvas, atom.Iframe, atom.Object, atom.Embed, atom.Video, atom.Audio, atom.Map,
		atom.Input, atom.Select, atom.Textarea, atom.Datalist, atom.Dialog, atom.Rp, atom.Annotation:
		return true
	}
	return false
}

// isHidden reports whether an element's attributes keep it from view.
func isHidden(n *html.Node) bool {
	for _, a := range n.Attr {
		switch a.Key {
		case "hidden":
			if a.Val != "until-found" && attr(n, "role") != "tabpanel" {
				return true
			}
		case "style":
			if style := styleOf(n); strings.Contains(style, "display:none") || strings.Contains(style, "visibility:hidden") {
				return true
			}
		case "class":
			for class := range strings.FieldsSeq(a.Val) {
				switch class {
				case "sr-only", "visually-hidden", "visuallyhidden", "screen-reader-text", "element-invisible":
					return true
				case "hidden", "hide", "d-none":
					// With a class such as "md:block" or "d-md-block" beside it, only phones hide it.
					return !strings.Contains(a.Val, ":") && !strings.Contains(a.Val, "-block") && !strings.Contains(a.Val, "-flex")
				}
			}
		}
	}
	return false
}

func isMain(n *html.Node) bool { return n.DataAtom == atom.Main || attr(n, "role") == "main" }

func isHeading(n *html.Node) bool {
	switch n.DataAtom {
	case atom.H1, atom.H2, atom.H3, atom.H4, atom.H5, atom.H6:
		return true
	}
	return false
}

// isFlow reports whether an element is of a kind that authors write, rather than lay out.
func isFlow(n *html.Node) bool {
	switch n.DataAtom {
	case atom.P, atom.Pre, atom.Blockquote, atom.Ul, atom.Ol, atom.Li, atom.Dl, atom.Dt, atom.Dd:
		return true
	}
	return isHeading(n)
}

func isBlock(n *html.Node) bool {
	switch n.DataAtom {
	case atom.Html, atom.Body, atom.Div, atom.Main, atom.Article, atom.Section, atom.Aside, atom.Nav, atom.Header,
		atom.Footer, atom.Address, atom.Center, atom.Details, atom.Summary, atom.Fieldset, atom.Legend, atom.Form,
		atom.Figure, atom.Figcaption, atom.Hgroup, atom.Hr, atom.Menu, atom.Table, atom.Caption, atom.Thead,
		atom.Tbody, atom.Tfoot, atom.Tr, atom.Td, atom.Th:
		return true
	}
	return isFlow(n)
}

// styleOf returns the style attribute in lower case, without spaces.
func styleOf(n *html.Node) string {
	return strings.ToLower(strings.ReplaceAll(attr(n, "style"), " ", ""))
}
