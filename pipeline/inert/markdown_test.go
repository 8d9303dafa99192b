package inert

import (
	"strings"
	"testing"
)

func TestMarkdownForms(t *testing.T) {
	block := func(s string) string { return MarkdownBlock("diff", s) }
	// In want, a caret stands for the zero-width space.
	for _, c := range []struct {
		form     func(string) string
		in, want string
	}{
		{Commit, "ask @ops/team,\nfixes #12", "ask @^ops/team, fi^xes #^12"},
		{Commit, "Closes: acme/app#3, GH-4, !5", "Cl^oses: acme/app#^3, GH-^4, !^5"},
		{Commit, "resolved https://example.com/a/b/issues/1 [skip ci]", "re^solved https:^//example.com/a/b/issues/1 [^skip ci]"},
		{Commit, "fix the step @ noon, C# too", "fix the step @ noon, C# too"},
		{Markdown, "![x](www.example.com) <img> &commat;a", "!&lbrack;x&rbrack;(www^.example.com) &lt;img&gt; &amp;commat;a"},
		{Markdown, "a|b \\`take_control`", `a\|b \\&grave;take_control&grave;`},
		{Markdown, "# title", "^# title"},
		{Markdown, "~~~", `\~\~\~`},
		{MarkdownCode, "element #12\nis <b>gone</b>", "`element #12 is <b>gone</b>`"},
		{MarkdownCode, "`` @all fixes #1 `", "``` `` @^all fi^xes #1 ` ```"},
		{MarkdownCode, " \n", ""},
		{block, "+a\r\n````\n@@ @all\n", "`````diff\n+a\n````\n@@ @^all\n`````"},
	} {
		if got := strings.ReplaceAll(c.form(c.in), gap, "^"); got != c.want {
			t.Errorf("%q\n got %q\nwant %q", c.in, got, c.want)
		}
	}
}
