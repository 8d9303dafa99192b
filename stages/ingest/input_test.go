package ingest

import (
	"bytes"
	"encoding/json"
	"os"
	"strings"
	"testing"

	"github.com/klauspost/compress/zstd"
	"golang.org/x/text/encoding/unicode"

	"github.com/skillmend/skillmend/pipeline/lake"
)

func TestFilesAsPeopleSaveThem(t *testing.T) {
	clean := log(1, 3)
	lines := strings.Split(strings.TrimSpace(clean), "\n")
	utf16 := func(order unicode.Endianness, text string) string {
		return must(unicode.UTF16(order, unicode.UseBOM).NewEncoder().String(text))
	}
	pretty := func(text string) string {
		var out bytes.Buffer
		must(0, json.Indent(&out, []byte(text), "", "  "))
		return out.String()
	}
	array := "[" + strings.Join(lines, ", ") + "]"
	reference := newSite(t)
	reference.write("spans.jsonl", clean)
	reference.ingest(3, 0, 0)
	for name, text := range map[string]string{
		"byte order mark":   "\uFEFF" + clean,
		"files joined":      "\uFEFF" + lines[0] + "\n\uFEFF" + lines[1] + "\uFEFF" + lines[2],
		"CRLF":              strings.ReplaceAll(clean, "\n", "\r\n"),
		"CR":                strings.ReplaceAll(clean, "\n", "\r"),
		"blank lines":       "\n \n" + strings.ReplaceAll(clean, "\n", " \n\t\n"),
		"no final newline":  strings.TrimSpace(clean),
		"no newlines":       strings.Join(lines, ""),
		"commas":            strings.Join(lines, ",\n") + ",\n",
		"UTF-16LE":          utf16(unicode.LittleEndian, strings.ReplaceAll(clean, "\n", "\r\n")),
		"UTF-16BE":          utf16(unicode.BigEndian, clean),
		"gzip":              gzipped(clean),
		"gzip in parts":     gzipped(log(1, 1)) + gzipped(log(2, 3)),
		"gzip of UTF-16":    gzipped(utf16(unicode.LittleEndian, clean)),
		"zstd":              string(must(zstd.NewWriter(nil)).EncodeAll([]byte(clean), nil)),
		"NULs before":       strings.Repeat("\x00", 3<<20) + clean,
		"NULs between, end": strings.ReplaceAll(clean, "\n", "\n\x00\x00\x00"),
		"text sequence":     "\x1e" + strings.Join(lines, "\n\x1e") + "\n",
		"array":             array,
		"array on line 2":   lines[0] + "\n[" + lines[1] + "," + lines[2] + "]\n",
		"pretty array":      pretty(array),
		"pretty":            pretty(lines[0]) + pretty(lines[1]) + "\n" + pretty(lines[2]),
		"attributes quoted": strings.ReplaceAll(clean, `{"k":1}`, `"{\"k\":1}"`),
		"duplicate keys":    strings.ReplaceAll(clean, `{"name": "é"`, `{"name": "first", "name": "\u00e9"`),
	} {
		t.Run(name, func(t *testing.T) {
			s := newSite(t)
			s.write("spans.jsonl", text)
			s.ingest(3, 0, 0)
			s.same(reference.spans(), s.spans())
			s.same(3, len(rowsOf[lake.SpanEvent](s, lake.SpanEventsTable)))
			s.ingest(0, 0, 0)
		})
	}
}

