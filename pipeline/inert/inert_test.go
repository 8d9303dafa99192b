package inert

import "testing"

func TestLineDisarmsTerminalSequences(t *testing.T) {
	got := Line("a\x1b[2J\r\n::error::b\u202ec\x9b")
	if want := "a\ufffd[2J ::error::b\ufffdc\ufffd"; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestTextKeepsLinesAndTabs(t *testing.T) {
	if got, want := Text("a\r\n\tb\rc"), "a\n\tb\ufffdc"; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestCutFallsBetweenCharacters(t *testing.T) {
	for limit, want := range []string{"", "…", "漢…", "漢字🙂", "漢字🙂"} {
		if got := Cut("漢字🙂", limit); got != want {
			t.Errorf("limit %d: got %q, want %q", limit, got, want)
		}
	}
}
