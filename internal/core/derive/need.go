package derive

import (
	"maps"
	"regexp"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/skilltriage/skilltriage/internal/core/rule"
)

// NeedID names a skill's need among the ids of its rules.
const NeedID = "needed_when"

// Need is the work for which a skill's description says that it is meant.
type Need struct {
	Grade Grade
	Quote string
	Spec  Match
	// Matchers is the compiled Spec.
	Matchers rule.Matchers
}

var sentenceBreak = regexp.MustCompile(`[.!;]\s+`)

// ReadNeed derives when a skill is needed from its description and the paths in its frontmatter. It is nil if they name no
// files and no action: a topic is no trigger.
func ReadNeed(description string, paths []string) *Need {
	if len(paths) > 0 {
		return newNeed(Certain, "paths: "+strings.Join(paths, ", "), Match{Writes: paths})
	}
	var best *Need
	for _, sentence := range sentenceBreak.Split(strings.ReplaceAll(strings.Join(strings.Fields(description), " "), "`", ""), -1) {
		if need := needIn(sentence); need != nil && (best == nil || best.Grade != Certain && need.Grade == Certain) {
			best = need
		}
	}
	return best
}

var (
	doer      = regexp.MustCompile(`(?i)^ (?:you |you're |you are |a |an |the |any |each |every )*`)
	fileVerbs = regexp.MustCompile(`(?i)^(?:\w+(?:,? or |,? and |, ?|/))*\w+ (?:(?:to|in|on|with) )?(?:any |all |a |an |the |every |new )*`)
	forUse    = regexp.MustCompile(`(?i)\b(?:use|used|apply|applies|invoke|invoked|load|loaded|read|consult|follow|triggers?|activates?|required)\b|^$`)
)

func needIn(sentence string) *Need {
	at := says().Trigger.FindStringIndex(sentence)
	if at == nil || !forUse.MatchString(sentence[:at[0]]) || negated.MatchString(sentence[:at[0]]) {
		return nil
	}
	clause := sentence[at[1]:]
	clause = clause[len(doer.FindString(clause)):]
	grade := func(sure bool) Grade {
		if sure && !says().Vague.MatchString(sentence) {
			return Certain
		}
		return Proposed
	}
	if commands, length := actionNamed(clause); commands != nil {
		rest := clause[length:]
		return newNeed(grade(says().Insistent.MatchString(sentence) && !qualified.MatchString(rest)), sentence, Match{Commands: commands})
	}
	verbs := fileVerbs.FindString(clause)
	files, narrowed := filesIn(clause[len(verbs):])
	if files == nil || !says().Editing.MatchString(verbs) {
		return nil
	}
	// "Creating" and "adding" are about new files, which an edit is not.
	onlyNew := !regexp.MustCompile(`(?i)edit|writ|modif|chang|updat|touch`).MatchString(verbs)
	return newNeed(grade(!narrowed && !onlyNew), sentence, Match{Writes: files})
}

func newNeed(grade Grade, quote string, spec Match) *Need {
	set, err := rule.FromNode(&yaml.Node{Kind: yaml.MappingNode, Content: []*yaml.Node{scalar(NeedID), spec.Node()}})
	if err != nil {
		return nil
	}
	return &Need{grade, quote, spec, set.NeededWhen}
}

var (
	extensionWord = regexp.MustCompile(`^\*?(\.[a-z][a-z0-9]{0,9}(?:\.[a-z]{1,5})?)$`)
	globWord      = regexp.MustCompile(`^[\w.*{},/-]*(?:\*[\w.*{},/-]*|/)$`)
	fillerWords   = strings.Fields("any all a an the every or and file files anything everything under in inside within of")
	codeWords     = strings.Fields("source code file files module modules script scripts")
)

// filesIn returns globs for the files that the start of a phrase names, and whether other words narrow them down.
func filesIn(phrase string) (globs []string, narrowed bool) {
	words := strings.Fields(phrase)
	var languages []string
	for i, w := range words {
		bare := strings.Trim(strings.TrimRight(w, ".,:;)"), "(")
		lower := strings.ToLower(bare)
		switch m := extensionWord.FindStringSubmatch(bare); {
		case m != nil:
			globs = append(globs, "**/*"+m[1])
		case globWord.MatchString(bare) && len(bare) > 1:
			narrowed = narrowed || globs != nil && strings.HasSuffix(bare, "/") && !strings.HasSuffix(globs[0], "/**")
			globs = append(globs, strings.TrimSuffix(bare, "/")+map[bool]string{true: "/**"}[strings.HasSuffix(bare, "/")])
		case slices.Contains(slices.Collect(maps.Keys(says().Languages)), bare):
			languages = append(languages, bare)
		case slices.Contains(codeWords, lower) && languages != nil:
			for _, language := range languages {
				for _, extension := range says().Languages[language] {
					globs = append(globs, "**/*."+extension)
				}
			}
			languages = nil
		case slices.Contains(fillerWords, lower), slices.Contains(codeWords, lower) && globs != nil:
		default:
			rest := strings.Join(words[i:], " ")
			return unique(globs), narrowed || narrows(words[max(i-1, 0)], rest)
		}
		if strings.HasSuffix(w, ",") && i+1 < len(words) && slices.Contains([]string{"including", "even", "whether"}, words[i+1]) {
			break
		}
	}
	return unique(globs), narrowed
}

var (
	here   = regexp.MustCompile(`(?i)^(?:this|our) (?:repo|repository|project|codebase)\b`)
	remark = regexp.MustCompile(`^[-–—(]`)
)

// narrows reports whether the words that follow a list of files say more about which are meant.
func narrows(previous, rest string) bool {
	if slices.Contains([]string{"in", "under", "inside", "within", "of"}, previous) {
		return !here.MatchString(rest)
	}
	return says().Narrower.MatchString(rest) || !strings.HasSuffix(previous, ",") && previous != "or" && previous != "and" && !remark.MatchString(rest)
}

func unique(list []string) (once []string) {
	for _, item := range list {
		if !slices.Contains(once, item) {
			once = append(once, item)
		}
	}
	return once
}
