package hub

import (
	"fmt"
	"slices"

	"github.com/skilltriage/skilltriage/internal/core/run"
	"github.com/skilltriage/skilltriage/internal/core/skill"
)

// Result says how a value that a run recorded stands to the registry's.
type Result string

// The results.
const (
	Matches   Result = "matches"
	Differs   Result = "differs"
	Unchecked Result = "cannot_be_checked"
)

// Finding is the comparison of one value.
type Finding struct {
	Result    Result `json:"result"`
	Recorded  string `json:"recorded,omitzero"`
	Published string `json:"published,omitzero"`
	// Reason is a sentence on any result but a match.
	Reason string `json:"reason,omitzero"`
}

// Comparison sets a run's registry fields against the version that they name.
type Comparison struct {
	VersionID        Finding `json:"version_id"`
	ComplianceDigest Finding `json:"compliance_digest"`
	PackageDigest    Finding `json:"package_digest"`
}

// Mismatch reports whether any of the values differs.
func (c Comparison) Mismatch() bool { return c.count(Differs) > 0 }

func (c Comparison) count(result Result) (n int) {
	for _, f := range []Finding{c.VersionID, c.ComplianceDigest, c.PackageDigest} {
		if f.Result == result {
			n++
		}
	}
	return n
}

// Locate returns the version that pin names among a skill's records, or nil.
// The id decides, then the label, then the package digest. A compliance digest names nothing: many versions share one.
func Locate(pin run.Registry, records []Record) *Record {
	if r := findID(records, pin.VersionID); r != nil {
		return r
	}
	var best *Record
	most := 0
	for i := range records {
		r := &records[i]
		byDigest := pin.ResolvedVersion == "" && SameDigest(pin.PackageDigest, r.Fingerprint)
		if r.Label != pin.ResolvedVersion && !byDigest {
			continue
		}
		// Of the versions that shared a label, the one whose digests fit is meant, and otherwise the latest.
		if n := Compare(pin, &r.Version).count(Matches); n >= most {
			best, most = r, n
		}
	}
	return best
}

func findID(records []Record, id string) *Record {
	if i := slices.IndexFunc(records, func(r Record) bool { return r.IDText() == id }); i >= 0 {
		return &records[i]
	}
	return nil
}

// Compare sets pin against a version. With no version nothing can be checked.
func Compare(pin run.Registry, v *Version) Comparison {
	if v == nil {
		return Comparison{
			VersionID:        Finding{Result: Unchecked, Recorded: pin.VersionID},
			ComplianceDigest: Finding{Result: Unchecked, Recorded: pin.ComplianceDigest},
			PackageDigest:    Finding{Result: Unchecked, Recorded: pin.PackageDigest},
		}
	}
	return Comparison{
		VersionID: compareID(pin, v),
		ComplianceDigest: compareDigest(pin.ComplianceDigest, v.ComplianceDigest(),
			"The registry has no snapshot of this version.",
			"The run recorded other declarations than those published with this version."),
		PackageDigest: compareDigest(pin.PackageDigest, v.Fingerprint,
			"The registry gave no fingerprint for this version.",
			"It differs from the registry's fingerprint: other files ran, or the runtime hashes something else, such as the zip."),
	}
}

const notRecorded = "The run did not record it."

func compareID(pin run.Registry, v *Version) Finding {
	f := Finding{Result: Matches, Recorded: pin.VersionID, Published: v.IDText()}
	switch {
	case pin.VersionID == "":
		f.Result, f.Reason = Unchecked, notRecorded
	case pin.VersionID != v.IDText():
		f.Result, f.Reason = Differs, "The version was replaced since, or the run had it from another registry or owner."
	case pin.ResolvedVersion != "" && pin.ResolvedVersion != v.Label:
		f.Result, f.Reason = Differs, fmt.Sprintf("In the registry this id is version %s, not %s.", v.Label, pin.ResolvedVersion)
	}
	return f
}

func compareDigest(recorded, published, unpublished, different string) Finding {
	f := Finding{Result: Unchecked, Recorded: recorded, Published: published}
	switch _, whole := skill.ParseHash(recorded); {
	case recorded == "":
		f.Reason = notRecorded
	case published == "":
		f.Reason = unpublished
	case !whole:
		f.Reason = "What the run recorded is not a whole SHA-256."
	case SameDigest(recorded, published):
		f.Result = Matches
	default:
		f.Result, f.Reason = Differs, different
	}
	return f
}
