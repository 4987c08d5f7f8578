package stats

// SetsApart reports whether a trait is more common in one group of runs than in another by at least Margin, and beyond
// what the best of so many traits would show by chance. Each rate is the runs with the trait out of the group's runs.
func SetsApart(group, others Rate, traits int) bool {
	return group.Value()-others.Value() >= Margin && significant(lead(group, others), traits)
}
