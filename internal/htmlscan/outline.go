// Package htmlscan finds what a crawler needs in an HTML page (links, base,
// title and meta tags) in one linear pass that builds no tree.
//
// The pass records only offsets. Values are decoded when they are asked for, so
// a caller pays nothing for the anchor texts and attributes that it never reads.
//
// Tags are recognised exactly as by the Tokenizer of golang.org/x/net/html,
// except that the content of <noscript> is markup, as it is for any client that
// runs no scripts.
package htmlscan

import "iter"

// An Outline is what Scan found in one page. The zero value is ready to use, and
// reusing one between pages recycles its memory. It is not safe for concurrent use.
type Outline struct {
	// Links holds, in document order, each a[href], area[href], iframe[src] and
	// frame[src], and each <meta http-equiv=refresh> that names a URL.
	Links []Link

	body     []byte
	xhtml    bool
	title    span
	base     span
	metas    []namedMeta
	hrefRoom []byte // backs the result of Href when it can't alias the body
}

// A span is a range of the body. No value or text starts at offset 0, so the zero
// span means "absent", as distinct from "empty".
type span struct{ start, end int }

func (s span) present() bool { return s.start != 0 }

// in limits the capacity, so that appending to the result can't overwrite the body.
func (s span) in(body []byte) []byte { return body[s.start:s.end:s.end] }

type namedMeta struct{ name, content span }

// Reset empties the outline and drops its reference to the body.
func (o *Outline) Reset() {
	*o = Outline{Links: o.Links[:0], metas: o.metas[:0], hrefRoom: o.hrefRoom[:0]}
}

// Title returns the text of the first <title> outside <svg>, decoded, with white
// space collapsed, as valid UTF-8. It is empty if there is none.
func (o *Outline) Title() string {
	var room [256]byte
	return string(trimSpaceSuffix(appendCollapsed(room[:0], decodeText(o.title.in(o.body)), unlimited)))
}

// Base returns the decoded href of the first <base> that has one.
func (o *Outline) Base() (href string, ok bool) {
	return valueString(o.base.in(o.body)), o.base.present()
}

// Meta yields the decoded content of each <meta> with the given name, in document
// order. Names are compared without regard to ASCII case.
func (o *Outline) Meta(name string) iter.Seq[string] {
	return func(yield func(string) bool) {
		for _, m := range o.metas {
			if valueIs(m.name.in(o.body), name) && !yield(valueString(m.content.in(o.body))) {
				return
			}
		}
	}
}
