package scorefile

import (
	"bufio"
	"encoding/csv"
	"errors"
	"fmt"
	"iter"
	"regexp"
	"slices"
	"strings"

	"github.com/skillmend/skillmend/pipeline/redact"
	"github.com/skillmend/skillmend/stages/ingest/internal/format"
)

const (
	// maxTitleRows is how many rows may stand above the header.
	maxTitleRows = 20
	// maxBrokenQuotes bounds the time, since each may have the rest of the file searched for its end.
	maxBrokenQuotes = 100
)

var (
	lineEnds = strings.NewReplacer("\r\n", "\n", "\r", "\n")
	// separatorLine is Excel's way to name the separator.
	separatorLine = regexp.MustCompile(`(?i)^"?sep=([^"\n\x00\x{FFFD}])"?[,;\t]*\n`)
	// decimalMarks are those of the spreadsheets that write each separator. Tabs go with either.
	decimalMarks = map[rune]byte{',': '.', ';': ','}
)

// record is a row of CSV. It has no cells if one of its quotes does not end where a cell does.
type record struct {
	cells []string
	line  int64
	text  string
}

func splitCSV(text string) (*sheet, error) {
	text = lineEnds.Replace(text)
	separators := ",;\t"
	if named := separatorLine.FindStringSubmatch(text); named != nil {
		separators = named[1]
	}
	h, separator, headerLine, err := findHeader(text, separators)
	if err != nil {
		return nil, err
	}
	s, brokenQuotes := &sheet{decimalMark: decimalMarks[separator]}, 0
	for r := range records(text, separator) {
		switch {
		case r.line <= headerLine, slices.Equal(r.cells, h.headings):
		case r.cells == nil:
			if brokenQuotes++; brokenQuotes > maxBrokenQuotes {
				return nil, fmt.Errorf("line %d: over %d rows have a quote that is not closed; save the file again as CSV", r.line, maxBrokenQuotes)
			}
			s.reject(r.line, r.text, format.BadField(`a quoted cell is not closed, or has a quote inside that is not doubled as ""`))
		case len(r.cells) > len(h.headings) && !isBlank(r.cells[len(h.headings):]):
			s.reject(r.line, r.text, format.BadField(fmt.Sprintf("the row has %d cells and the header %d; put a cell with %q in quotes",
				len(r.cells), len(h.headings), separator)))
		default:
			if found := h.row(r); !isBlank(found.cells[:]) {
				s.rows = append(s.rows, found)
			}
		}
	}
	return s, nil
}

// findHeader returns the first row that has the needed columns under one of the separators.
func findHeader(text, separators string) (h header, separator rune, line int64, err error) {
	var nearest header
	for _, separator := range separators {
		tried := 0
		for r := range records(text, separator) {
			h := headerOf(r.cells)
			switch {
			case len(h.missing()) == 0 && h.repeated != "":
				return h, 0, 0, fmt.Errorf("line %d: the column %s is there twice; rename one", r.line, h.repeated)
			case len(h.missing()) == 0:
				return h, separator, r.line, nil
			case len(h.places) > len(nearest.places), nearest.headings == nil:
				nearest = h
			}
			if tried++; tried > maxTitleRows {
				break
			}
		}
	}
	return h, 0, 0, fmt.Errorf("its header (%s) lacks %s: %w",
		redact.Line(strings.Join(nearest.headings, ", "), 120), strings.Join(nearest.missing(), ", "), ErrNoHeader)
}

func (h header) row(r record) *row {
	found := &row{line: r.line, text: r.text}
	for c, place := range h.places {
		if place < len(r.cells) {
			found.cells[c] = r.cells[place]
		}
	}
	return found
}

func isBlank(cells []string) bool {
	return !slices.ContainsFunc(cells, func(cell string) bool { return cell != "" })
}

// records yields the rows of a text. After a row with a broken quote, it goes on at that row's second line.
func records(text string, separator rune) iter.Seq[record] {
	return func(yield func(record) bool) {
		buffer := bufio.NewReader(nil)
		for line := int64(1); text != ""; {
			cells, own := firstRecord(text, separator, buffer)
			for i, cell := range cells {
				cells[i] = cleanCell(cell)
			}
			if own != "\n" && !yield(record{cells, line, strings.TrimSuffix(own, "\n")}) {
				return
			}
			line, text = line+int64(strings.Count(own, "\n")), text[len(own):]
		}
	}
}

// firstRecord returns the cells and the text of the first row. A quote inside an unquoted cell, as in 5" disk, is allowed.
func firstRecord(text string, separator rune, buffer *bufio.Reader) (cells []string, own string) {
	first, rest, _ := strings.Cut(text, "\n")
	firstLine := text[:len(text)-len(rest)]
	if first == "" {
		return nil, firstLine
	}
	read := func(lazy bool) (err error) {
		buffer.Reset(strings.NewReader(text))
		reader := csv.NewReader(buffer)
		reader.Comma, reader.LazyQuotes, reader.TrimLeadingSpace = separator, lazy, separator != '\t'
		cells, err = reader.Read()
		own = text[:reader.InputOffset()]
		return err
	}
	err := read(false)
	// Lazy quotes would let a cell that is never closed take in the rows after it.
	if errors.Is(err, csv.ErrBareQuote) && read(true) == nil && (own == firstLine || strings.Count(own, `"`)%2 == 0) {
		err = nil
	}
	if err != nil {
		return nil, firstLine
	}
	return cells, own
}

// cleanCell also unwraps ="007", which exports write so that a spreadsheet keeps a number as text.
func cleanCell(cell string) string {
	cell = strings.TrimSpace(cell)
	if len(cell) > 2 && strings.HasPrefix(cell, `="`) && strings.Index(cell[2:], `"`) == len(cell)-3 {
		return cell[2 : len(cell)-1]
	}
	return cell
}
