package wire

import (
	"fmt"
	"io"
	"math"
	"net/http"
	"sync"
)

const (
	// trustedLength is how much is set aside on a Content-Length's word alone.
	trustedLength = 64 << 10
	// guessedLength is the first buffer for a body of unknown size.
	guessedLength = 16 << 10
	// noLimit leaves room for the arithmetic on a limit.
	noLimit = math.MaxInt64 / 4
)

// bodyReader reads bodies with pooled buffers and decoders.
type bodyReader struct {
	buffers  buffers
	decoders [codingCount]sync.Pool
}

// read sets res.Body to the decoded body of answer.
func (b *bodyReader) read(req *Request, answer *http.Response, res *Response) error {
	if !hasBody(req.Method, answer) {
		return nil
	}
	limit := int64(noLimit)
	if req.MaxBody > 0 {
		limit = min(req.MaxBody, limit)
	}
	codings, err := parseCodings(answer.Header["Content-Encoding"])
	if err != nil {
		return err
	}
	source, length, longest := io.Reader(answer.Body), answer.ContentLength, limit
	if len(codings) > 0 {
		// A coding can make a body longer, but not by more than this.
		length, longest = -1, limit+limit/8+64<<10
	}
	if answer.ContentLength > longest && !req.Truncate {
		return tooLarge(limit)
	}
	for i := len(codings) - 1; i >= 0; i-- {
		pool := &b.decoders[codings[i]]
		d, ok := pool.Get().(*decoder)
		if !ok {
			d = newDecoder(codings[i])
		}
		d.start(source, longest, limit)
		defer func() {
			d.stop()
			pool.Put(d)
		}()
		source = d
	}

	buf, n, err := b.fill(source, length, limit+1)
	if n > limit {
		n, err = limit, nil
		if res.Truncated = req.Truncate; !res.Truncated {
			err = tooLarge(limit)
		}
	}
	if err != nil || n == 0 {
		buf.release()
		return err
	}
	res.buffer, res.Body = buf, buf.bytes[:n:n]
	return nil
}

// hasBody follows RFC 9110, section 6.4.1. After a 101, net/http's Body is
// the connection itself, which no context would interrupt.
func hasBody(method string, answer *http.Response) bool {
	status := answer.StatusCode
	return answer.Body != http.NoBody && method != http.MethodHead &&
		status >= http.StatusOK && status != http.StatusNoContent && status != http.StatusNotModified
}

func tooLarge(limit int64) error {
	return &faultError{FaultTooLarge, fmt.Errorf("it is larger than the limit of %d bytes", limit)}
}

// fill reads source to its end, or up to most bytes. length is what the server
// declared, or negative: the buffer grows toward it only as bytes arrive.
func (b *bodyReader) fill(source io.Reader, length, most int64) (buf *buffer, n int64, err error) {
	size := int64(guessedLength)
	if length >= 0 {
		length = min(length, most)
		size = min(length+1, trustedLength) // one more, for the read that finds the end
	}
	buf = b.buffers.get(min(size, most))
	for n < most && err == nil {
		if n == int64(len(buf.bytes)) {
			size = 2 * n
			if length >= n {
				size = min(4*n, length+1)
			}
			larger := b.buffers.get(min(size, most))
			copy(larger.bytes, buf.bytes)
			buf.release()
			buf = larger
		}
		var count int
		count, err = source.Read(buf.bytes[n:min(int64(len(buf.bytes)), most)])
		n += int64(count)
	}
	if err == io.EOF {
		err = nil
	}
	return buf, n, err
}
