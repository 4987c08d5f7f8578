package claudecode

import (
	"cmp"
	"regexp"
	"strings"

	"github.com/skilltriage/skilltriage/internal/run"
	"github.com/skilltriage/skilltriage/internal/skill"
)

// fileRead is the result of a Read call.
type fileRead struct {
	content string
	// lines is how many came back. With measured, the runtime said whether they are the whole file.
	lines           int
	measured, whole bool
}

// maxReadLines is where the Read tool stops unless it is told otherwise.
const maxReadLines = 2000

var numberedLine = regexp.MustCompile(`\A *\d+(?:→|\t)`)

func readFile(result value, text string) *fileRead {
	if file := result.field("file"); file.is('{') {
		start, count, total := file.field("startLine"), file.field("numLines"), file.field("totalLines")
		capped := file.field("truncatedByTokenCap").isTrue() || result.field("truncatedByTokenCap").isTrue()
		whole := (string(start) == "1" || string(start) == "0") && string(count) == string(total) && !capped
		return &fileRead{content: file.field("content").text(), measured: true, whole: whole}
	}
	// Subagents' files have only what the model saw: numbered lines, and perhaps a reminder after them.
	var content strings.Builder
	read := &fileRead{}
	for row := range strings.Lines(text) {
		prefix := numberedLine.FindString(row)
		if prefix == "" {
			break
		}
		content.WriteString(row[len(prefix):])
		read.lines++
	}
	read.content = content.String()
	return read
}

// loadFromRead records the read of a SKILL.md, once both the call and its result are there.
// A read that says only that the file is unchanged loads nothing.
func (s *session) loadFromRead(c *call) {
	if !c.declared || c.file == nil {
		return
	}
	read := c.file
	c.file = nil
	if c.Name != "Read" || !isSkillFile(c.Path) || read.content == "" {
		return
	}
	l := &load{Injection: run.Injection{Via: run.ViaRead, At: &c.I, Agent: c.Agent}, file: slashed(c.Path)}
	l.dir = l.file[:strings.LastIndexByte(l.file, '/')+1]
	if read.whole || !read.measured && !c.windowed && read.lines < maxReadLines {
		l.Body = read.content
	} else {
		l.Partial = true
	}
	// A skill goes by its folder's name, except that the name in its frontmatter wins in a plugin, and works elsewhere.
	folder, declared := lastSegment(l.dir), skill.ReadFrontmatter(read.content).Name
	if plugin, _ := pluginOf(l.dir); plugin != "" || s.listing.has(declared) && !s.listing.has(folder) {
		folder = cmp.Or(declared, folder)
	}
	l.Name = skillName(cmp.Or(folder, declared))
	c.turn.add(l)
}
