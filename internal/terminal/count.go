package terminal

import "github.com/dustin/go-humanize"

// Counted returns a number with its noun, as in "1 page" and "1,200 pages".
func Counted[N int | int64](n N, noun string) string {
	if n != 1 {
		noun += "s"
	}
	return humanize.Comma(int64(n)) + " " + noun
}
