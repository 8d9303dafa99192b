package frame

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
)

// readAll returns each record as "line:text" without white space, and with "…" after an open one.
func readAll(r *Reader) (records []string, end Position, err error) {
	for {
		chunk, err := r.Next()
		if err != nil {
			return records, end, err
		}
		end = chunk.End
		for _, record := range chunk.Records {
			text := fmt.Sprintf("%d:%s", record.Line, strings.Join(strings.Fields(record.Text), ""))
			if chunk.Open {
				text += "…"
			}
			records = append(records, text)
		}
	}
}

func newLog(text string, from Position) *Reader {
	return NewLog(strings.NewReader(text[from.Offset:]), []byte(text), from)
}

func TestLogs(t *testing.T) {
	for name, c := range map[string]struct{ text, want string }{
		"lines":             {"\uFEFF{1}\r\n\n\x00\x00{2}\n{3", "1:{1} 3:{2} 4:{3…"},
		"log line first":    {"[INFO] up\n{1}\n", "1:[INFO]up 2:{1}"},
		"array":             {`[{"a":"}\""}, 5, [6, 7], {"b":[{}]}]`, `1:{"a":"}\""} 1:5 1:[6,7] 1:{"b":[{}]}`},
		"empty array":       {"[ ]\n", ""},
		"open array":        {"[\n{\"a\":1},\n{\"b\":", `2:{"a":1} 3:{"b":…`},
		"torn in array":     {"[\n {\"a\":\"x\n {\"b\":1}\n]", `2:{"a":"x 3:{"b":1}`},
		"pretty":            {"{\n \"a\": [\n  {}\n ]\n}{\n \"b\": 1\n}\n", `1:{"a":[{}]} 5:{"b":1}`},
		"pretty, no indent": {"{\n\"a\": [\n{}\n]\n}\n", `1:{"a":[{}]}`},
		"pretty, torn":      {"{\n \"a\": [\n{\n \"b\": 1\n}\n", `1:{"a":[ 3:{"b":1}`},
		"pretty, no start":  {"x\": 1,\n \"e\": [\n  {\n   \"c\": 1\n  }\n ]\n}\n{\n \"b\": 1\n}\n", `1:x":1,"e":[{"c":1}]} 8:{"b":1}`},
		"pretty and prints": {"hello\n{\n \"a\": 1\n}\n[INFO] {x\n{\n \"b\": 1\n}", `1:hello 2:{"a":1} 5:[INFO]{x 6:{"b":1}`},
	} {
		got, _, err := readAll(newLog(c.text, Position{}))
		if strings.Join(got, " ") != c.want || !errors.Is(err, io.EOF) {
			t.Errorf("%s: got %s, %v; want %s", name, got, err, c.want)
		}
	}
}

func TestArchives(t *testing.T) {
	for name, c := range map[string]struct {
		text, want string
		err        error
	}{
		"index":           {`{"v": {"entries": {}}, "entries": {"a": {"x": 1}, "b:": null, "c": {"entries": {}}}, "by_tag": {"t": [{}]}}`, `1:{"x":1} 1:null 1:{"entries":{}}`, io.EOF},
		"index of a list": {`{"entries": [{"x": 1}, {"x": 2}]}`, `1:{"x":1} 1:{"x":2}`, io.EOF},
		"empty index":     {`{"entries": {}}`, "", io.EOF},
		"lines":           {"{\"entry_id\": 1, \"entries\": {}}\n{\"entry_id\": 2}\n", `1:{"entry_id":1,"entries":{}} 2:{"entry_id":2}`, io.EOF},
		"cut in an entry": {`{"entries": {"a": {"x": 1}, "b": {"x`, `1:{"x":1} 1:{"x…`, ErrUnclosed},
		"cut at the end":  {`{"entries": {"a": {"x": 1}}, "by_tag": {`, `1:{"x":1}`, ErrUnclosed},
	} {
		got, _, err := readAll(NewArchive(strings.NewReader(c.text)))
		if strings.Join(got, " ") != c.want || !errors.Is(err, c.err) {
			t.Errorf("%s: got %s, %v; want %s", name, got, err, c.want)
		}
	}
}

func TestRecordsAcrossChunksAndRuns(t *testing.T) {
	for _, layout := range []string{"{\"n\": %d, \"s\": \"%s\"}\n", "{\n  \"n\": %d,\n  \"s\": \"%s\"\n}\n"} {
		var text strings.Builder
		var want []string
		for n := range 1500 {
			record := fmt.Sprintf(layout, n, strings.Repeat(`}\"`, n+n/1499*chunkSize))
			want = append(want, fmt.Sprintf("%d:%s", 1+n*strings.Count(layout, "\n"), strings.Join(strings.Fields(record), "")))
			text.WriteString(record)
		}
		r := newLog(text.String(), Position{})
		first, _ := r.Next()
		rest, end, _ := readAll(newLog(text.String(), first.End))
		if !cmp.Equal(want[len(first.Records):], rest) || end.Sum != Checksum(0, []byte(text.String())) {
			t.Errorf("%q: after %d records, %d more were read, not all as written", layout, len(first.Records), len(rest))
		}
	}
}

// FuzzFrame checks that any text is read to its end, and that records are pieces of it, in order, on the lines they claim.
func FuzzFrame(f *testing.F) {
	for _, seed := range []string{"{1}\n{2", `[{"a":"}"}, 5]`, "{\n \"a\": [\n{\n}\n", `{"entries": {"a": {}, "b": 1}, "c": 2}`} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		for _, r := range []*Reader{newLog(text, Position{}), NewArchive(strings.NewReader(text))} {
			var end Position
			at := 0
			for chunk, err := r.Next(); err == nil; chunk, err = r.Next() {
				for _, record := range chunk.Records {
					for line := int64(bytes.Count([]byte(text[:at]), []byte("\n"))) + 1; line < record.Line; line++ {
						at += strings.IndexByte(text[at:], '\n') + 1
					}
					skipped := strings.Index(text[at:], record.Text)
					if record.Text == "" || skipped < 0 || strings.Contains(text[at:at+skipped], "\n") {
						t.Fatalf("%+v is not on that line after byte %d", record, at)
					}
					at += skipped + len(record.Text)
				}
				end = chunk.End
			}
			if end.Offset != int64(len(text)) {
				t.Fatalf("stopped at %d of %d", end.Offset, len(text))
			}
		}
	})
}
