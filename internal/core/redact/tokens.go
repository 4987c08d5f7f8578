package redact

import (
	"regexp"
	"strings"
)

// issued lists the tokens that a prefix gives away: the prefixes, and how the rest begins.
var issued = []struct{ prefixes, rest string }{
	{"ghp_ gho_ ghu_ ghs_ ghr_ github_pat_", `\w{20}`},                      // GitHub
	{"glpat- glrt- gldt- glptt- glcbt- gloas-", `[\w.-]{20}`},               // GitLab
	{"sk-", `(?:ant|proj|svcacct|admin|or|lf)-[\w-]{20}|[A-Za-z0-9]{20}`},   // Anthropic, OpenAI and others
	{"sk_ rk_", `(?:live|test|prod)_\w{10}|[A-Za-z0-9]{32}`},                // Stripe and others
	{"whsec_", `[\w+/]{20}`},                                                // Webhook signing secrets
	{"xoxa- xoxb- xoxc- xoxd- xoxe- xoxp- xoxr- xoxs- xapp-", `[\w-]{10}`},  // Slack
	{"AIza GOCSPX- ya29. 1//0", `[\w.-]{24}`},                               // Google
	{"npm_ hf_ gsk_ xai- pplx- r8_ tvly- rubygems_ oy2", `[A-Za-z0-9]{30}`}, // Registries and model hosts
	{"pypi-", `AgE[\w-]{30}`},
	{"dckr_pat_ dckr_oat_ nvapi- lsv2_ pcsk_ tskey- ATATT3 figd_", `[\w-]{20}`},
	{"dop_v1_ doo_v1_ shpat_ shpss_ shpca_ sbp_ dapi pul- lin_api_ ntn_ nfp_ bkua_ sqp_ squ_ sqa_", `[A-Za-z0-9]{30}`},
	{"sb_secret_ glsa_ glc_ sntrys_ sntryu_ pscale_ PMAK- NRAK- sq0atp- sq0csp- xkeysib- CCIPAT_ fo1_ fm2_ HRKU-", `[\w+/-]{22}`},
	{"hvs. hvb. dp.pt. dp.st.", `[\w.-]{24}`}, // Vault, Doppler
	{"secret_", `[A-Za-z0-9]{43}`},            // Notion
	{"key-", `[0-9a-f]{32}\b`},                // Mailgun
	{"SG.", `[\w-]{16,64}\.[\w-]{16}`},        // SendGrid
	{"AGE-SECRET-KEY-1", `\w{30}`},
}

func tokenTriggers() []trigger {
	triggers := []trigger{
		{literal: "AKIA", find: awsKey},
		{literal: "ASIA", find: awsKey},
		{literal: "eyJ", find: webToken},
		{literal: ":AA", find: telegramToken},
		{literal: "bearer ", anyCase: true, find: valueAfter(`(?i)bearer +`, doubtful)},
		{literal: "hooks.slack.com/", find: group(`hooks\.slack\.com/\w+/([\w/-]{16,})`)},
		{literal: "/api/webhooks/", find: group(`/api/webhooks/\d{15,}/([\w-]{20,})`)},
		{literal: "/IncomingWebhook/", find: group(`/IncomingWebhook/([\w/-]{20,})`)},
	}
	for _, prefix := range strings.Fields("$2a$ $2b$ $2y$ $1$ $5$ $6$ $y$ $apr1$ $argon2") {
		triggers = append(triggers, trigger{literal: prefix, find: passwordHash})
	}
	for _, family := range issued {
		rest := regexp.MustCompile(`\A(?:` + family.rest + `)`)
		for prefix := range strings.FieldsSeq(family.prefixes) {
			triggers = append(triggers, trigger{literal: prefix, find: prefixed(len(prefix), rest)})
		}
	}
	return triggers
}

func prefixed(prefixBytes int, rest *regexp.Regexp) finder {
	return func(s string, at int) []span {
		if !startsToken(s, at) {
			return nil
		}
		start := at + prefixBytes
		head := rest.FindString(window(s, start))
		if head == "" {
			return nil
		}
		end := tokenEnd(s, start+len(head))
		if body := s[start:end]; !strings.ContainsAny(body, "0123456789") && strings.ContainsAny(body, "_-") && isWordy(body) ||
			strings.Trim(body, "xX*._-") == "" {
			return nil
		}
		return one(span{at, end})
	}
}

// startsToken also holds after a percent escape, as in a URL's query. It does not inside an escape such as \n.
func startsToken(s string, at int) bool {
	return startsWord(s, at) && (byteAt(s, at-1) != '\\' || !startsEscape(s, at-1)) || byteAt(s, at-3) == '%'
}

// tokenEnd returns where the token that reaches s[at] ends. A dot belongs to it only in its middle.
func tokenEnd(s string, at int) int {
	at += runOf(s[at:], isNameByte)
	for isOneOf(byteAt(s, at), ".+") && isNameByte(byteAt(s, at+1)) {
		at += 1 + runOf(s[at+1:], isNameByte)
	}
	return skip(s, at, "=")
}

var awsPair = regexp.MustCompile(`\A[A-Z0-9]{20}\b(?:[\s"',:|]{1,16}([A-Za-z0-9/+]{40})(?:[^\w/+=]|\z))?`)

// awsKey finds a key's id, and the secret half if it comes next with no name, as in a CSV file.
func awsKey(s string, at int) []span {
	match := awsPair.FindStringSubmatchIndex(window(s, at))
	if match == nil || !startsToken(s, at) {
		return nil
	}
	secrets := one(span{at, at + 20})
	if match[2] >= 0 {
		secrets = append(secrets, span{at + match[2], at + match[3]})
	}
	return secrets
}

// webToken finds a JSON Web Token.
func webToken(s string, at int) []span {
	if !startsToken(s, at) || isNameByte(byteAt(s, at-1)) && byteAt(s, at-3) != '%' {
		return nil
	}
	header := at + runOf(s[at:min(len(s), at+maxValueBytes)], isNameByte)
	if header-at < 11 || byteAt(s, header) != '.' || runOf(window(s, header+1), isNameByte) < 8 {
		return nil
	}
	return one(span{at, tokenEnd(s, header)})
}

func telegramToken(s string, at int) []span {
	if at-runStart(s, at, 12, isDigit) < 8 || runOf(window(s, at+1), isNameByte) < 30 {
		return nil
	}
	return one(span{at + 1, tokenEnd(s, at+1)})
}

var hashOfPassword = regexp.MustCompile(`\A\$\w+\$(?:[\w./=,+]{1,32}\$){1,3}[\w./+]{22,}`)

// passwordHash finds a hash in the form of crypt(3), from which a weak password can be guessed.
func passwordHash(s string, at int) []span {
	if !startsWord(s, at) {
		return nil
	}
	return one(span{at, at + len(hashOfPassword.FindString(window(s, at)))})
}
