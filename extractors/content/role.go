package content

import (
	"iter"
	"strings"
	"unicode"

	"golang.org/x/net/html/atom"
)

// A role is what an element is there for. Later roles are further from the content.
type role uint8

const (
	roleNone     role = iota
	roleCaption       // describes a picture
	roleTeaser        // leads to another page; an index is made of these
	roleCredit        // says who wrote an article, or when; elsewhere such names may be the data
	roleChrome        // the site's own furniture, by the look of it
	roleComments      // what readers wrote
	roleNever         // navigation or a pop-up, beyond doubt
)

// roleOf judges an element by its tag, its ARIA role and the words in its class and id.
func (s *survey) roleOf(n *node) role {
	if n.is(atom.Html) || n.is(atom.Body) || n.has(hasMain) && n.contains(s.main) {
		return roleNone
	}
	found := roleOfTag(n)
	if found == roleNever || isHidden(n.Node) && !n.has(hasHeadline) {
		return max(found, roleChrome)
	}
	if n.has(hasHeadline|hasMain) || isData(n) {
		return roleNone
	}
	for name := range strings.FieldsSeq(attr(n.Node, "class") + " " + attr(n.Node, "itemprop")) {
		found = max(found, roleOfName(name))
	}
	if !s.isAnchor(n) {
		found = max(found, roleOfName(attr(n.Node, "id")))
	}
	switch {
	case found == roleChrome && n.is(atom.Aside) && n.has(hasCode): // an example beside the text
		return roleNone
	case found == roleCredit && (!s.article || isHeading(n.Node) || n.has(hasQuote)):
		return roleNone
	case found == roleNone && n.has(hasLinkedHeading) && !isHeading(n.Node) && !n.has(hasCode) && n.size < 400:
		return roleTeaser
	}
	return found
}

func roleOfTag(n *node) role {
	switch attr(n.Node, "role") {
	case "navigation", "search", "menu", "menubar", "toolbar", "dialog", "alertdialog", "tooltip":
		return roleNever
	case "banner", "contentinfo", "complementary":
		return roleChrome
	case "note", "doc-footnote", "doc-endnotes":
		return roleNone
	}
	switch {
	case n.is(atom.Nav), attr(n.Node, "aria-modal") == "true":
		return roleNever
	case n.is(atom.Footer) && !n.parent.is(atom.Blockquote),
		n.is(atom.Header) && n.parent.is(atom.Body),
		n.is(atom.Aside) && !isCallout(attr(n.Node, "class")),
		n.is(atom.Button) && !isHeading(n.parent.Node),
		strings.Contains(styleOf(n.Node), "position:fixed"):
		return roleChrome
	case n.is(atom.Figcaption):
		return roleCaption
	}
	return roleNone
}

// isData reports whether an element's class tells what it says, as in <td class="comment">,
// rather than what it is there for.
func isData(n *node) bool {
	switch n.DataAtom {
	case atom.Td, atom.Th:
		return isParagraph(n) && !n.mostlyLinks(50)
	case atom.Code, atom.Pre, atom.Kbd, atom.Var, atom.Dt:
		return true
	}
	return false
}

func isCallout(class string) bool {
	for word := range words(class) {
		switch word {
		case "note", "footnote", "tip", "warning", "caution", "danger", "admonition", "callout", "topic":
			return true
		}
	}
	return false
}

// isAnchor reports whether an element's id is there to be linked to. It is then made from the
// subject, as in id="cookie-objects", and says nothing of the layout.
func (s *survey) isAnchor(n *node) bool {
	if isHeading(n.Node) || n.is(atom.Dt) || n.is(atom.A) || n.has(hasCode) && !strings.HasPrefix(attr(n.Node, "id"), "comment") {
		return true
	}
	if !n.is(atom.Section) && !n.is(atom.Div) {
		return false
	}
	class := attr(n.Node, "class")
	switch class {
	case "":
		return n.is(atom.Section) && !s.article
	case "chapter", "refentry", "appendix", "table":
		return true
	}
	return strings.HasPrefix(class, "sect") || strings.HasPrefix(class, "refsect")
}

// roleOfName judges one class or id.
func roleOfName(name string) (found role) {
	first := true
	for word := range words(name) {
		switch word {
		case "tag", "category", "language", "highlight", "hljs":
			if first {
				return roleNone // the rest names a subject
			}
		case "has", "with", "no", "not", "without":
			return found // the rest names something else on the page
		}
		found, first = max(found, roleOfWord(word)), false
	}
	return found
}

func roleOfWord(word string) role {
	switch word {
	case "comment", "comments", "commentlist", "disqus", "respond":
		return roleComments
	case "cookie", "cookies", "cookiebanner", "cookiebar", "cookieconsent", "consent", "gdpr", "onetrust", "popup":
		return roleNever
	case "nav", "navbar", "navigation", "navheader", "navfooter", "subnav", "topnav", "menu", "breadcrumb", "breadcrumbs",
		"pagination", "pager", "masthead", "topbar", "toolbar", "footer", "sidebar", "rail", "skip", "editsection",
		"ad", "ads", "advert", "adverts", "advertisement", "advertising", "adsbygoogle", "adsense", "dfp", "sponsor",
		"sponsored", "promo", "banner", "outbrain", "taboola",
		"modal", "overlay", "tooltip", "paywall",
		"newsletter", "subscribe", "subscription", "signup", "login", "cta",
		"share", "shares", "sharing", "sharedaddy", "addthis", "likes",
		"related", "relatedposts", "recommended", "recommendations", "recirc", "trending", "popular",
		"nocontent", "noprint":
		return roleChrome
	case "byline", "author", "bio", "dateline", "date", "timestamp", "published", "meta", "metadata", "tags", "categories",
		"copyright", "disclaimer", "disclosure", "social", "header", "gallery", "slideshow", "carousel", "rating", "button", "btn":
		return roleCredit
	case "teaser", "readmore":
		return roleTeaser
	case "caption", "credit", "credits":
		return roleCaption
	}
	return roleNone
}

// words yields the words of a name such as "shareBar__item-2", in lower case.
func words(name string) iter.Seq[string] {
	return func(yield func(string) bool) {
		start, afterLower := 0, false
		for i, r := range name {
			letter := unicode.IsLetter(r)
			if !letter || afterLower && unicode.IsUpper(r) {
				if i > start && !yield(strings.ToLower(name[start:i])) {
					return
				}
				start = i
				if !letter {
					start = min(i+len(string(r)), len(name))
				}
			}
			afterLower = unicode.IsLower(r)
		}
		if start < len(name) {
			yield(strings.ToLower(name[start:]))
		}
	}
}
