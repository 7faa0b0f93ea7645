package wire

import (
	"strings"

	"github.com/gocolly/colly/v2"
)

// ContextPrefix marks the keys of [Request.Data] that belong to a colly.Context. colly hands one
// Context from a page to those that it visits, but a queued request can hold only text.
const ContextPrefix = "colly.ctx."

// contextOf returns a new Context with the strings that req carries.
func contextOf(req *Request) *colly.Context {
	context := colly.NewContext()
	for key, value := range req.Data {
		if key, ok := strings.CutPrefix(key, ContextPrefix); ok {
			context.Put(key, value)
		}
	}
	return context
}

// carryContext copies the user's strings from context to next.
func carryContext(context *colly.Context, next *Request) {
	context.ForEach(func(key string, value any) any {
		switch text, isString := value.(string); {
		case key == pageKey, key == refererKey:
		case !isString:
			next.Uncarried = max(next.Uncarried, key)
		case next.Data == nil:
			next.Data = map[string]string{ContextPrefix + key: text}
		default:
			next.Data[ContextPrefix+key] = text
		}
		return nil
	})
}
