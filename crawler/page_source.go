package crawler

import (
	"bytes"
	"fmt"
	"strings"
	"unicode/utf8"

	"github.com/PuerkitoBio/goquery"
	"golang.org/x/net/html/charset"
)

// Source returns the body as UTF-8, decoded as a browser would by its byte order mark, its
// Content-Type or its <meta> charset. The caller must not modify it.
func (p *Page) Source() []byte {
	p.Response.Body()
	return p.peekText()
}

func (p *Page) peekText() []byte {
	if p.decoded {
		return p.text
	}
	p.text, p.decoded = p.Response.body, true
	// RFC 8259 §8.1: JSON is always UTF-8.
	if !strings.HasSuffix(p.Response.MediaType(), "json") {
		enc, name, certain := charset.DetermineEncoding(p.text, p.Response.Header.Get("Content-Type"))
		if name != "utf-8" && (certain || !isUndeclaredUTF8(p.text)) {
			p.encoding = enc
			p.text, _ = enc.NewDecoder().Bytes(p.text) // these decoders replace what they cannot read
		}
	}
	p.text = bytes.TrimPrefix(p.text, []byte("\uFEFF"))
	return p.text
}

// isUndeclaredUTF8 judges by the whole body, where package charset looks only at its first kilobyte.
func isUndeclaredUTF8(body []byte) bool {
	return !bytes.Contains(bytes.ToLower(body[:min(len(body), 1024)]), []byte("charset")) && utf8.Valid(body)
}

// Document returns the page's DOM, which is built on first use and shared by all plugins: clone
// it to change it. It fails for markup nested more than 512 deep.
func (p *Page) Document() (*goquery.Document, error) {
	if p.document == nil && p.documentErr == nil {
		if p.document, p.documentErr = goquery.NewDocumentFromReader(bytes.NewReader(p.peekText())); p.documentErr != nil {
			p.documentErr = fmt.Errorf("parsing HTML: %w", p.documentErr)
		}
	}
	return p.document, p.documentErr
}

// isText reports whether a media type is one that people can read.
func isText(mediaType string) bool {
	return strings.HasPrefix(mediaType, "text/") || isXML(mediaType) || strings.HasSuffix(mediaType, "json") ||
		strings.HasSuffix(mediaType, "javascript") || strings.HasSuffix(mediaType, "yaml")
}

func isXML(mediaType string) bool {
	return strings.HasSuffix(mediaType, "/xml") || strings.HasSuffix(mediaType, "+xml")
}
