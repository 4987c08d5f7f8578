package redact

import (
	"slices"
	"strings"
)

// kind is what a name says about its value.
type kind int

const (
	ordinary kind = iota
	// doubtful names, such as STRIPE_KEY, hold a secret only if the value looks random.
	doubtful
	// likely names, such as nextToken, hold a secret unless the value is made of words.
	likely
	// certain names, such as DB_PASSWORD, hold a secret whatever the value.
	certain
)

func (k kind) admits(text string) bool {
	needs := [...]looks{doubtful: random, likely: mixed, certain: wordy}
	return k != ordinary && looksOf(text) >= needs[k] && !isSentence(text)
}

// keep returns the value at p if it is a secret under a name of this kind.
func (k kind) keep(s string, p span) []span {
	if !k.admits(p.of(s)) {
		return nil
	}
	// Only now is a long value read to its end, since text that is removed is not read again.
	if p.end-p.start >= maxJudgedBytes {
		p.end = bareValueWithin(s, p.end, len(s)).end
	}
	return one(p)
}

var sentenceWords = setOf(`the an is are was be been not no must should cannot can please enter your to of for or and with in required
	invalid missing expected too token tokens key error failed`)

// isSentence tells a label or a message from a passphrase.
func isSentence(text string) bool {
	if len(text) > windowBytes {
		return false
	}
	words := strings.Fields(strings.ToLower(text))
	return len(words) > 1 && (slices.ContainsFunc(words, func(word string) bool { return sentenceWords[strings.Trim(word, ".,:!?")] }) ||
		isUpper(text[0]) && isWordy(text) && strings.HasPrefix(words[len(words)-1], "password"))
}

// secretWord is a word that makes a name a secret's.
type secretWord struct {
	// alone is the name's kind, and owned its kind in capitals or after one of owners.
	alone, owned kind
	owners       wordSet
	// glued says that the word also counts as the end of a longer one, as in PGPASSWORD.
	glued bool
}

var (
	tokenOwners = setOf(`access auth api refresh bearer bot oauth private personal session security github gh gitlab npm slack vault
		deploy admin service registry webhook client app user`)
	keyOwners = setOf(`api access secret private priv account signing encryption master license licence auth app application
		subscription client admin consumer hmac shared role storage webhook deploy unseal`)
	passOwners = setOf(`db database user admin root smtp mail email ftp ssh sudo become proxy redis mysql pg postgres ldap auth http
		store key require master login wifi`)

	secretWords = map[string]secretWord{
		"password": {certain, certain, nil, true}, "passwd": {certain, certain, nil, true}, "passphrase": {certain, certain, nil, true},
		"pwd": {likely, certain, passOwners, true}, "passcode": {certain, certain, nil, false}, "secret": {certain, certain, nil, true},
		"psk": {certain, certain, nil, false}, "mnemonic": {likely, certain, nil, false},
		"pass": {likely, certain, passOwners, true}, "pw": {likely, certain, passOwners, false},
		"token": {likely, certain, tokenOwners, true}, "key": {doubtful, certain, keyOwners, true},
		"authorization": {likely, likely, nil, false}, "cookie": {doubtful, doubtful, nil, false},
		"auth": {doubtful, likely, setOf("master basic cli"), true}, "bearer": {likely, likely, nil, false},
		"credential": {likely, likely, nil, false}, "credentials": {likely, likely, nil, false}, "creds": {likely, likely, nil, false},
		"pat": {doubtful, doubtful, nil, false}, "jwt": {doubtful, doubtful, nil, false},
		"salt": {doubtful, doubtful, nil, false}, "pepper": {doubtful, doubtful, nil, false},
		"sig": {doubtful, doubtful, nil, false}, "signature": {doubtful, doubtful, nil, false},
		"passwords": {likely, likely, nil, false}, "secrets": {doubtful, doubtful, nil, false},
		"tokens": {doubtful, doubtful, nil, false}, "keys": {ordinary, doubtful, keyOwners, false},
	}

	// qualifiers may follow a secret's name and leave it one, as in API_KEY_PROD.
	qualifiers = setOf(`prod production prd live dev development stage staging stg test testing qa uat sandbox local ci old new next
		previous current primary secondary backup admin root ro rw readonly value val string str text plain plaintext raw data base b hex
		encoded confirm confirmation again eu us v`)
	// aspects make it the name of something about a secret, as in PASSWORD_FILE.
	aspects = setOf(`file files filename path paths dir directory url uri endpoint host port name names id ids arn ref reference type kind
		length len size count limit limits max min budget usage used cost price rate total expiry expires expiration expire ttl timeout
		lifetime age at time date days seconds ms interval policy regex regexp pattern format prefix suffix header field param label
		placeholder hint prompt message msg error err env var variable source provider method mode scheme strategy algorithm alg
		enabled disabled required stdin fd command cmd helper version index idx pos position offset scope scopes issuer audience
		status state result spec class manager service handler store rounds fingerprint thumbprint sock socket user username email`)
	// notOwners come before a secret's word in the name of something else, as in max_token and cache_key.
	notOwners = setOf(`max min num total per next page continuation cursor sync cancel cancellation public pub publishable site cache primary
		foreign sort partition idempotency dedup request object row host existing pull has is no without ask by com sur over design`)
	// actions start the names of tests, functions and switches.
	actions = setOf(`test tests should it can check checks verify validate reset change update rotate get parse read load hash show hide
		use skip with print prompt invalid missing wrong bad empty forgot require requires need needs allow generate`)
)

