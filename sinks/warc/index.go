package warc

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"slices"
	"strings"

	"github.com/trawl/trawl/crawler/weburl"
)

const (
	// maxSkip bounds what is decompressed to reach a record. Without it, replaying an archive that
	// was gzipped as a whole would take quadratic time.
	maxSkip = 8 << 20
	// maxRequestBody is the most of a request's body that is compared.
	maxRequestBody = 32 << 20
	// pairingWindow is how many messages may stand between a request and its response.
	pairingWindow = 64
)

var errOneMember = errors.New("it was gzipped as a whole, not record by record: decompress it, and replay the .warc")

// An answer is a response in the index.
type answer struct {
	at location
	// anyBody says that the request's body was not archived.
	anyBody   bool
	truncated bool
}

// A message is a request or response, as far as the index needs it.
type message struct {
	isRequest bool
	url, id   string
	related   []string
	// request and anyBody are for a request, and the others for a response.
	request                         weburl.ID
	at                              location
	anyBody, notModified, truncated bool
}

func (m *message) pairsWith(other message) bool {
	return m.isRequest != other.isRequest && m.url == other.url && (len(m.related)+len(other.related) == 0 ||
		slices.Contains(m.related, other.id) || slices.Contains(other.related, m.id))
}

// An index finds the last answer to each request. Tools write the two in either order.
type index struct {
	answers  map[weburl.ID]answer
	unpaired []message
	records  int
}

// read adds the records up to the first that is damaged, and says where that one is.
func (x *index) read(ctx context.Context, archive io.ReaderAt) error {
	defer x.settle(0)
	r, err := newReader(archive, location{})
	block := bufio.NewReader(nil)
	for err == nil && ctx.Err() == nil {
		var e entry
		if e, err = r.next(); errors.Is(err, io.EOF) {
			return nil
		} else if err != nil {
			break
		}
		if e.at.skip > maxSkip {
			return errOneMember
		}
		block.Reset(e.block)
		m, ok := readMessage(e, block)
		if err = r.finish(e); err == nil {
			if x.records++; ok {
				x.add(m)
			}
		}
	}
	if ctx.Err() != nil {
		return context.Cause(ctx)
	}
	return fmt.Errorf("it is cut short or damaged after %d records, near byte %d: %w", x.records, r.file.count, err)
}

// readMessage reports false for a record that is no HTTP message.
func readMessage(e entry, block *bufio.Reader) (message, bool) {
	// WARC 1.0's grammar, which wget follows, puts the URI in angle brackets.
	url, err := weburl.Parse(strings.Trim(e.header.Get("WARC-Target-URI"), "<>"))
	if err != nil {
		return message{}, false
	}
	m := message{url: url, at: e.at, id: e.header.Get("WARC-Record-ID"), related: e.header.Values("WARC-Concurrent-To")}
	line, err := block.ReadSlice('\n')
	first, rest, _ := strings.Cut(string(line), " ")
	switch e.header.Get("WARC-Type") {
	case "response":
		m.notModified, m.truncated = strings.HasPrefix(rest, "304"), e.header.Get("WARC-Truncated") != ""
		return m, strings.HasPrefix(first, "HTTP/")
	case "request":
		// net/http would refuse some targets that servers take, and only the body is wanted here.
		for startsLine := false; err == nil || errors.Is(err, bufio.ErrBufferFull); {
			if startsLine && len(line) <= 2 && strings.TrimSpace(string(line)) == "" {
				break
			}
			startsLine = err == nil
			line, err = block.ReadSlice('\n')
		}
		body, _ := io.ReadAll(io.LimitReader(block, maxRequestBody)) // finish meets the same error
		m.isRequest, m.request = true, weburl.IdentifyRequest(first, url, body)
		m.anyBody = e.header.Get(sideField) != ""
		return m, true
	}
	return m, false
}

func (x *index) add(m message) {
	for i, other := range slices.Backward(x.unpaired) {
		if !m.pairsWith(other) {
			continue
		}
		x.unpaired = slices.Delete(x.unpaired, i, i+1)
		if m.isRequest {
			m, other = other, m
		}
		x.put(other, m)
		return
	}
	x.unpaired = append(x.unpaired, m)
	x.settle(pairingWindow)
}

// settle gives up on all but the last few unpaired messages. A lone response answers a GET.
func (x *index) settle(keep int) {
	for ; len(x.unpaired) > keep; x.unpaired = x.unpaired[1:] {
		if m := x.unpaired[0]; !m.isRequest {
			x.put(message{request: weburl.IdentifyRequest(http.MethodGet, m.url, nil)}, m)
		}
	}
}

func (x *index) put(request, response message) {
	known, ok := x.answers[request.request]
	better := response.at.offset > known.at.offset || response.at.offset == known.at.offset && response.at.skip > known.at.skip
	if response.truncated != known.truncated {
		better = known.truncated // the whole beats a part, whichever is later
	}
	if !ok || better && !response.notModified { // a 304 confirms the answer before it
		x.answers[request.request] = answer{response.at, request.anyBody, response.truncated}
	}
}

func (x *index) find(method, url string, body []byte) (location, bool) {
	// wget escapes these, where browsers do not.
	escaped := url
	if target := weburl.Target(url); strings.ContainsAny(target, "|^{}`\\") {
		escaped = weburl.Origin(url) + strings.NewReplacer("|", "%7C", "^", "%5E", "{", "%7B", "}", "%7D", "`", "%60", `\`, "%5C").Replace(target)
	}
	for _, spelling := range []string{url, escaped} {
		if found, ok := x.answers[weburl.IdentifyRequest(method, spelling, body)]; ok {
			return found.at, true
		}
	}
	found := x.answers[weburl.IdentifyRequest(method, url, nil)]
	return found.at, found.anyBody
}
