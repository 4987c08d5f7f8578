package coverage

import (
	"slices"
	"strings"

	"github.com/skilltriage/skilltriage/internal/core/derive"
	"github.com/skilltriage/skilltriage/internal/core/rule"
	"github.com/skilltriage/skilltriage/internal/core/skill"
)

// Text is a skill's text with the instructions that stand in it.
type Text struct {
	// Label names the version. Lines are numbered from 1, and include the frontmatter where that is known.
	Label string
	Lines []string
	// Description is set if it is known only from listings, and so is none of the Lines.
	Description string
	Items       []Item
}

// Item is an instruction, or one of the skill's own rules.
type Item struct {
	ID string
	// Lines are zero for what stands on no line: a listed description, or a rule whose quote the text lacks.
	Lines skill.Lines
	Grade derive.Grade
	// Own marks a rule from the skill's rules file, which has no Grade.
	Own bool
	// InForce says that the item judges runs. Off says that it would, had it not been turned off.
	InForce, Off bool
	// Rule is nil for the skill's need, and for a reader's line. Need is set for the former.
	Rule *rule.Rule
	Need rule.Matchers

	// Spec or NeedSpec is what accepting the item adds to the rules file.
	Spec     derive.Spec
	NeedSpec derive.Match
}

// Checkable reports whether tool calls can show that the item was done.
func (i Item) Checkable() bool {
	return i.Own || i.Grade == derive.Certain || i.Grade == derive.Proposed
}

// Subject returns the calls that the item is about, or the work that needs the skill. It is nil for a reader's line.
func (i Item) Subject() rule.Matchers {
	if i.Rule != nil {
		return i.Rule.Calls
	}
	return i.Need
}

func (i Item) repeats(other Item) bool {
	return other.Lines == i.Lines && other.Rule != nil && other.Subject().Describe().String() == i.Subject().Describe().String()
}

// NewText reads a skill's text, which may lack its frontmatter or be empty, under its own rules, which may be nil.
func NewText(library *derive.Library, label, file, listed string, own *rule.Set) Text {
	file = strings.TrimRight(strings.ReplaceAll(strings.TrimPrefix(file, "\ufeff"), "\r\n", "\n"), " \t\n")
	t, front := Text{Label: label}, skill.ReadFrontmatter(file)
	if file != "" {
		t.Lines = strings.Split(file, "\n")
	}
	if front.Description == "" {
		front.Description, t.Description = listed, listed
	}
	t.addNeed(library.Need(front.Description, front.Paths), own)
	above := strings.Count(strings.TrimSuffix(file, skill.Canonical(file)), "\n")
	for _, in := range library.Read(skill.Sum(file), file, front.Description).Instructions {
		item := Item{ID: in.Spec.ID, Lines: skill.Lines{First: in.Lines.First + above, Last: in.Lines.Last + above}, Grade: in.Grade, Rule: in.Rule, Spec: in.Spec}
		item.InForce, item.Off = in.Grade == derive.Certain && own.TakesFromText(item.ID), own != nil && slices.Contains(own.Off, item.ID)
		// A line's rule counts its calls too.
		if item.Grade != derive.Observed || !slices.ContainsFunc(t.Items, item.repeats) {
			t.Items = append(t.Items, item)
		}
	}
	for i := range own.All() {
		t.addOwn(&own.Rules[i], file)
	}
	slices.SortStableFunc(t.Items, func(a, b Item) int { return a.Lines.First - b.Lines.First })
	return t
}

func (t *Text) addNeed(need *derive.Need, own *rule.Set) {
	item := Item{ID: derive.NeedID}
	switch {
	case own != nil && own.NeededWhen != nil:
		item.Own, item.InForce, item.Need = true, true, own.NeededWhen
	case need != nil:
		item.Grade, item.Need, item.NeedSpec = need.Grade, need.Matchers, need.Spec
		item.InForce, item.Off = need.Grade == derive.Certain && own.TakesFromText(item.ID), own != nil && slices.Contains(own.Off, item.ID)
	default:
		return
	}
	if t.Description == "" {
		line := 1 + slices.IndexFunc(t.Lines, func(line string) bool { return strings.HasPrefix(line, "description:") })
		item.Lines = skill.Lines{First: line, Last: line}
		for line > 0 && item.Lines.Last < len(t.Lines) && strings.HasPrefix(t.Lines[item.Lines.Last], " ") {
			item.Lines.Last++
		}
	}
	t.Items = append(t.Items, item)
}

// addOwn puts a rule in the place of the instruction that it was accepted from, or else where it is quoted.
func (t *Text) addOwn(r *rule.Rule, file string) {
	item := Item{ID: r.ID, Own: true, InForce: true, Rule: r}
	if i := slices.IndexFunc(t.Items, func(other Item) bool { return other.ID == r.ID }); i >= 0 {
		item.Lines = t.Items[i].Lines
		t.Items = slices.Delete(t.Items, i, i+1)
	} else if found := skill.FindQuotes(file, r.Quotes); found != nil {
		item.Lines = found[0]
		t.Items = slices.DeleteFunc(t.Items, func(other Item) bool {
			return other.Grade == derive.ForAReader && other.Lines.First == item.Lines.First
		})
	}
	t.Items = append(t.Items, item)
}

// Item returns the item with an id, or nil.
func (t Text) Item(id string) *Item {
	if i := slices.IndexFunc(t.Items, func(item Item) bool { return item.ID == id && id != "" }); i >= 0 {
		return &t.Items[i]
	}
	return nil
}

// Counts returns how many instructions can be checked, and how many there are. What is only named is no instruction.
func (t Text) Counts() (checkable, all int) {
	for _, item := range t.Items {
		if item.Checkable() {
			checkable++
		}
		if item.Grade != derive.Observed {
			all++
		}
	}
	return checkable, all
}

// Accept returns a rules document in which the item judges runs. The certain rules that are in force stay so.
func (i Item) Accept(source string) (string, error) {
	return rule.Edit(source, func(d *rule.Document) {
		switch {
		case i.Off:
			d.TurnOn(i.ID)
		case i.ID == derive.NeedID:
			d.SetNeed(i.NeedSpec.Node())
		default:
			d.Add(i.Spec.Node())
		}
	})
}

// TurnOff returns a rules document in which the item judges nothing.
func (i Item) TurnOff(source string) (string, error) {
	return rule.Edit(source, func(d *rule.Document) { d.TurnOff(i.ID) })
}
