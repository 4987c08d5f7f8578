package source

// RankBits is the size of the number by which a format ranks the copies of a run.
const RankBits = 45

// generation goes up by one with each release that makes better records from the same input. It began at 128, above
// every revision that was given out without one, and must stay below 256, or JSON readers would round revisions.
const generation = 128

// Revision returns the revision of a run that this importer made. It replaces whatever an earlier generation stored,
// and within the generation the higher rank wins.
func Revision(rank int64) int64 {
	return generation<<RankBits | min(rank, 1<<RankBits-1)
}