func TestBadLineBetweenGoodOnes(t *testing.T) {
	whole := log(2, 2)
	for name, c := range map[string]struct{ line, cause string }{
		"backslash":        {spanWith(2, `{"path": "D:\work"}`), "invalid JSON"},
		"text":             {"2026-03-01 Traceback (most recent call last):\n", "invalid JSON"},
		"Python's repr":    {"{'name': 'a'}\n", "invalid JSON"},
		"binary":           {"\x89\xff\x01\n", "invalid JSON"},
		"torn":             {whole[:50] + "\n", "cut short"},
		"torn, NULs":       {whole[:50] + strings.Repeat("\x00", 4096), "cut short"},
		"too deep":         {spanWith(2, strings.Repeat("[", 256)+strings.Repeat("]", 256)), "too deep"},
		"far too deep":     {strings.Repeat(`{"a":`, 1e6) + "\n", "too deep"},
		"null":             {"null\n", "unknown record"},
		"list":             {"[1, 2]\n", "unknown record"},
		"empty object":     {"{}\n", "unknown record"},
		"another log":      {`{"name": "root", "levelname": "INFO", "message": "hi"}` + "\n", "unknown record"},
		"bad time":         {strings.Replace(whole, "2026-03-01T10:00:00", "03/01/2026", 1), "bad time"},
		"events not list":  {`{"name": "a", "events": "many"}` + "\n", "bad field"},
		"context not dict": {`{"name": "a", "context": 7}` + "\n", "bad field"},
	} {
		t.Run(name, func(t *testing.T) {
			s := newSite(t)
			s.write("spans.jsonl", log(1, 1)+c.line+log(3, 3))
			s.ingest(2, 0, 1)
			s.same([]string{"2 " + c.cause}, s.rejects())
			s.same("spans.jsonl", s.last.Rejects[0].Path)
		})
	}
}

func TestTornLineGluedToTheNext(t *testing.T) {
	var text strings.Builder
	torn := strings.TrimSpace(log(0, 0))
	for n := 1; n < len(torn); n++ {
		text.WriteString(torn[:n] + log(n, n))
	}
	s := newSite(t)
	s.write("spans.jsonl", text.String())
	s.ingest(int64(len(torn)-1), 0, int64(len(torn)-1))
}

func TestHalfARecordWaits(t *testing.T) {
	s := newSite(t)
	text := log(1, 1) + strings.TrimSpace(log(2, 2))
	var loaded int64
	for n := 0; n < len(text); n += 7 {
		s.append(text[n:min(n+7, len(text))])
		must(0, s.run())
		s.counts(s.last.Loaded, 0, 0)
		loaded += s.last.Loaded
	}
	s.same(int64(2), loaded)
	s.append("\n" + log(3, 3) + "oops\n")
	s.ingest(1, 0, 1)
	s.same([]string{"4 invalid JSON"}, s.rejects())
}

func TestMendedValues(t *testing.T) {
	s := newSite(t)
	s.write("spans.jsonl", `{"name": "cut \ud83e", "context": {"trace_id": 12345678901234567890, "span_id": 7}, "duration_ms": NaN, "status": "error", `+
		`"start_time": 1772359200, "end_time": 1772359200250, "attributes": {"context_id": 42, "a": [NaN, -Infinity], "b": "caf`+"\xe9\t"+`"}}`)
	s.ingest(1, 0, 0)
	s.same([]lake.Span{{
		TraceID: "12345678901234567890", SpanID: "7", Name: "cut \uFFFD", Status: "ERROR", StartAt: 1772359200e6, EndAt: 1772359200250e3, DurationMS: new(250.0),
		ContextID: "42", AttributeKeys: ",context_id,a,b,", Attributes: `{"context_id": 42, "a": ["NaN", "-Infinity"], "b": "caf` + "\uFFFD" + `\u0009"}`,
	}}, s.spans())
}

func TestKeys(t *testing.T) {
	s := newSite(t)
	s.write("spans.jsonl", log(1, 1)+strings.ReplaceAll(log(1, 1), "03-01", "02-01")+strings.Replace(log(1, 1), `"t"`, `"other"`, 1)+
		`{"name": "a"}`+"\n"+`{"name": "a"}`+"\r\n"+`{"name": "b"}`+"\n"+
		`{"name": "a", "context": {"trace_id": "t"}}`+"\n"+`{"name": "b", "context": {"trace_id": "t"}}`+"\n"+
		`{"name": "a", "context": {"trace_id": "t", "span_id": "0000000000000000"}}`+"\n"+`{"name": "b", "context": {"trace_id": "t", "span_id": "0000000000000000"}}`)
	s.ingest(8, 2, 0)
	s.same(1, len(s.files("spans/"+lake.NoDate)))
}

