package api

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"net/url"
	"regexp"
	"strings"
	"time"
)

// ParsePageFilter is ParseFilter for what a person typed. It takes a range that is the wrong way round as it was meant.
// Any other parameter with a mistake is left out, and the mistake returned.
func ParsePageFilter(q url.Values) (f Filter, mistakes []*ParamError) {
	q = maps.Clone(q)
	for {
		zone, _ := loadZone(q.Get("tz"))
		f, err := ParseFilter(InOrder(q, "from", "to", cmp.Or(zone, time.UTC)))
		mistake, mistaken := errors.AsType[*ParamError](err)
		if !mistaken {
			return f, mistakes
		}
		mistakes = append(mistakes, mistake)
		maps.DeleteFunc(q, func(name string, _ []string) bool {
			return name == mistake.Name || mistake.Name == AttrPrefix+"NAME" && strings.HasPrefix(name, AttrPrefix)
		})
	}
}

// InOrder returns q with the earlier of two bounds under from, and the later under to.
func InOrder(q url.Values, from, to string, zone *time.Location) url.Values {
	start, startErr := parseBound(q.Get(from), zone)
	end, endErr := parseBound(q.Get(to), zone)
	if startErr != nil || endErr != nil || !end.Before(start) {
		return q
	}
	swapped := maps.Clone(q)
	swapped[from], swapped[to] = q[to], q[from]
	return swapped
}

var zoneWord = regexp.MustCompile(`[a-z]+`)

// loadZone finds a zone in any letter case, and with spaces for underscores. It returns nil for UTC. The zone database
// cannot be listed, so the spellings that its names have are tried in turn.
func loadZone(name string) (*time.Location, error) {
	name = strings.ReplaceAll(strings.TrimSpace(name), " ", "_")
	capitalized := zoneWord.ReplaceAllStringFunc(strings.ToLower(name), func(word string) string {
		switch word {
		case "of", "au", "es":
			return word
		case "us", "gmt", "utc", "nz", "gb":
			return strings.ToUpper(word)
		}
		return strings.ToUpper(word[:1]) + word[1:]
	})
	if name == "" || capitalized == "UTC" {
		return nil, nil
	}
	// The name as given comes last: a file system that ignores case would take it, and ClickHouse would not.
	for _, spelling := range []string{capitalized, strings.ToUpper(name), name} {
		zone, err := time.LoadLocation(spelling)
		// "Local" would be the server's zone, which a link cannot name.
		if err == nil && zone != time.Local {
			return zone, nil
		}
	}
	return nil, fmt.Errorf("%.64q is not a time zone such as Europe/Berlin", name)
}
