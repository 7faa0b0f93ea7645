package browser

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"strings"

	"github.com/chromedp/cdproto/fetch"
	"github.com/chromedp/cdproto/network"
	"github.com/chromedp/chromedp"
	"go.uber.org/zap"

	"github.com/trawl/trawl/crawler"
	"github.com/trawl/trawl/crawler/weburl"
)

// requestAttempts gets a page past one hiccup, and leaves it time to go on without a resource that is down.
const requestAttempts = 2

// reloadHops is the length of a chain of redirects up to which a page that reloads itself is
// requested again, for the sake of the cookies that it may have set.
const reloadHops = 3

var errUnwanted = errors.New("not needed for rendering")

// A reply is a response as the browser is given it.
type reply struct {
	status int
	header []byte // in the protocol's binary form, which need not be UTF-8
	body   []byte
}

func newReply(status int, header http.Header, body []byte) reply {
	var lines []string
	for name, values := range decodedHeader(header) {
		for _, value := range values {
			lines = append(lines, name+": "+value)
		}
	}
	return reply{status: status, header: []byte(strings.Join(lines, "\x00")), body: body}
}

// answer decides the fate of a request of the page. None is let through to Chromium's own network.
func (t *tab) answer(e *fetch.EventRequestPaused) {
	r, err := t.replyTo(e)
	t.activity.answered(e.NetworkID)
	if err == nil {
		err = send(t.ctx, fetch.FulfillRequest, fetch.FulfillRequestParams{
			RequestID: e.RequestID, ResponseCode: int64(r.status), ResponsePhrase: cmp.Or(http.StatusText(r.status), "Unknown"),
			BinaryResponseHeaders: r.header, Body: r.body,
		})
	}
	if err == nil || t.attempt.Err() != nil {
		return
	}
	reason := network.ErrorReasonFailed
	if e.ResourceType == network.ResourceTypeDocument {
		reason = network.ErrorReasonAborted // any other would replace the page with an error page
	}
	_ = send(t.ctx, fetch.FailRequest, fetch.FailRequestParams{RequestID: e.RequestID, ErrorReason: reason}) // the page may have withdrawn it
	if !errors.Is(err, errUnwanted) {
		t.report(e, err)
	}
}

func (t *tab) replyTo(e *fetch.EventRequestPaused) (reply, error) {
	url, err := weburl.Parse(e.Request.URL)
	if err != nil {
		return reply{}, errUnwanted
	}
	if e.ResourceType == network.ResourceTypeDocument && string(e.FrameID) == string(chromedp.FromContext(t.ctx).Target.TargetID) {
		// A redirect cannot say what a form posts, so the tab does that itself.
		if t.loads.Load() == 0 || e.Request.Method == http.MethodGet {
			return t.navigate(url)
		}
	}
	req := crawler.Request{URL: url, Method: e.Request.Method, Header: t.forwarded(e.Request.Headers), Body: postData(e.Request), MaxAttempts: 1}
	if req.Method == http.MethodGet { // another might order a thing twice
		req.MaxAttempts = requestAttempts
	}
	if !t.wants(e.ResourceType, &req) {
		return reply{}, errUnwanted
	}
	return t.forward(e, req)
}

// navigate answers the tab's request for a document to show.
func (t *tab) navigate(url string) (reply, error) {
	switch loads := t.loads.Add(1); {
	case loads == 1:
		return t.documentReply(), nil
	case url != t.req.URL || t.req.Redirects < reloadHops:
		defer t.end(&departure{url})
		return reply{}, cmp.Or(t.cookies.collect(t.ctx), errUnwanted)
	case loads == 2:
		// Asking the site again has not satisfied the page, so it may be waiting for its own storage.
		return t.documentReply(), nil
	}
	return reply{}, errUnwanted // it reloads for ever, as a live scoreboard does
}

