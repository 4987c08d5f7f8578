package skill

import (
	"fmt"
	"strings"
	"unicode/utf8"

	"github.com/dustin/go-humanize"
	"go.yaml.in/yaml/v3"
)

// maxDescription is the Agent Skills specification's limit, in characters.
const maxDescription = 1024

// FileNotes says what in a SKILL.md may keep a runtime from listing it. Each note is a clause, such as
// "its frontmatter is not valid YAML".
func FileNotes(file string) (notes []string) {
	if strings.HasPrefix(file, "\ufeff") {
		notes = append(notes, "its SKILL.md starts with a byte order mark (BOM), which hides the frontmatter from some runtimes")
	}
	block := frontmatter.FindString(withLF(file))
	err := yaml.Unmarshal([]byte(block), new(map[string]yaml.Node))
	switch length := utf8.RuneCountInString(ReadFrontmatter(file).Description); {
	case block == "":
		notes = append(notes, "its SKILL.md has no frontmatter between two lines of ---")
	case err != nil:
		notes = append(notes, fmt.Sprintf("its frontmatter is not valid YAML (%s)", strings.Join(strings.Fields(strings.TrimPrefix(err.Error(), "yaml: ")), " ")))
	case length == 0:
		notes = append(notes, "its frontmatter has no description")
	case length > maxDescription:
		notes = append(notes, fmt.Sprintf("its description has %s characters, and the limit is %s", humanize.Comma(int64(length)), humanize.Comma(maxDescription)))
	}
	return notes
}
