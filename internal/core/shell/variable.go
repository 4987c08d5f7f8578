package shell

import (
	"strconv"
	"strings"

	"mvdan.cc/sh/v3/syntax"
)

// state is what the line has set so far. It is never changed in place, so a copy of it is a snapshot.
type state struct {
	variables *binding
	// dir is nil where the line started.
	dir *folder
	options
}

// binding is one assignment. It has no values if the variable's value is unknown.
type binding struct {
	outer  *binding
	name   string
	values []word
	list   bool
}

func (w *walker) bind(name string, value word) {
	w.variables = &binding{outer: w.variables, name: name}
	if value.text != substituted {
		w.variables.values = []word{value}
	}
}

func (w *walker) forget(name string) {
	if w.variables != nil {
		w.variables = &binding{outer: w.variables, name: name}
	}
}

// lookUp returns a variable's latest binding, or nil if its value is unknown.
func (w *walker) lookUp(name string) *binding {
	b := w.variables
	for i := 0; b != nil && i < maxBindings; i, b = i+1, b.outer {
		if b.name != name {
			continue
		}
		if b.values == nil {
			return nil
		}
		return b
	}
	return nil
}

// forgetSince makes unknown whatever has been set since an earlier state, as after a branch that may not have run.
func (w *walker) forgetSince(before state) {
	w.errexit, w.pipefail = w.errexit && before.errexit, w.pipefail && before.pipefail
	if w.dir.path() != before.dir.path() {
		w.dir = &folder{word: unknown(substituted)}
	}
	b := w.variables
	w.variables = before.variables
	for i := 0; b != before.variables; i, b = i+1, b.outer {
		if b == nil || i >= maxBindings {
			w.variables = nil
			return
		}
		if w.lookUp(b.name) != nil {
			w.forget(b.name)
		}
	}
}

// forgetAssigned makes unknown what a loop assigns, since a later round sees what an earlier one left.
func (w *walker) forgetAssigned(loop syntax.Node) {
	if w.variables == nil || w.nested >= maxNested || !w.afford(size(loop)) {
		w.variables = nil
		return
	}
	syntax.Walk(loop, func(node syntax.Node) bool { w.forgetTarget(node); return true })
}

// forgetTarget makes unknown the variable that a node assigns to, if it does.
func (w *walker) forgetTarget(node syntax.Node) {
	var target syntax.ArithmExpr
	switch node := node.(type) {
	case *syntax.Assign:
		if node.Name != nil {
			w.forget(node.Name.Value)
		}
	case *syntax.WordIter:
		w.forget(node.Name.Value)
	case *syntax.UnaryArithm:
		target = node.X
	case *syntax.BinaryArithm:
		if strings.HasSuffix(node.Op.String(), "=") {
			target = node.X
		}
	}
	if name, ok := target.(*syntax.Word); ok {
		w.forget(name.Lit())
	}
}

// assignAll walks a statement that only assigns, whose status is that of its last $(…).
func (w *walker) assignAll(assigns []*syntax.Assign) status {
	w.captured = status{risk: infallible}
	for _, assign := range assigns {
		w.assign(assign)
	}
	return w.captured
}

// declare walks export and its like. A flag can change the value, as declare -u does.
func (w *walker) declare(clause *syntax.DeclClause) {
	plain := clause.Variant.Value != "nameref"
	for _, assign := range clause.Args {
		if assign.Name == nil {
			plain = plain && !strings.ContainsAny(w.expand(assign.Value).text, "Acilnu")
			continue
		}
		if !assign.Naked {
			w.assign(assign)
		}
		if !plain || assign.Naked && clause.Variant.Value == "local" {
			w.forget(assign.Name.Value)
		}
	}
}

func (w *walker) assign(assign *syntax.Assign) {
	switch {
	case assign.Name == nil || assign.Index != nil || assign.Append:
		w.substitutions(assign)
	case assign.Array != nil:
		values := []word{}
		for _, element := range assign.Array.Elems {
			if element.Value != nil {
				values = w.appendFields(values, element.Value)
			}
		}
		w.variables = &binding{outer: w.variables, name: assign.Name.Value, values: values, list: true}
	default:
		w.bind(assign.Name.Value, w.expand(assign.Value))
	}
}

// isPlain reports whether an expansion has no operator but an index or a default.
func isPlain(p *syntax.ParamExp) bool {
	return p.Param != nil && !p.Excl && !p.Length && !p.Width && p.Slice == nil && p.Repl == nil && p.Names == 0
}

