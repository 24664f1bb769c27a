package reconcile

import (
	"bufio"
	"cmp"
	"context"
	"encoding/csv"
	"errors"
	"fmt"
	"io"
	"slices"
	"strconv"
	"strings"

	"github.com/shopspring/decimal"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"daybreak/api/types"
	"daybreak/server/batch"
	"daybreak/server/tasktype"
)

const (
	// maxRow bounds what is held of a file, also when a quote is never closed.
	maxRow = 16 << 20
	// shownRows is how many rows without a number the log names.
	shownRows = 20
)

// separatorOf reads the escapes of a separator that cannot be typed, such as \t or \x01.
func separatorOf(side *types.Side) string {
	if strings.EqualFold(side.Separator, "tab") {
		return "\t"
	}
	if plain, err := strconv.Unquote(`"` + side.Separator + `"`); err == nil {
		return cmp.Or(plain, ",")
	}
	return side.Separator
}

func measureFile(ctx context.Context, x *tasktype.Execution, side *types.Side) (totals, error) {
	path, err := x.Expand(side.File, batch.AsPath)
	if err != nil {
		return totals{}, err
	}
	charset, err := tasktype.Charset(cmp.Or(side.Encoding, x.Action.Encoding))
	if err != nil {
		return totals{}, err
	}
	var found totals
	file, err := tasktype.OpenScratch(x.Path(path))
	if err == nil {
		defer file.Close()
		defer context.AfterFunc(ctx, func() { _ = file.Close() })() // which ends the reading
		t := tally{side: side, allowed: x.Action.AllowedRejects, log: x.Log}
		found, err = t.read(transform.NewReader(file, unicode.BOMOverride(charset.NewDecoder())))
	}
	if err != nil {
		return found, batch.Invalid(batch.Say("reconcile.file", "{file}: {reason}", "file", path, "reason", batch.MessageOf(err)))
	}
	return found, nil
}

// tally counts and sums the rows of one file.
type tally struct {
	side    *types.Side
	allowed int // rows that may lack a number
	log     io.Writer

	columns []int // from 0
	count   int64
	totals
}

type row struct {
	line   int
	fields []string
}

func (t *tally) read(text io.Reader) (totals, error) {
	budget := &io.LimitedReader{R: text, N: maxRow}
	lines, separator := bufio.NewReaderSize(budget, 64<<10), separatorOf(t.side)
	var header string
	for skipped := range t.side.Skip {
		var err error
		if header, err = lines.ReadString('\n'); header == "" && errors.Is(err, io.EOF) {
			return totals{}, batch.Invalid(batch.Say("reconcile.short", "it has {count} lines, fewer than are to be skipped", "count", skipped))
		}
	}
	if err := t.findColumns(header, separator); err != nil {
		return totals{}, err
	}
	t.figures = make([]decimal.Decimal, 1+len(t.columns))
	var held []row // until it is known that they are not the trailer
	for next, last := splitter(lines, separator), t.side.Skip; ; budget.N = maxRow {
		r, err := next()
		switch r.line += t.side.Skip; {
		case budget.N == 0:
			return totals{}, batch.Invalid(batch.Say("reconcile.long_row",
				"the row after line {line} is longer than {limit} MiB; check the line endings, and for a quote that is never closed", "line", last, "limit", maxRow>>20))
		case errors.Is(err, io.EOF):
			t.figures[0] = decimal.NewFromInt(t.count)
			return t.totals, nil
		case err != nil:
			return totals{}, err
		case !slices.ContainsFunc(r.fields, filled):
			continue
		}
		if last, held = r.line, append(held, r); len(held) > t.side.SkipLast {
			if err := t.add(held[0]); err != nil {
				return totals{}, err
			}
			held = slices.Delete(held, 0, 1)
		}
	}
}

// splitter gives a function that reads the next row. Only commas and semicolons come with the quoting of CSV: other
// separators are chosen so as to need none, and there a quote is part of the data.
func splitter(lines *bufio.Reader, separator string) func() (row, error) {
	if separator == "," || separator == ";" {
		reader := csv.NewReader(lines)
		reader.Comma, reader.FieldsPerRecord, reader.LazyQuotes, reader.TrimLeadingSpace = rune(separator[0]), -1, true, true
		return func() (r row, err error) {
			if r.fields, err = reader.Read(); err == nil {
				r.line, _ = reader.FieldPos(0)
			}
			return r, err
		}
	}
	number := 0
	return func() (row, error) {
		line, err := lines.ReadString('\n')
		if number++; line != "" && errors.Is(err, io.EOF) {
			err = nil
		}
		return row{number, strings.Split(line, separator)}, err
	}
}

// filled is false for every cell of a blank line, of a spreadsheet's empty row, and of the Ctrl-Z that ends a DOS file.
func filled(field string) bool { return strings.Trim(field, " \t\r\n\x1a") != "" }

func bare(field string) string { return strings.Trim(field, " \t\r\n\"") }

func (t *tally) findColumns(header, separator string) error {
	names, _ := splitter(bufio.NewReader(strings.NewReader(header)), separator)() // without a header there are no names
	for _, column := range t.side.Sum {
		number, err := strconv.Atoi(column)
		if err != nil {
			number = 1 + slices.IndexFunc(names.fields, func(name string) bool { return strings.EqualFold(bare(name), column) })
		}
		if number < 1 {
			return batch.Invalid(batch.Say("reconcile.no_column", "line {line} has no column {column}; check skip, separator and encoding. It reads: {header}",
				"line", t.side.Skip, "column", column, "header", tasktype.Shorten(strings.TrimSpace(header), 200)))
		}
		t.columns = append(t.columns, number-1)
	}
	return nil
}

// add leaves a row out of every sum if one of its amounts cannot be read, as a loader that rejects it does.
func (t *tally) add(r row) error {
	t.count++
	amounts := make([]decimal.Decimal, len(t.columns))
	for i, column := range t.columns {
		if column >= len(r.fields) {
			return t.reject(batch.Say("reconcile.few_columns", "line {line} has {count} columns, so no column {column}; check separator and skip_last",
				"line", r.line, "count", len(r.fields), "column", column+1))
		}
		text := cmp.Or(bare(r.fields[column]), "0")
		amount, ok := parseAmount(text)
		if amounts[i] = amount; !ok {
			return t.reject(batch.Say("reconcile.not_amount", "line {line}, column {column}: “{value}” is not a number such as 1234.50; if the line is a header, set skip",
				"line", r.line, "column", column+1, "value", tasktype.Shorten(text, 100)))
		}
	}
	for i, amount := range amounts {
		t.figures[1+i] = t.figures[1+i].Add(amount)
	}
	return nil
}

func (t *tally) reject(why types.Message) error {
	if t.unread++; t.unread > t.allowed {
		return batch.Invalid(why)
	}
	if t.unread <= shownRows {
		_, _ = fmt.Fprintln(t.log, why.Text)
	}
	return nil
}
