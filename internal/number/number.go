// Package number finds a number in text that was written for people.
package number

import (
	"errors"
	"fmt"
	"regexp"
	"strings"
	"sync"
)

// written captures a sign, which may stand before a currency symbol, the digits with their marks,
// and an exponent. A space or apostrophe belongs to the number only before a group of three, and
// a mark after a letter ends an abbreviation.
var written = sync.OnceValue(func() *regexp.Regexp {
	const group = `[ '’\x{A0}\x{202F}]\d{3}`
	return regexp.MustCompile(`(?:(?:^|[^\pL\pN])([-−])\p{Sc}?|\pL[.,])?` +
		`([.,]?\d+(?:[.,]\d+|` + group + `\b)*(?:` + group + `\pL)?)([eE][-+]?\d+\b)?`)
})

// Find returns the first number in text, in the form that strconv reads: "-1234.50" for
// "-£1,234.50". decimal is the decimal mark, '.' or ','. Marks that make no sense with it are an
// error, since "12,50" is not 1250.
func Find(text string, decimal byte) (string, error) {
	match := written().FindStringSubmatch(text)
	if match == nil {
		return "", errors.New("it holds no number")
	}
	whole, fraction, _ := strings.Cut(strings.TrimRightFunc(match[2], isMark), string(rune(decimal)))
	groups := strings.FieldsFunc(whole, isMark)
	if strings.ContainsFunc(fraction, isMark) || strings.ContainsFunc(whole, isMark) && !areThousands(groups) {
		return "", fmt.Errorf("it is not a number with the decimal mark %q", decimal)
	}
	digits := strings.Join(groups, "")
	if digits == "" {
		digits = "0"
	}
	if fraction != "" {
		digits += "." + fraction
	}
	if match[1] != "" {
		digits = "-" + digits
	}
	return digits + match[3], nil
}

func isMark(r rune) bool { return r < '0' || r > '9' }

// areThousands leaves the middle groups alone, as India writes those in twos.
func areThousands(groups []string) bool {
	return len(groups) >= 2 && len(groups[0]) <= 3 && groups[0][0] != '0' && len(groups[len(groups)-1]) == 3
}
