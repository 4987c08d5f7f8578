package importer

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"maps"
	"slices"
	"strings"

	"github.com/dustin/go-humanize"
	"github.com/dustin/go-humanize/english"

	"github.com/skilltriage/skilltriage/internal/cli/skilldir"
	"github.com/skilltriage/skilltriage/internal/source"
)

// Summary is what an import read, skipped and could not use.
type Summary struct {
	printed bool
	formats []*formatTotal
	// copies counts the records of runs that had been seen already, and refused those that the server rejected.
	calls, copies, refused int
	// sampledOut and deleted count the runs that the server accepted and did not store.
	sampledOut, deleted int
	// outdated holds, by id, the origins of the runs of which the server keeps a copy with a higher revision.
	outdated map[string]string

	// failed are the files that could not be used.
	failed []file
	// endsOpen says that the last run that was read is still going on.
	endsOpen bool

	// unchanged counts the files that were passed over since they have been read before.
	unchanged int

	skipped                      []skipTotal
	unusable, rejected, warnings notes
}

type formatTotal struct {
	name        string
	files, runs int
}

type skipTotal struct {
	reason, first string
	count         int
}

// maxNotes is how many notes of a kind are spelled out.
const maxNotes = 50

// notes are remarks about files and records, each with its place.
type notes struct {
	first []string
	count int
}

func (n *notes) add(origin, text string) {
	if origin != "" {
		text = origin + ": " + text
	}
	if slices.Contains(n.first, text) {
		return
	}
	n.count++
	if n.count <= maxNotes {
		n.first = append(n.first, text)
	}
}

func (s *Summary) format(name string) *formatTotal {
	i := slices.IndexFunc(s.formats, func(f *formatTotal) bool { return f.name == name })
	if i < 0 {
		i, s.formats = len(s.formats), append(s.formats, &formatTotal{name: name})
	}
	return s.formats[i]
}

func (s *Summary) noteOutdated(id, origin string) {
	if s.outdated == nil {
		s.outdated = map[string]string{}
	}
	s.outdated[id] = origin
}

func (s *Summary) addSkips(f file, skips []source.Skip) {
	for _, skip := range skips {
		s.skip(skip.Reason, f.at(skip.Line), skip.Count)
	}
}

func (s *Summary) skip(reason, where string, count int) {
	i := slices.IndexFunc(s.skipped, func(skip skipTotal) bool { return skip.reason == reason })
	if i < 0 {
		i, s.skipped = len(s.skipped), append(s.skipped, skipTotal{reason: reason, first: where})
	}
	s.skipped[i].count += count
}

// fileFailed notes why a file gave no runs, or not all. That a folder has other files too is no failure.
func (s *Summary) fileFailed(f file, err error) {
	if _, unknown := errors.AsType[source.UnknownFormat](err); unknown && !f.named {
		s.skip("files in no known format", f.name(), 1)
		return
	}
	if errors.Is(err, source.ErrOrphan) && !f.named {
		s.skip("subagents' transcripts without their session's", f.name(), 1)
		return
	}
	if cause, ok := errors.AsType[*fs.PathError](err); ok && cause.Path == f.path {
		err = cause.Err
	}
	s.unusable.add(f.name(), err.Error())
	s.failed = append(s.failed, f)
}

func (s *Summary) totals() (files, runs int) {
	for _, f := range s.formats {
		files, runs = files+f.files, runs+f.runs
	}
	return files, max(runs-s.refused, 0)
}

// Err is nil if every file could be used and every record was taken.
func (s *Summary) Err() error {
	var faults []string
	if s.unusable.count > 0 {
		faults = append(faults, countOf(s.unusable.count, "file")+" could not be used")
	}
	if s.rejected.count > 0 {
		faults = append(faults, countOf(s.rejected.count, "record")+" rejected")
	}
	if files, _ := s.totals(); files == 0 && faults == nil {
		faults = append(faults, "found no file in a known format")
	}
	if faults == nil {
		return nil
	}
	return errors.New(strings.Join(faults, "; "))
}

// Print writes the summary for a person.
func (s *Summary) Print(w io.Writer) {
	fmt.Fprintln(w, s.headline())
	for _, f := range s.formats {
		fmt.Fprintf(w, "  %s: %s in %s\n", f.name, countOf(f.runs, "run"), countOf(f.files, "file"))
	}
	if s.unchanged > 0 {
		fmt.Fprintf(w, "  read before, and unchanged: %s\n", countOf(s.unchanged, "file"))
	}
	if s.copies > 0 {
		fmt.Fprintf(w, "  counted once: %s of runs already read\n", countOf(s.copies, "copy"))
	}
	if s.skipped != nil {
		fmt.Fprintln(w, "Skipped:")
	}
	for _, skip := range s.skipped {
		fmt.Fprintf(w, "  %s: %s (first: %s)\n", skilldir.Printable(skip.reason), humanize.Comma(int64(skip.count)), skilldir.Printable(skip.first))
	}
	var outdated notes
	for _, id := range slices.Sorted(maps.Keys(s.outdated)) {
		outdated.add(s.outdated[id], "run "+id)
	}
	outdated.print(w, "The server keeps its own copy of these. If that is wrong, import them with --replace:")
	s.warnings.print(w, "Warnings:")
	s.rejected.print(w, "Rejected:")
	s.unusable.print(w, "Could not use:")
}

func (s *Summary) headline() string {
	verb := "Imported"
	if s.printed {
		verb = "Printed"
	}
	files, runs := s.totals()
	var passedOver []string
	if s.sampledOut > 0 {
		passedOver = append(passedOver, countOf(s.sampledOut, "run")+" left out by the server's sampling")
	}
	if s.deleted > 0 {
		passedOver = append(passedOver, countOf(s.deleted, "run")+" deleted earlier")
	}
	if len(s.outdated) > 0 {
		passedOver = append(passedOver, countOf(len(s.outdated), "run")+" with a lower revision than the server's copy")
	}
	if passedOver != nil {
		// The server does not say which runs its sampling kept, so their tool calls cannot be counted.
		return fmt.Sprintf("%s %s from %s. Not stored: %s.",
			verb, countOf(runs-s.sampledOut-s.deleted-len(s.outdated), "run"), countOf(files, "file"), strings.Join(passedOver, ", "))
	}
	return fmt.Sprintf("%s %s with %s from %s.", verb, countOf(runs, "run"), countOf(s.calls, "tool call"), countOf(files, "file"))
}

func (n *notes) print(w io.Writer, heading string) {
	if n.count > 0 {
		fmt.Fprintln(w, heading)
	}
	for _, note := range n.first {
		fmt.Fprintln(w, " ", skilldir.Printable(note))
	}
	if more := n.count - len(n.first); more > 0 {
		fmt.Fprintf(w, "  and %s more\n", humanize.Comma(int64(more)))
	}
}

func countOf(n int, noun string) string {
	return humanize.Comma(int64(n)) + " " + english.PluralWord(n, noun, "")
}
