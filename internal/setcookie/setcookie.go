// Package setcookie reads Set-Cookie lines as browsers do.
package setcookie

import (
	"net/http"
	"strings"
	"time"
)

// Parse takes the name and value by RFC 6265 §5.2. net/http would drop those such as user[id]=1
// and prefs={"a":"é"}, so it is given only the attributes.
func Parse(line string) (_ http.Cookie, ok bool) {
	pair, attributes, _ := strings.Cut(line, ";")
	name, value, ok := strings.Cut(pair, "=")
	cookie, err := http.ParseSetCookie("n=v;" + attributes)
	if !ok || err != nil {
		return http.Cookie{}, false
	}
	cookie.Name, cookie.Value = strings.Trim(name, " \t"), strings.Trim(value, " \t")
	// Old servers delete a cookie with dates in these forms.
	for _, layout := range []string{time.RFC850, "Mon, 02-Jan-06 15:04:05 MST", time.ANSIC} {
		if expires, err := time.Parse(layout, cookie.RawExpires); err == nil {
			cookie.Expires = expires
		}
	}
	return *cookie, true
}

// Expired reports whether the cookie is past its time. Max-Age overrules Expires.
func Expired(c *http.Cookie) bool {
	return c.MaxAge < 0 || c.MaxAge == 0 && !c.Expires.IsZero() && !c.Expires.After(time.Now())
}
