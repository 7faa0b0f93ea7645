package table

const (
	// ExtraColumn holds, as a JSON object, the fields of an item that have no column of their own.
	ExtraColumn = "_extra"
	// MaxColumns bounds a table of items, whose field names can be crawled text. A row of this
	// many values always fits a page of PostgreSQL.
	MaxColumns = 250
)

// Extra returns the value of [ExtraColumn] for these fields: null if there are none.
func Extra(fields []Field) Value {
	if len(fields) == 0 {
		return Value{}
	}
	var object []byte
	for _, field := range fields {
		name, _ := Marshal(field.Name)   // a string cannot fail
		value, _ := field.Value.As(JSON) // and any value fits
		if value.Type == Null {
			value.Text = "null"
		}
		object = append(append(append(append(object, ','), name...), ':'), value.Text...)
	}
	return Value{Type: JSON, Text: "{" + string(object[1:]) + "}"}
}
