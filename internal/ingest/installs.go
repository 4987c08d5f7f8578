package ingest

import "github.com/skilltriage/skilltriage/internal/core/run"

// keepInstalls gives a run that was sent again the registry fields that an importer once found for the same texts.
// The importer finds them on disk, where a newer version takes their place.
func keepInstalls(stored, sent *run.Record) {
	type text struct{ skill, dir, hash string }
	var pins map[text]*run.Injection
	for i := range stored.Injected {
		if in := &stored.Injected[i]; in.InstalledAs != "" {
			if pins == nil {
				pins = map[text]*run.Injection{}
			}
			pins[text{in.Name, in.Dir, in.BodySHA256}] = in
		}
	}
	for i := range sent.Injected {
		in := &sent.Injected[i]
		if old := pins[text{in.Name, in.Dir, in.BodySHA256}]; old != nil && in.Slug == "" {
			in.Registry, in.Version = old.Registry, old.Version
		}
	}
}
