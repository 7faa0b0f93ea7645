package crawler

import (
	"bytes"
	"fmt"
	"maps"
	"strings"

	"github.com/PuerkitoBio/goquery"
	"github.com/antchfx/htmlquery"
	"github.com/antchfx/xmlquery"
	"github.com/antchfx/xpath"
	"github.com/gocolly/colly/v2"

	"github.com/trawl/trawl/internal/wire"
)

func (p *Page) eachHTML(matcher goquery.Matcher, callback func(*Page, *colly.HTMLElement) error) error {
	if !p.Response.IsHTML() {
		return nil
	}
	document, err := p.Document()
	if err != nil {
		return err
	}
	for i, selection := range document.FindMatcher(matcher).EachIter() {
		if err := callback(p, colly.NewHTMLElementFromSelectionNode(p.collyResponse(), selection, selection.Nodes[0], i)); err != nil {
			return err
		}
	}
	return nil
}

func (p *Page) eachXML(query string, callback func(*Page, *colly.XMLElement) error) error {
	// A compiled query is not safe for concurrent use, so each page has its own.
	elements, err := p.xmlElements(xpath.MustCompile(query))
	for i, element := range elements {
		element.Index = i
		if err := callback(p, element); err != nil {
			return err
		}
	}
	return err
}

func (p *Page) xmlElements(query *xpath.Expr) (elements []*colly.XMLElement, _ error) {
	switch {
	case p.Response.IsHTML():
		document, err := p.Document()
		if err != nil {
			return nil, err
		}
		for _, node := range htmlquery.QuerySelectorAll(document.Nodes[0], query) {
			elements = append(elements, colly.NewXMLElementFromHTMLNode(p.collyResponse(), node))
		}
	case isXML(p.Response.MediaType()):
		root, err := PageLocal(p, parseXML)
		if err != nil {
			return nil, err
		}
		for _, node := range xmlquery.QuerySelectorAll(root, query) {
			elements = append(elements, colly.NewXMLElementFromXMLNode(p.collyResponse(), node))
		}
	}
	return elements, nil
}

func parseXML(p *Page) (*xmlquery.Node, error) {
	if err := p.CheckTags(); err != nil {
		return nil, err
	}
	root, err := xmlquery.Parse(bytes.NewReader(p.Response.body))
	if err != nil {
		return nil, fmt.Errorf("parsing XML: %w", err)
	}
	return root, nil
}

// collyResponse returns the page as colly's elements refer to it.
func (p *Page) collyResponse() *colly.Response {
	if p.colly == nil {
		p.outline()
		req, res := p.Request, p.Response
		var shown wire.Response
		if res.raw != nil {
			shown = *res.raw // with what the collector's callbacks put in their Ctx
		}
		shown.Status, shown.Header, shown.Sent = res.Status, res.Header, nil
		p.colly = p.run.client.Element(
			&wire.Request{Method: req.Method, URL: req.URL, Header: req.Header, Body: req.Body, Depth: req.Depth, Data: req.Data},
			&shown, p.base, p.followVisit,
		)
		p.colly.Body = res.Body()
	}
	return p.colly
}

// recordedData returns a copy of a request's data, without what it carries for a colly Ctx.
func recordedData(data map[string]string) map[string]string {
	data = maps.Clone(data)
	maps.DeleteFunc(data, func(key, _ string) bool { return strings.HasPrefix(key, wire.ContextPrefix) })
	if len(data) == 0 {
		return nil
	}
	return data
}

// followVisits follows what the callbacks of [Config.Collector] visited during the exchange.
func (p *Page) followVisits() error {
	a := attemptOf(p.ctx)
	var visits []wire.Request
	a.locked(func() { visits = a.visits })
	for _, visit := range visits {
		p.followVisit(visit)
	}
	return nil
}

func (p *Page) followVisit(visit wire.Request) {
	if visit.Uncarried != "" {
		p.run.warn(fmt.Sprintf("the value of %.40q in a colly Ctx is not a string, so it does not follow a Visit", visit.Uncarried))
	}
	if p.follows == nil {
		p.run.warn("a colly Request was used to visit a URL after its page's callbacks had returned; use Crawler.Add")
	} else if err := p.FollowRequest(Request{URL: visit.URL, Method: visit.Method, Header: visit.Header, Body: visit.Body, Data: visit.Data}); err != nil {
		p.run.warn("a visit from a colly callback was refused: " + err.Error())
	}
}
