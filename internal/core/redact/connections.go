package redact

import (
	"regexp"
	"strings"
)

func connectionTriggers() []trigger {
	triggers := []trigger{
		{literal: "://", find: urlPassword},
		{literal: "jdbc:oracle:", find: group(`jdbc:oracle:\w+:\w+/([^\s@"']+)@`)},
		{literal: "identified ", anyCase: true, find: identifiedBy},
		{literal: "pgpass", find: pgpassNearby},
	}
	// The ports of PostgreSQL, its poolers and its kin begin with these.
	for _, port := range strings.Fields(":*: :54 :55 :64 :65 :15 :25 :26") {
		triggers = append(triggers, trigger{literal: port, find: pgpassLine})
	}
	return triggers
}

func endsAddress(c byte) bool { return c <= ' ' || isOneOf(c, "\"'`<>|\\") }

var (
	exampleLogins = setOf("user:pass user:password user:token username:password")
	// port matches the start of a port, or of what stands for one.
	port = regexp.MustCompile(`\A(?:\d{1,5}(?:\W|\z)|\$[{(A-Z]|%[a-z(]|[{*]|(?i:\w*port)(?:[/?]|\z)|\z)`)
	// storeScheme matches the schemes whose paths have no @ of their own.
	storeScheme = regexp.MustCompile(`(?:postgres(?:ql)?|mysql|mariadb|mongodb|rediss?|amqps?|clickhouse|mssql|sqlserver|smtps?)(?:\+\w+)?\z`)
	// pastAddress matches what shows that an @ further on belongs to a query, or to something other than this URL.
	pastAddress = regexp.MustCompile(`[?;&][\w.]+=|://|\$\(|&&|\]\(|\A\d+[;,]|\A\d+/.*[;,]\w+\z`)
)

// urlPassword finds the password in scheme://user:password@host, or a token that stands in the user's place.
func urlPassword(s string, at int) []span {
	start := at + len("://")
	address := s[start:min(len(s), start+maxValueBytes)]
	size := runOf(address, func(c byte) bool { return !endsAddress(c) && c != '/' })
	// Past the first slash only a window is read.
	address = address[:size+runOf(window(address, size), func(c byte) bool { return !endsAddress(c) })]
	if !strings.Contains(address, "@") {
		return nil
	}
	login := address[:max(0, strings.LastIndexByte(address[:size], '@'))]
	if query := strings.Index(login, "?"); query >= 0 && pastAddress.MatchString(login[query:]) {
		login = login[:max(0, strings.LastIndexByte(login[:query], '@'))]
	}
	if slashed := loginWithSlash(s[max(0, at-32):at], address, size); slashed != "" {
		login = slashed
	}
	user, password, _ := strings.Cut(login, ":")
	var secrets []span
	if looksOf(user) == random && !strings.ContainsAny(user, "@[") && (password == "" || looksOf(password) < mixed) {
		secrets = one(span{start, start + len(user)})
	}
	if looksOf(password) > standIn && !exampleLogins[login] && !strings.Contains(login, "$(") && !strings.Contains(login, "&&") {
		secrets = append(secrets, span{start + len(user) + 1, start + len(login)})
	}
	return secrets
}

// loginWithSlash returns user:password if the first slash of an address stands inside the password.
func loginWithSlash(scheme, address string, slash int) string {
	head := address[:slash]
	user, tail, found := strings.Cut(head, ":")
	at := strings.IndexByte(address[slash:], '@')
	if !found || at < 0 || head[0] == '[' || len(user) == 1 && tail == "" || strings.HasPrefix(user, "git@") {
		return ""
	}
	end := slash + at
	end += strings.LastIndexByte(address[end:end+runOf(address[end:], func(c byte) bool { return c != '/' && c != '?' })], '@')
	password := address[len(user)+1 : end]
	if pastAddress.MatchString(password) ||
		!storeScheme.MatchString(scheme) && (strings.Contains(head, "@") || tail != "" && port.MatchString(tail)) {
		return ""
	}
	return address[:end]
}

