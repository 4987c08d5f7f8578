package skillfile

import (
	"slices"
	"strings"
)

// Reading is one skill's file as far as an agent has read it. The zero value is none of it.
type Reading struct {
	// covered counts the lines that were read from the first on, and lines holds them unless any is unknown.
	covered int
	lines   []string
	whole   bool
	// pastPeek says that more was asked for than the frontmatter and the first few lines.
	pastPeek bool
}

// Extend adds a range of lines that begins within or right after those read so far. If exact, text is those lines and
// nothing else. The file is whole once a range comes back shorter than it was asked for.
func (r *Reading) Extend(read Read, text string, exact bool) {
	r.pastPeek = r.pastPeek || !read.IsPeek(text)
	if read.From == 0 || read.From > r.covered+1 || read.To < read.From {
		return
	}
	lines := slices.Collect(strings.Lines(text))
	ends := len(lines) < read.To-read.From+1
	if r.whole && (len(r.lines) > 0 || !ends) || (!ends && read.To <= r.covered) {
		return
	}
	switch {
	case exact && len(r.lines) >= read.From-1:
		r.lines = append(r.lines[:read.From-1], lines...)
	case ends:
		// The text so far would pass for the whole.
		r.lines = nil
	}
	r.covered, r.whole = read.To, ends
}

// IsPeek reports whether the agent saw little more than the frontmatter, as it does to learn what a skill is for.
func (r *Reading) IsPeek() bool { return !r.whole && !r.pastPeek }

// Whole reports whether all of the file has been read.
func (r *Reading) Whole() bool { return r.whole }

// Body returns the file's text if all of it is known. A part is no version, so it is not returned.
func (r *Reading) Body() string {
	if !r.whole {
		return ""
	}
	return strings.Join(r.lines, "")
}
