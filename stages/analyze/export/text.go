package export

import (
	"bufio"
	"database/sql/driver"
	"encoding/csv"
	"fmt"
	"strings"
	"text/tabwriter"

	"github.com/dustin/go-humanize/english"

	"github.com/skillmend/skillmend/pipeline/inert"
	"github.com/skillmend/skillmend/pipeline/warehouse"
)

// eachLine calls write with the columns' names, and then with each row, after cell has formatted every plain value.
func eachLine(rows warehouse.Rows, cell func(any) string, write func([]string) error) error {
	cells := make([]string, len(rows.Columns))
	for i, column := range rows.Columns {
		cells[i] = cell(column.Name)
	}
	if err := write(cells); err != nil {
		return err
	}
	return rows.Each(func(values []driver.Value) error {
		for i, column := range rows.Columns {
			cells[i] = cell(plain(values[i], column.Type))
		}
		return write(cells)
	})
}

func writeTable(out *bufio.Writer, rows warehouse.Rows) error {
	table := tabwriter.NewWriter(out, 0, 0, 2, ' ', 0)
	count := -1
	err := eachLine(rows, tableCell, func(cells []string) error {
		count++
		_, err := fmt.Fprintln(table, strings.Join(cells, "\t"))
		return err
	})
	if err != nil {
		return err
	}
	fmt.Fprintf(table, "(%s)\n", english.Plural(count, "row", ""))
	return table.Flush()
}

func tableCell(value any) string {
	if value == nil {
		return "NULL"
	}
	return inert.Line(text(value))
}

func writeCSV(out *bufio.Writer, rows warehouse.Rows) error {
	table := csv.NewWriter(out)
	if err := eachLine(rows, csvCell, table.Write); err != nil {
		return err
	}
	table.Flush()
	return table.Error()
}

// csvCell puts an apostrophe before text that a spreadsheet would take for a formula. Numbers keep their sign.
func csvCell(value any) string {
	cell := inert.Text(text(value))
	if _, isText := value.(string); isText && strings.IndexAny(strings.TrimSpace(cell), "=+-@＝＋－＠") == 0 {
		return "'" + cell
	}
	return cell
}

func writeJSON(out *bufio.Writer, rows warehouse.Rows) error {
	row := make(object, len(rows.Columns))
	uses := map[string]int{}
	for i, column := range rows.Columns {
		row[i].name = column.Name
		// A reader of JSON would keep only one of two columns with the same name.
		if n := uses[column.Name]; n > 0 {
			row[i].name = fmt.Sprintf("%s_%d", column.Name, n)
		}
		uses[column.Name]++
	}
	opening, closing := "[\n", "[]\n"
	err := rows.Each(func(values []driver.Value) error {
		for i, column := range rows.Columns {
			row[i].value = plain(values[i], column.Type)
		}
		_, err := fmt.Fprintf(out, "%s%s", opening, encode(row))
		opening, closing = ",\n", "\n]\n"
		return err
	})
	if err != nil {
		return err
	}
	_, err = out.WriteString(closing)
	return err
}
