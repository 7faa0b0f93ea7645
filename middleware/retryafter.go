package middleware

import (
	"net/http"
	"strconv"
	"strings"
	"time"

	"github.com/trawl/trawl/crawler"
)

// longestRetryAfter keeps an absurd number of seconds from overflowing.
const longestRetryAfter = 100 * 365 * 24 * time.Hour

// retryAfter returns the wait that a 429 or 503 response asks for (RFC 9110 §10.2.3), or 0.
func retryAfter(res *crawler.Response, now time.Time) time.Duration {
	if res == nil || res.Status != http.StatusTooManyRequests && res.Status != http.StatusServiceUnavailable {
		return 0
	}
	value := strings.TrimSpace(res.Header.Get("Retry-After"))
	if isDigits(strings.Replace(value, ".", "", 1)) { // some APIs send a fraction
		seconds, _ := strconv.ParseFloat(value, 64) // out of range is +Inf
		return time.Duration(min(seconds, longestRetryAfter.Seconds()) * float64(time.Second))
	}
	until, err := http.ParseTime(value)
	if err != nil {
		return 0
	}
	// The time is by the server's clock, which may differ from ours. A Date far from it is more
	// likely to be stale.
	if date, err := http.ParseTime(res.Header.Get("Date")); err == nil && !until.Before(date) && until.Sub(date) < 24*time.Hour {
		now = date
	}
	return min(max(until.Sub(now), 0), longestRetryAfter)
}
