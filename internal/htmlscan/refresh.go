package htmlscan

// RefreshTarget returns the URL in the content of a <meta http-equiv=refresh>, by
// the "shared declarative refresh steps" of HTML §4.2.5.3. It is empty if the
// content is invalid or only reloads the page.
func RefreshTarget(content []byte) []byte {
	delay := skipWhile(content, 0, space)
	pos := delay
	for hasClass(content, pos, digit) || hasByte(content, pos, '.') {
		pos++
	}
	if pos == delay {
		return nil
	}

	delayEnd := pos
	pos = skipWhile(content, pos, space)
	if hasByte(content, pos, ';') || hasByte(content, pos, ',') {
		pos = skipWhile(content, pos+1, space)
	}
	if pos == delayEnd {
		return nil
	}

	if hasPrefixFold(content[pos:], "url") {
		if equals := skipWhile(content, pos+len("url"), space); hasByte(content, equals, '=') {
			pos = skipWhile(content, equals+1, space)
		}
	}
	if hasByte(content, pos, '"') || hasByte(content, pos, '\'') {
		return span{pos + 1, find(content, pos+1, content[pos])}.in(content)
	}
	return content[pos:]
}
