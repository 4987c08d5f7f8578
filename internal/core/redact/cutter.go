package redact

// margin is how far from a piece its context is read. It is more than a secret and what gives it away can span.
const margin = 2 * maxValueBytes

// Cutter takes pieces out of a text. A piece cannot be redacted once it stands alone, because the name, prefix or
// fence that gives a secret away may have been left behind. So each is redacted as it reads in the whole.
type Cutter struct {
	text string
	// secrets are those of the part of the text that was read last.
	read    span
	secrets []span
}

// NewCutter returns a Cutter for text.
func NewCutter(text string) *Cutter { return &Cutter{text: text} }

// Piece returns a copy of text[start:end] with Mark for each secret or part of one, so it can be longer than that.
// Only the text near the pieces is read. Taking them in order keeps the cost linear.
func (c *Cutter) Piece(start, end int) string {
	if start == end {
		return ""
	}
	if from := max(0, start-margin); from < c.read.start || min(len(c.text), end+margin) > c.read.end {
		// Reading further ahead lets pieces that lie close together share one reading.
		c.read = span{from, min(len(c.text), end+3*margin)}
		c.secrets = find(c.read.of(c.text))
	}
	return replace(c.read.of(c.text), span{start - c.read.start, end - c.read.start}, c.secrets)
}
