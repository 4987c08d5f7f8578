// Package labels reads trigger sets: lists of requests for which a skill should or should not load.
package labels

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"path/filepath"
	"strings"
	"unicode/utf8"

	"github.com/skilltriage/skilltriage/internal/core/run"
)

const (
	// MaxBytes is the size of the largest file that is read.
	MaxBytes = 16 << 20
	// maxMistakes is how many of a file's mistakes are reported at once.
	maxMistakes = 20
)

// Label says whether a skill should load for a request.
type Label struct {
	Skill   string `json:"skill"`
	Request string `json:"request"`
	Wanted  bool   `json:"wanted"`
}

// Options say which skill a file's labels are for.
type Options struct {
	// Skill takes the place of the one skill that the file names, if it names any.
	Skill string
	// FileName names the skill if nothing else does and it has the form NAME.prompts.csv.
	FileName string
}

// entry is one label as the file has it, or the mistake that stands in its place.
type entry struct {
	place                  string
	skill, request, wanted string
	mistake                error
}

// Read returns the labels in a JSON, CSV or YAML file, told apart by content. The text must be UTF-8 without a
// byte order mark. If the file has mistakes, Read returns them and no labels.
func Read(r io.Reader, options Options) ([]Label, error) {
	data, err := io.ReadAll(io.LimitReader(r, MaxBytes+1))
	switch {
	case err != nil:
		return nil, err
	case len(data) > MaxBytes:
		return nil, fmt.Errorf("larger than %d MiB: split it", MaxBytes>>20)
	case !utf8.Valid(data) || strings.ContainsRune(string(data), 0):
		return nil, errors.New("not UTF-8 text, so its requests would match no run: save it as UTF-8")
	}
	entries, err := parse(strings.NewReplacer("\r\n", "\n", "\r", "\n").Replace(string(data)))
	if err != nil {
		return nil, err
	}
	if len(entries) == 0 {
		return nil, errors.New("no labels in it")
	}
	if err := options.nameSkills(entries); err != nil {
		return nil, err
	}
	return collect(entries)
}

func parse(text string) ([]entry, error) {
	table, err := findTable(text)
	trimmed := strings.TrimSpace(text)
	switch {
	case strings.HasPrefix(trimmed, "```"):
		return nil, errors.New("it is in a Markdown code fence: remove the lines with ```")
	case table != nil:
		return table.entries()
	case strings.HasPrefix(trimmed, "[") || strings.HasPrefix(trimmed, "{"):
		return parseJSON(text)
	case err != nil:
		return nil, err
	}
	return parseYAML(text)
}

func (o Options) nameSkills(entries []entry) error {
	var named string
	for _, e := range entries {
		if o.Skill != "" && named != "" && e.skill != "" && e.skill != named {
			return fmt.Errorf("it has labels for both %q and %q, so --skill cannot apply: leave it out", excerpt(named), excerpt(e.skill))
		}
		named = cmp.Or(named, e.skill)
	}
	fromFile, _ := strings.CutSuffix(filepath.Base(o.FileName), ".prompts.csv")
	if named != "" || fromFile == filepath.Base(o.FileName) {
		fromFile = ""
	}
	if cmp.Or(o.Skill, named, fromFile) == "" {
		return errors.New("it does not say which skill it is for: give --skill NAME")
	}
	for i := range entries {
		entries[i].skill = cmp.Or(o.Skill, entries[i].skill, fromFile)
	}
	return nil
}

// collect returns each label once. Requests are the same if they would match the same runs.
func collect(entries []entry) ([]Label, error) {
	type key struct {
		skill   string
		request uint64
	}
	type sighting struct {
		place  string
		wanted bool
	}
	var labels []Label
	var mistakes []error
	seen := map[key]sighting{}
	for _, e := range entries {
		label, err := e.label()
		k := key{label.Skill, run.RequestKey(label.Request)}
		switch first, repeated := seen[k]; {
		case err != nil:
			mistakes = append(mistakes, fmt.Errorf("%s: %w", e.place, err))
		case !repeated:
			seen[k], labels = sighting{e.place, label.Wanted}, append(labels, label)
		case first.wanted != label.Wanted:
			mistakes = append(mistakes, fmt.Errorf("%s: %q is labelled both ways, here and at %s: remove one", e.place, excerpt(label.Request), first.place))
		}
	}
	if more := len(mistakes) - maxMistakes; more > 0 {
		mistakes = append(mistakes[:maxMistakes], fmt.Errorf("and %d more", more))
	}
	if len(mistakes) > 0 {
		return nil, errors.Join(mistakes...)
	}
	return labels, nil
}

func (e entry) label() (Label, error) {
	label := Label{Skill: e.skill, Request: strings.TrimSpace(e.request)}
	switch {
	case e.mistake != nil:
		return label, e.mistake
	case run.RequestKey(label.Request) == 0:
		return label, errors.New("the request (query or prompt) is missing")
	case e.skill == "":
		return label, errors.New("the skill is missing")
	case len(e.skill) > run.MaxIDBytes:
		return label, fmt.Errorf("the skill's name is longer than %d bytes", run.MaxIDBytes)
	}
	var err error
	label.Wanted, err = parseWanted(e.wanted)
	return label, err
}

func parseWanted(text string) (bool, error) {
	// Spreadsheets write true and false in their user's language.
	switch strings.ToLower(strings.TrimSpace(text)) {
	case "true", "yes", "y", "1", "wahr", "vrai", "verdadero":
		return true, nil
	case "false", "no", "n", "0", "falsch", "faux", "falso":
		return false, nil
	case "":
		return false, errors.New("should_trigger is missing: write true or false")
	}
	return false, fmt.Errorf("should_trigger is %q: write true or false", excerpt(text))
}

func excerpt(text string) string {
	const limit = 60
	if runes := []rune(text); len(runes) > limit {
		return string(runes[:limit]) + "…"
	}
	return text
}
