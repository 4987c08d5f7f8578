package query

import "github.com/skilltriage/skilltriage/internal/api"

// ratesColumns aggregates verdicts into the values that Rates.targets takes.
const ratesColumns = `
	sumIf(n, activation = 'hit') AS activation_k, activation_k + sumIf(n, activation = 'miss') AS activation_n,
	sumIf(n, compliance = 'hit') AS compliance_k, compliance_k + sumIf(n, compliance = 'miss') AS compliance_n,
	sumIf(n, compliance = 'undecided') AS undecided, sumIf(n, bucket = 'unchecked') AS unchecked,
	sumIf(n, bucket = 'unknown') AS not_judged, sum(n) AS total`

// rateTargets returns where to scan a row's keys and then its ratesColumns.
func rateTargets(r *api.Rates, keys ...any) []any {
	return append(keys, &r.Activation.K, &r.Activation.N, &r.Compliance.K, &r.Compliance.N, &r.Undecided, &r.Unchecked, &r.NotJudged.K, &r.NotJudged.N)
}
