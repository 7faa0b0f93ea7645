package htmlscan

// An element is a kind of tag that the package tells apart.
type element uint8

const (
	otherElement element = iota
	aElement
	areaElement
	baseElement
	frameElement
	imgElement
	metaElement
	svgElement

	// The content of the rest is text, whatever it looks like.
	iframeElement
	noembedElement
	noframesElement
	plaintextElement
	scriptElement
	styleElement
	textareaElement
	titleElement
	xmpElement

	elementCount
)

var elementNames = [elementCount]string{
	aElement:         "a",
	areaElement:      "area",
	baseElement:      "base",
	frameElement:     "frame",
	imgElement:       "img",
	metaElement:      "meta",
	svgElement:       "svg",
	iframeElement:    "iframe",
	noembedElement:   "noembed",
	noframesElement:  "noframes",
	plaintextElement: "plaintext",
	scriptElement:    "script",
	styleElement:     "style",
	textareaElement:  "textarea",
	titleElement:     "title",
	xmpElement:       "xmp",
}

func (e element) holdsRawText() bool { return e >= iframeElement }

// elementsByShape is a perfect hash of elementNames: no two have the same shape.
var elementsByShape = func() (table [1 << 10]element) {
	for e := aElement; e < elementCount; e++ {
		table[shape([]byte(elementNames[e]))] = e
	}
	return table
}()

// shape combines a name's first letter, in either case, with its length.
func shape(name []byte) int { return int(name[0]&31)<<5 | len(name)&31 }

// elementNamed looks up a tag name, which is not empty.
func elementNamed(name []byte) element {
	if e := elementsByShape[shape(name)]; e != otherElement && equalFold(name, elementNames[e]) {
		return e
	}
	return otherElement
}
