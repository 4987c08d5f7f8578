package views

import "testing"

func TestMarkdownKeepsTextAsText(t *testing.T) {
	for text, want := range map[string]string{
		"deploy-release fell 27% (at 14:41).":      "deploy-release fell 27% (at 14:41).\n\n",
		"one\r\ntwo\n\n\nthree":                    "one  \ntwo\n\nthree\n\n",
		"![a](b) <i> *c* _d_ `e` ~f~ &lt; \\ | $x": "!\\[a\\](b) \\<i\\> \\*c\\* \\_d\\_ \\`e\\` \\~f\\~ \\&lt; \\\\ \\| \\$x\n\n",
		"# a\n===\n- b\n+ c\n12. d\n    e\n> f":    "\\# a  \n\\===  \n\\- b  \n\\+ c  \n12\\. d  \ne  \n\\> f\n\n",
		"https://a.test WWW.a.test @team :tada:":   "https\\://a.test WWW\\.a.test \\@team \\:tada:\n\n",
		"a\x1b[31m\u2028b":                         "a \\[31m b\n\n",
	} {
		var m markdown
		m.text(text)
		if m.String() != want {
			t.Errorf("%q became %q, want %q", text, m.String(), want)
		}
	}
}

func TestMarkdownCodeCannotCloseItsFence(t *testing.T) {
	var m markdown
	m.code("diff", []string{" ```", "+````"})
	if want := "``````diff\n ```\n+````\n``````\n\n"; m.String() != want {
		t.Errorf("got %q, want %q", m.String(), want)
	}
}
