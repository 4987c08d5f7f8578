package source

import (
	"path"
	"regexp"
	"strings"
)

var plainWord = regexp.MustCompile(`^[\w@%+=:,./-]+$`)

// ShellLine returns the command line that an argument vector stands for: the script of `bash -lc SCRIPT` and its
// like, and otherwise the quoted words.
func ShellLine(argv []string) string {
	if script, found := ShellScript(argv); found {
		return script
	}
	words := make([]string, len(argv))
	for i, word := range argv {
		if !plainWord.MatchString(word) {
			word = "'" + strings.ReplaceAll(word, "'", `'\''`) + "'"
		}
		words[i] = word
	}
	return strings.Join(words, " ")
}

// ShellScript returns the script of `bash -lc SCRIPT` and its like.
func ShellScript(argv []string) (script string, found bool) {
	if n := len(argv); n >= 3 && takesScript(argv[0], argv[n-2]) {
		return argv[n-1], true
	}
	return "", false
}

// takesScript reports whether program is a shell that runs the argument after flag.
func takesScript(program, flag string) bool {
	switch strings.TrimSuffix(strings.ToLower(path.Base(strings.ReplaceAll(program, `\`, "/"))), ".exe") {
	case "sh", "bash", "zsh", "dash":
		return flag == "-c" || flag == "-lc"
	case "pwsh", "powershell":
		return strings.EqualFold(flag, "-Command")
	}
	return false
}
