package redact

import (
	"regexp"
	"strings"
)

// looks is how much a value resembles a secret, whatever its name.
type looks int

const (
	// standIn values are never secrets: a variable, a template, a path, a type or the outcome of a test.
	standIn looks = iota
	// wordy values are words or a number, as a weak password is, and as most of prose and code is.
	wordy
	// mixed values join letters with digits or signs, as chosen passwords do.
	mixed
	// random values are long and unpronounceable, as issued tokens are.
	random
)

const (
	minMixedBytes, minRandomBytes = 6, 16
	maxWordBytes                  = 17
	// maxJudgedBytes is how much of a long value is looked at.
	maxJudgedBytes = 128
)

func looksOf(text string) looks {
	text = text[:min(len(text), maxJudgedBytes)]
	switch {
	case isStandIn(text):
		return standIn
	case len(text) < minMixedBytes || isWordy(text):
		return wordy
	case len(text) >= minRandomBytes && !strings.Contains(text, " ") && hasNoise(text):
		return random
	}
	return mixed
}

var (
	// plainWords are what follows a secret's name in prose, in a declaration or in a report.
	plainWords = setOf(`true false yes no on off null nil none undefined void never nan empty blank unknown absent present unset set reset
		ok pass fail failure error success skip xfail timeout done todo tbd n/a valid invalid correct incorrect wrong weak strong bad good
		lost stolen hidden kept sent found stale safe same new old mandatory optional default auto always inherit read write include omit
		string str text bytes byte bool boolean number int integer float any object char varchar symbol bigint list dict array map
		self this it if then else not and or is are was to for in of the a an as at by from with without via flag option argument value
		await async function func fn lambda typeof match try return stdin prompt env file basic bearer oauth jwt`)
	// fillers mark a value that a manual or a test made up.
	fillers = setOf(`your yours here example sample dummy fake mock stub test placeholder redacted masked insert replace xxx xxxx`)
	// notWords end like a verb's form and are passwords all the same.
	notWords = regexp.MustCompile(`pass|secret|foobar|nothing|something|testing`)

	standInForm = regexp.MustCompile(`\A(?:` + strings.Join([]string{
		`\$[A-Z_][A-Z0-9_]*(?:[/:.$-].*)?|\$\d|\$(?i:env):\w+|%\w+%|@\w+@|__\w+__`,                                                 // a variable
		`%[-+#.\d]*[a-z]|%\(\w+\)s|#?\{[\w.\[\]'"() !:-]*\}|<[\w .:/|-]*>|\[[A-Za-z _.-]*\]|![A-Za-z]+|\\\d`,                       // a blank to fill in
		`(?:~|\.\.?|[A-Z]:)[/\\].*|/(?:home|Users|tmp|var|etc|run|srv|opt|work|root|usr|mnt|app|dev)\b.*`,                          // a path
		`[\w./-]+\.(?:txt|json|ya?ml|toml|pem|key|crt|env|md|go|[jt]sx?|py|rs|rb|java|sh)(?::\d+)*:?`,                              // a file
		`[a-z][a-z+]*://.*|arn:aws.*|(?:env|file|vault|sha\d+):.*|sha\d+-.*`,                                                       // a reference or a digest
		`[-+~]?\d{1,3}(?:[.,]\d+)*(?:[%+]|[a-zµ]{1,2}|[KMG]i?B?)?|\d+ms|\d{1,3}(?:[-/:]\d{1,3})+:?|0x[\da-f]{1,16}|#[\da-fA-F]{6}`, // a measure
		`[~^<>=v]*\d+\.[\dx]+\.[\dx]+(?:[-+][\w.+-]*)?|\d{4}-\d\d-\d\d(?:[T ][\d:.+Z-]*)?`,                                         // a version or a time
		`(?:u?int|float|[uif])(?:8|16|32|64)|(?:[a-z.]+[/.:])?[A-Z]+(?:_[A-Z]+)+|TOKEN|PASSWORD|SECRET|KEY`,                        // a type or a constant
	}, "|") + `)\z`)
	// pastOrOngoing matches words such as "rotated", "FAILED" and "missing".
	pastOrOngoing = regexp.MustCompile(`\A(?:[A-Za-z][a-z]{1,9}(?:ed|ing)|[A-Z]{2,10}(?:ED|ING))\z`)
	variable      = regexp.MustCompile(`\A\$[A-Za-z_][\w>.\[\]-]*\z`)
)

