package run

// OutputTail returns as much of a call's output as a record keeps, for an importer that must not hold the rest.
func OutputTail(output string) string { return tail(output, MaxOutputBytes) }