var (
	// afterLogin matches what follows the @ in a DSN of Go's MySQL driver, and a host with a port or a database.
	afterLogin = regexp.MustCompile(`\A@(?:((?:tcp[46]?|unix|cloudsql)?\([\w/\[$%{]|/\w)|[a-zA-Z\d][\w.-]*(?::\d{2,5}\b|/\w))`)
	// beforeLogin matches the name to which a DSN is given, and then its user.
	beforeLogin = regexp.MustCompile(`\A(?:[\w.-]*[=(])*[\w.$%{}-]+:`)
)

// loginsWithoutScheme finds the passwords in user:password@tcp(host) and user:password@host:port.
func loginsWithoutScheme(s string) []span {
	var secrets []span
	for at := 0; ; at++ {
		next := strings.IndexByte(s[at:], '@')
		if next < 0 {
			return secrets
		}
		at += next
		if at == 0 || endsAddress(s[at-1]) {
			continue
		}
		host := afterLogin.FindStringSubmatch(window(s, at))
		if host == nil || strings.HasPrefix(host[0], "@sha") {
			continue
		}
		start := runStart(s, at, windowBytes, func(c byte) bool { return !endsAddress(c) })
		user := beforeLogin.FindString(s[start:at])
		password := span{start + len(user), at}
		if text := password.of(s); user == "" || strings.HasPrefix(text, "//") || strings.Contains(text, "://") || strings.Contains(text, "$(") {
			continue
		}
		if host[1] != "" {
			secrets = append(secrets, certain.keep(s, password)...)
		} else if !strings.ContainsAny(password.of(s), "/:") {
			secrets = append(secrets, likely.keep(s, password)...)
		}
	}
}

var sqlLogin = regexp.MustCompile(`\A(?i:identified\s+(?:with\s+\w+\s+)?(?:by|as)\s+(?:password\s+)?)`)

// identifiedBy finds the password in SQL that creates a user. In lower case the words are also plain English.
func identifiedBy(s string, at int) []span {
	head := sqlLogin.FindString(window(s, at))
	if head == "" {
		return nil
	}
	v := valueAt(s, at+len(head))
	if s[at+1] == 'D' || strings.Contains(strings.ToLower(lineBefore(s, at)), "create user ") ||
		v.quoted && strings.Contains(lineBefore(s, at), "@") {
		return certain.keep(s, v.span)
	}
	if strings.Contains(strings.ToLower(lineBefore(s, at)), "user ") {
		return likely.keep(s, v.span)
	}
	return nil
}

const pgpassFields = `:(?:\*|\d{4,5}):(?:\*|[A-Za-z_][\w.-]*):(?:\*|[A-Za-z_][\w.@-]*):`

var (
	pgpassHead = regexp.MustCompile(`\A` + pgpassFields)
	pgpassAny  = regexp.MustCompile(pgpassFields)
)

// pgpassLine finds the password in host:port:database:user:password, given the colon after the host.
func pgpassLine(s string, at int) []span {
	if s[at+1] != '*' && !isDigit(byteAt(s, at+3)) {
		return nil
	}
	head := pgpassHead.FindString(window(s, at))
	host := runStart(s, at, windowBytes, func(c byte) bool { return isNameByte(c) || c == '.' || c == '*' })
	if head == "" || host == at || isOneOf(byteAt(s, host-1), "/:") && !isDigit(byteAt(s, host-2)) && !strings.HasSuffix(s[:host], "pgpass:") {
		return nil
	}
	return certain.keep(s, bareValue(s, at+len(head)))
}

// pgpassNearby finds a line with any port where the file is named.
func pgpassNearby(s string, at int) []span {
	from := at - len(lineBefore(s, at))
	match := pgpassAny.FindStringIndex(s[from : at+len(window(s, at))])
	if match == nil {
		return nil
	}
	return certain.keep(s, bareValue(s, from+match[1]))
}