func TestOnlyASpanWithoutATimeKeepsThatOfItsIngest(t *testing.T) {
	s := newSite(t)
	s.write("spans.jsonl", log(1, 1)+`{"name": "a", "start_time": "1970-01-01T00:00:00Z"}`+"\n")
	s.ingest(2, 0, 0)
	ingested := map[bool]int64{}
	for _, span := range s.spans() {
		ingested[span.StartAt != 0] = span.IngestedAt
	}
	s.same(map[bool]int64{true: 0, false: now.UnixMicro()}, ingested)
}

func TestLongLines(t *testing.T) {
	s := newSite(t)
	long := func(id, size int) string { return spanWith(id, `{"a": "`+strings.Repeat("x", size)+`"}`) }
	s.write("spans.jsonl", log(1, 1)+long(2, 40<<20)+log(3, 3)+long(4, 100<<20)+log(5, 5))
	s.ingest(4, 0, 1)
	s.same([]string{"4 too long"}, s.rejects())
	s.same(40<<20+len(`{"a": ""}`), len(s.spans()[1].Attributes))
}

func TestFilesThatFail(t *testing.T) {
	zipped := gzipped(log(1, 2000))
	for name, c := range map[string]struct {
		text string
		says []string
	}{
		"CSV":          {"name,trace_id\na,b\n", []string{"nothing in it could be read", "looks like CSV", "docs/load-platforms.md", "skillmend reads"}},
		"quoted CSV":   {"\uFEFF\"id\",\"input\"\r\na,\"{\"\"q\"\": 1}\"\r\n", []string{"looks like CSV"}},
		"words":        {"no spans today\n", []string{"nothing in it could be read", "line 1"}},
		"open quote":   {`"no spans`, []string{"not the start of a record"}},
		"binary":       {"{\"\x01\x02\x03\x80", []string{"not the start of a record"}},
		"false length": {"\x00\x00\x00\x40\x0a\x90\x10\x0a\x01\x02", []string{"binary data"}},
		"other JSON":   {`{"users": [], "page": 1}`, []string{"an object with the keys users, page"}},
		"Parquet":      {"PAR1\x00\x01", []string{"looks like Parquet", "export traces as JSON"}},
		"zip":          {"PK\x03\x04" + log(1, 1), []string{"looks like application/zip"}},
		"gzip's start": {zipped[:12], []string{"cut short or damaged"}},
	} {
		t.Run(name, func(t *testing.T) {
			s := newSite(t)
			s.write("spans.jsonl", c.text)
			s.write("good.jsonl", log(1, 1))
			s.cfg.Spans = append(s.cfg.Spans, s.path("good.jsonl"))
			s.fails(append(c.says, "spans.jsonl")...)
			rejects := s.rejects()
			s.fails(c.says...)
			s.same(1, len(s.spans()))
			s.same(rejects, s.rejects())
		})
	}
	t.Run("missing, then empty", func(t *testing.T) {
		s := newSite(t)
		s.fails("spans.jsonl: no such file")
		s.write("spans.jsonl", "")
		s.ingest(0, 0, 0)
	})
	t.Run("over half rejected", func(t *testing.T) {
		s := newSite(t)
		s.write("spans.jsonl", log(1, 1)+"x\n")
		s.ingest(1, 0, 1)
		s.append("x\n" + log(2, 2) + "x\n")
		s.fails("2 of 3 new records", "line 3")
		s.counts(1, 0, 2)
		s.ingest(0, 0, 0)
	})
	t.Run("gzip cut, then whole", func(t *testing.T) {
		s := newSite(t)
		s.write("spans.jsonl.gz", zipped[:len(zipped)/2])
		s.fails("spans.jsonl.gz", "cut short or damaged")
		before := s.last.Loaded
		s.same(true, before > 0)
		must(0, os.WriteFile(s.path("spans.jsonl.gz"), []byte(zipped), 0o644))
		s.ingest(2000-before, 0, 0)
	})
}
