package query

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/skilltriage/skilltriage/internal/api"
	"github.com/skilltriage/skilltriage/internal/store/clickhouse"
)

// maxSearchWords keeps each word a bit of one number.
const maxSearchWords = 32

var searchWord = regexp.MustCompile(`["“]([^"”]+)["”]|\S+`)

// searchWords splits a search at its spaces, except within double quotes.
func searchWords(search string) []string {
	var words []string
	for _, m := range searchWord.FindAllStringSubmatch(search, -1) {
		words = append(words, cmp.Or(m[1], m[0]))
	}
	return slices.Compact(slices.Sorted(slices.Values(words)))
}

// searchSQL finds the runs that have each word in their request or in a command. It reads only the sessions of the
// range, by which both tables are ordered.
const searchSQL = `(run_id = {f_search:String} OR run_id GLOBAL IN (
	SELECT run_id FROM (
		SELECT run_id, %[1]s AS found FROM texts FINAL %[3]s
		WHERE received >= {f_text_cutoff:DateTime64(3, 'UTC')} AND found != 0
		UNION ALL
		SELECT run_id, %[2]s AS found FROM runs FINAL %[3]s WHERE NOT moved AND found != 0
	) GROUP BY run_id HAVING bitCount(groupBitOr(found)) = {f_words:UInt8}))`

// searchConditions also find a run by its id.
func (s *Service) searchConditions(f api.Filter, params clickhouse.Params) []string {
	if f.Search == "" {
		return nil
	}
	words := searchWords(f.Search)
	if len(words) > maxSearchWords {
		// Someone has pasted a whole request.
		words = []string{f.Search}
	}
	params["f_search"], params["f_words"], params["f_text_cutoff"] = f.Search, len(words), s.store.TextCutoff()
	wordsIn := func(column string) string {
		var bits []string
		for i, word := range words {
			params[fmt.Sprint("f_word", i)] = word
			bits = append(bits, fmt.Sprintf("%d * (positionCaseInsensitiveUTF8(%s, {f_word%d:String}) > 0)", 1<<i, column, i))
		}
		return "toUInt64(" + strings.Join(bits, " + ") + ")"
	}
	inRange := ""
	if !f.From.IsZero() {
		// Parts lie in the order of arrival, so the first condition spares a look at the sessions of most.
		runs := ` FROM run_index WHERE ` + strings.Join(sharedConditions(f, params), " AND ")
		inRange = `PREWHERE received >= (SELECT min(received)` + runs + `) AND thread GLOBAL IN (SELECT thread` + runs + `)`
	}
	return []string{fmt.Sprintf(searchSQL, wordsIn("request"), wordsIn("call_commands"), inRange)}
}