func nameTriggers() []trigger {
	var triggers []trigger
	for word := range secretWords {
		for _, literal := range triggersOf(word) {
			triggers = append(triggers, trigger{literal: literal, anyCase: true, find: func(s string, at int) []span {
				// Most hits are inside words such as "author" and "assign".
				if isLower(byteAt(s, at+len(literal))) {
					return nil
				}
				return named(s, at)
			}})
		}
	}
	return triggers
}

// triggersOf lengthens a word that is too short for a trigger, or that starts too many others.
func triggersOf(word string) []string {
	if word == "pw" || word == "pat" {
		return []string{"_" + word, "-" + word}
	}
	return []string{word}
}

// mentionsSecret is a quick check that spares most names the work of classify.
func mentionsSecret(name string) bool {
	at, _ := nextTrigger(name, 0)
	return at >= 0
}

// classify goes by the last of a name's words that speaks of a secret, and by the words around that one.
func classify(name string) kind {
	words := splitWords(make([]string, 0, 8), name)
	for i := range words {
		words[i] = strings.ToLower(words[i])
	}
	capitals := !strings.ContainsFunc(name, func(r rune) bool { return 'a' <= r && r <= 'z' })
	for i, word := range slices.Backward(words) {
		owner, secret, found := splitOwner(word)
		if !found {
			continue
		}
		if owner == "" && i > 0 {
			owner = words[i-1]
		}
		k := kindOf(owner, secret, capitals)
		if actions[words[0]] && i > 0 && !capitals {
			k = min(k, likely)
		}
		return withSuffix(k, secret, words[i+1:], capitals)
	}
	return ordinary
}

var gluedWords = func() (words []string) {
	for word, entry := range secretWords {
		if entry.glued {
			words = append(words, word)
		}
	}
	return words
}()

// splitOwner splits a word such as sshpass.
func splitOwner(word string) (owner, secret string, found bool) {
	_, found = secretWords[word]
	if found {
		return "", word, true
	}
	for _, secret = range gluedWords {
		owner, found = strings.CutSuffix(word, secret)
		if found {
			return owner, secret, true
		}
	}
	return "", "", false
}

func kindOf(owner, secret string, capitals bool) kind {
	entry := secretWords[secret]
	switch {
	case entry.owners[owner]:
		return entry.owned
	case notOwners[owner] && (secret != "password" || owner != "primary" && owner != "next"), owner == "old" && secret == "pwd":
		return ordinary
	case secret == "key":
		if owner == "" {
			return ordinary
		}
		return doubtful
	case capitals && (owner != "" || secret == "token" || secret == "auth"):
		return entry.owned
	}
	return entry.alone
}

// withSuffix returns the kind of a name in which more words follow the secret's.
func withSuffix(k kind, secret string, suffix []string, capitals bool) kind {
	suffix = slices.DeleteFunc(suffix, func(word string) bool { return qualifiers[word] || isDigit(word[0]) })
	switch {
	case len(suffix) == 0:
		return k
	case suffix[0] == "hash", secret == "secret" && suffix[0] == "id":
		return min(k, doubtful)
	case aspects[suffix[len(suffix)-1]] || aspects[suffix[0]] && !capitals:
		return ordinary
	case capitals:
		return min(k, likely)
	}
	return max(k-1, ordinary)
}
