package table

import (
	"encoding"
	"encoding/json"
	"reflect"
	"slices"
	"strings"
	"time"
	"unicode"
)

// A candidate is a struct field that competes for a JSON name.
type candidate struct {
	Column
	// rank is lower for a shallower field and, at one depth, for one that is named by a tag.
	rank int
}

// structColumns lists the fields that encoding/json may write for t, by the rules documented at
// json.Marshal. It returns nil unless t is, or points to, a struct that does not encode itself.
func structColumns(t reflect.Type) []Column {
	if encodesItself(t) || indirect(t).Kind() != reflect.Struct {
		return nil
	}
	all := candidates([]reflect.Type{indirect(t)})
	var columns []Column
	for _, c := range all {
		rivals := 0
		for _, other := range all {
			if other.Name == c.Name && other.rank <= c.rank {
				rivals++
			}
		}
		if rivals == 1 {
			columns = append(columns, c.Column)
		}
	}
	return columns
}

// candidates lists the fields of the last struct of a chain in which each embeds the next.
func candidates(chain []reflect.Type) []candidate {
	var all []candidate
	for field := range chain[len(chain)-1].Fields() {
		tag, inner := field.Tag.Get("json"), indirect(field.Type)
		name, options, _ := strings.Cut(tag, ",")
		if strings.ContainsFunc(name, invalidInTag) {
			name = ""
		}
		embedded := field.Anonymous && inner.Kind() == reflect.Struct
		switch {
		case tag == "-", !field.IsExported() && !embedded:
		case embedded && name == "":
			if !slices.Contains(chain, inner) {
				all = append(all, candidates(append(chain, inner))...)
			}
		default:
			c := candidate{Column{name, typeOf(field.Type)}, 2 * len(chain)}
			if name == "" {
				c.Name, c.rank = field.Name, c.rank+1
			}
			quotable := c.Type == Integer || c.Type == Real || c.Type == Bool
			if quotable && slices.Contains(strings.Split(options, ","), "string") {
				c.Type = Text
			}
			all = append(all, c)
		}
	}
	return all
}

func invalidInTag(r rune) bool {
	return !unicode.IsLetter(r) && !unicode.IsDigit(r) && !strings.ContainsRune("!#$%&()*+-./:;<=>?@[]^_{|}~ ", r)
}

// typeOf returns Null for a type whose values alone can tell.
func typeOf(t reflect.Type) Type {
	t = indirect(t)
	switch kind, zero := t.Kind(), reflect.Zero(t); {
	case t == reflect.TypeFor[time.Time]():
		return Time
	case t == reflect.TypeFor[json.RawMessage]():
		return JSON
	case t == reflect.TypeFor[json.Number](), kind == reflect.Interface, encodesItself(reflect.PointerTo(t)):
		return Null
	case kind == reflect.String:
		return Text
	case kind == reflect.Bool:
		return Bool
	case zero.CanInt(), zero.CanUint():
		return Integer
	case zero.CanFloat():
		return Real
	case kind == reflect.Slice && t.Elem().Kind() == reflect.Uint8:
		return Bytes
	}
	return JSON
}

func encodesItself(t reflect.Type) bool {
	return t.Implements(reflect.TypeFor[json.Marshaler]()) || t.Implements(reflect.TypeFor[encoding.TextMarshaler]())
}

func indirect(t reflect.Type) reflect.Type {
	for t.Kind() == reflect.Pointer && t.Name() == "" {
		t = t.Elem()
	}
	return t
}