func indexOf(p *syntax.ParamExp) string {
	if index, ok := p.Index.(*syntax.Word); ok {
		return index.Lit()
	}
	return ""
}

// items returns the elements of "$@" or "${list[@]}".
func (w *walker) items(p *syntax.ParamExp) ([]word, bool) {
	if !isPlain(p) || p.Exp != nil || p.Param.Value != "@" && indexOf(p) != "@" {
		return nil, false
	}
	b := w.lookUp(p.Param.Value)
	if b == nil {
		return nil, false
	}
	size := 0
	for _, value := range b.values {
		size += len(value.text) + wordCost
	}
	if !w.afford(size) {
		w.variables = nil
		return nil, false
	}
	return b.values, true
}

// wordCost is about what a word takes besides its text.
const wordCost = 64

// parameter returns the value of $name or ${name…}, or the expansion as it was written.
func (w *walker) parameter(p *syntax.ParamExp) word {
	if p.Short && p.Index == nil && !p.Dollar.IsValid() {
		return w.value(p, "$"+p.Param.Value)
	}
	return w.value(p, w.written(p))
}

func (w *walker) value(p *syntax.ParamExp, written string) word {
	if !isPlain(p) {
		w.substitutions(p)
		return unknown(written)
	}
	if from := w.exitStatus(p); from != nil && p.Exp == nil {
		return word{text: written, open: true, status: from}
	}
	value, known := w.variable(p)
	// Splitting can make a word of every other byte.
	known = known && w.afford(len(value.text)+wordCost*strings.Count(value.text, " ")/8)
	switch {
	case known && p.Exp == nil:
		return value
	case known && !value.open:
		if result, ok := w.operate(value, p.Exp); ok {
			return result
		}
	}
	if !p.Short {
		w.substitutions(p)
	}
	return unknown(written)
}

func (w *walker) variable(p *syntax.ParamExp) (value word, known bool) {
	name := p.Param.Value
	if p.Index != nil {
		return word{}, false
	}
	if name == "PWD" {
		return w.dir.absolute(), true
	}
	if len(name) == 1 && '1' <= name[0] && name[0] <= '9' {
		args, at := w.lookUp("@"), int(name[0]-'1')
		if args == nil || at >= len(args.values) {
			return word{}, false
		}
		return args.values[at], true
	}
	b := w.lookUp(name)
	if b == nil || b.list {
		return word{}, false
	}
	return b.values[0], true
}

// operate applies a default, or removes a literal prefix or suffix.
func (w *walker) operate(value word, exp *syntax.Expansion) (result word, ok bool) {
	switch exp.Op {
	case syntax.DefaultUnset, syntax.AssignUnset, syntax.ErrorUnset:
		return value, true
	case syntax.DefaultUnsetOrNull, syntax.AssignUnsetOrNull, syntax.ErrorUnsetOrNull:
		if value.text == "" && exp.Op == syntax.DefaultUnsetOrNull {
			return w.expand(exp.Word), true
		}
		return value, value.text != ""
	}
	if exp.Word == nil || exp.Word.Lit() == "" || strings.ContainsAny(exp.Word.Lit(), globCharacters+`\`) {
		return word{}, false
	}
	switch exp.Op {
	case syntax.RemSmallSuffix, syntax.RemLargeSuffix:
		return literal(strings.TrimSuffix(value.text, exp.Word.Lit())), true
	case syntax.RemSmallPrefix, syntax.RemLargePrefix:
		return literal(strings.TrimPrefix(value.text, exp.Word.Lit())), true
	}
	return word{}, false
}

// exitStatus returns the exit status that an expansion stands for, or nil.
func (w *walker) exitStatus(p *syntax.ParamExp) *report {
	from := w.last
	switch name := p.Param.Value; {
	case name == "?":
	case strings.EqualFold(name, "LASTEXITCODE"):
		from = w.lastProgram
	case name == "PIPESTATUS", name == "pipestatus":
		at, err := strconv.Atoi(indexOf(p))
		if name == "pipestatus" {
			// This is zsh, which counts from 1.
			at--
		}
		if err != nil || at < 0 || at >= max(1, len(w.stages)) {
			return nil
		}
		if w.stages != nil {
			from = w.stages[at]
		}
	default:
		return nil
	}
	// Only the latest commands are kept, so that a variable which holds the status is cheap to use.
	from.own, from.passed = from.own[max(0, len(from.own)-maxRounds):], from.passed[max(0, len(from.passed)-2*maxRounds):]
	return &from
}