func isStandIn(text string) bool {
	if !strings.ContainsFunc(text, func(r rune) bool {
		return r < 0x80 && isAlnum(byte(r)) && r|0x20 != 'x' || r > 0x2fff || 0xbf < r && r < 0x2000
	}) {
		return true
	}
	lower := strings.ToLower(text)
	switch {
	case plainWords[strings.TrimRight(lower, "?!")], strings.HasPrefix(text, Mark), standInForm.MatchString(text):
		return true
	case containsAny(text, "${", "{{", "<%", "***") || strings.HasPrefix(text, "$("), text[0] == '/' && isWordy(text) && (text == lower || strings.Count(text, "/") > 1):
		return true
	case containsAny(text, "...", "…") && len(text) < minRandomBytes+len("…"):
		return true
	case variable.MatchString(text):
		return isWordy(text[1:])
	case pastOrOngoing.MatchString(text):
		return lower == "passed" || lower == "passing" || !notWords.MatchString(lower)
	}
	return strings.Contains(lower, "xxxxxx") || !strings.ContainsAny(text, "0123456789") && hasWord(text, fillers) && isWordy(text)
}

func containsAny(text string, parts ...string) bool {
	for _, part := range parts {
		if strings.Contains(text, part) {
			return true
		}
	}
	return false
}

func hasWord(text string, set wordSet) bool {
	for _, word := range splitWords(make([]string, 0, 8), text) {
		if set[strings.ToLower(word)] {
			return true
		}
	}
	return false
}

// terms are the words of the trade that have digits in them, and codes of errors.
var terms = regexp.MustCompile(`(?i:(?:aws|sha|md|utf|oauth|base|int|uint|float|aes|rsa|hs|rs|es|http|ipv|pkcs|uuid|argon|python)[-_]?\d{1,3}|` +
	`x509|k8s|e2e|i18n|ed25519|pbkdf2|b64|2fa)|(?:\b|_)(?:[vV]\d{1,2}|s3|ec2|[A-Z]{1,3}\d{3,4})\b|[-_]\d\z`)

// isWordy reports whether text is a number, or is made of words as identifiers, paths and prose are.
func isWordy(text string) bool {
	if runOf(text, isDigit) == len(text) {
		return true
	}
	if strings.ContainsAny(text, "0123456789") {
		text = terms.ReplaceAllString(text, "_")
	}
	text = strings.TrimRight(strings.TrimLeft(text, "&*@!"), "?")
	if runOf(text, func(c byte) bool { return isLetter(c) || c >= 0x80 || isOneOf(c, `_-./:, '"|\=()[]{}<>*`) }) < len(text) {
		return false
	}
	words, stubs := splitWords(make([]string, 0, 8), text), 0
	for _, word := range words {
		if !isPronounceable(word) || len(word) > maxWordBytes {
			return false
		}
		if len(word) <= 2 {
			stubs++
		}
	}
	// Random letters of both cases fall into many short pieces.
	return stubs < 3 || 2*stubs < len(words) || strings.ContainsAny(text, " _-./")
}

func isPronounceable(word string) bool {
	const maxConsonants = 5
	consonants := 0
	for i := range len(word) {
		consonants++
		if isOneOf(word[i]|0x20, "aeiouy") {
			consonants = 0
		}
		if consonants > maxConsonants {
			return false
		}
	}
	return true
}

// hasNoise reports whether text has too few words to explain it, unlike deploy-key-2024 and S3AccessPoints.
func hasNoise(text string) bool {
	const minWordBytes, maxDigits = 4, 4
	words, numbered := splitWords(make([]string, 0, 16), text), strings.ContainsAny(text, "0123456789")
	for _, word := range words {
		if isDigit(word[0]) && len(word) > maxDigits || !isDigit(word[0]) && (!isPronounceable(word) || numbered && len(word) > maxWordBytes) {
			return true
		}
	}
	return len(words)*minWordBytes > len(text)
}