func (t *tab) documentReply() reply {
	header := t.document.Header.Clone()
	header.Del("Content-Disposition")
	if header.Get("Content-Type") == "" {
		header.Set("Content-Type", t.document.MediaType())
	}
	if t.cookies.jar != nil {
		header.Del("Set-Cookie") // they came by way of the jar
	}
	return newReply(http.StatusOK, header, t.document.Peek())
}

func (t *tab) wants(kind network.ResourceType, req *crawler.Request) bool {
	if t.Block != nil && t.Block(req.URL) {
		return false
	}
	switch kind {
	case network.ResourceTypeImage, network.ResourceTypeFont:
		return t.Media || t.screenshots()
	case network.ResourceTypeMedia, network.ResourceTypeTextTrack:
		return t.Media
	case network.ResourceTypePing, network.ResourceTypeCSPViolationReport, network.ResourceTypePrefetch, network.ResourceTypeManifest:
		return false
	}
	isIcon := kind == network.ResourceTypeOther && strings.HasPrefix(req.Header.Get("Accept"), "image/")
	return !isIcon && !strings.HasPrefix(req.Header.Get("Sec-Purpose"), "prefetch")
}

// forwarded returns the fields of the browser's request that are not the crawler's to set.
func (t *tab) forwarded(fields network.Headers) http.Header {
	header := http.Header{}
	for name, value := range fields {
		if text, ok := value.(string); ok && !strings.HasPrefix(strings.ToLower(name), "sec-ch-ua") {
			header.Set(name, text)
		}
	}
	header.Del("Accept-Encoding")
	if t.cookies.jar != nil {
		header.Del("Cookie")
	}
	return header
}

// forward makes a request of the page as a side fetch, unless the cache has its answer.
func (t *tab) forward(e *fetch.EventRequestPaused, req crawler.Request) (reply, error) {
	static := isStatic(e.ResourceType) && req.Method == http.MethodGet
	if static {
		if r, ok := t.cache.get(&req); ok {
			return r, nil
		}
	}
	release, err := t.lanes.take(t.attempt, weburl.Hostname(req.URL), t.patience())
	if err != nil {
		return reply{}, err
	}
	defer release()
	if err := t.cookies.collect(t.ctx); err != nil {
		return reply{}, err
	}
	ctx := t.attempt
	if static {
		var cancel context.CancelFunc
		ctx, cancel = context.WithTimeout(ctx, t.staticTimeout())
		defer cancel()
	}
	t.activity.sent(e.NetworkID, t.patience())
	req.Parent, req.Depth = t.req.URL, t.req.Depth
	res, err := t.crawl.Fetch(ctx, req, 0)
	if err != nil {
		return reply{}, err
	}
	t.cookies.expect(res.Header)
	r := newReply(res.Status, res.Header, res.Body())
	if static && isReusable(res) {
		t.cache.put(&req, r)
	}
	return r, nil
}

func isStatic(kind network.ResourceType) bool {
	return kind == network.ResourceTypeScript || kind == network.ResourceTypeStylesheet ||
		kind == network.ResourceTypeFont || kind == network.ResourceTypeImage
}

// report tells the user why a page may lack something. A query may hold a token, so it is left out.
func (t *tab) report(e *fetch.EventRequestPaused, err error) {
	url, _, _ := strings.Cut(e.Request.URL, "?")
	url, _ = weburl.Parse(url) // it has been parsed before; this drops a password
	t.crawl.Count(t.attempt, "failed-requests", 1)
	t.crawl.Logger().Debug("a request of a page failed", zap.String("page", t.req.URL), zap.String("url", url), zap.Error(err))
	if errors.Is(err, crawler.KindRobots) || errors.Is(err, crawler.KindPrivateAddress) {
		t.warnRefused.Do(func() {
			t.crawl.Warn(fmt.Sprintf("rendered pages may be incomplete, since requests of theirs were refused, such as %s: %v", url, err))
		})
	}
}
