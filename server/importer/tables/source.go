package tables

import (
	"context"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/shopspring/decimal"
	"golang.org/x/text/width"

	"daybreak/api/types"
	"daybreak/server/batch"
	"daybreak/server/schema"
	"daybreak/server/sheet"
)

const (
	commandTable   = "DISP_COMMAND_DEF"
	taskTable      = "DISP_TASK_DEF"
	relationTable  = "DISP_TASK_REL"
	parameterTable = "T_CONF_SP_PARA_INFO"
	variableTable  = "T_DATA_VARIABLE"
)

// layout is what is known of one table. Without a needed column the import would be wrong, not just poorer.
type layout struct {
	name           string
	optional       bool
	needed, others string
}

var layouts = []layout{
	{commandTable, false, "COMMANDNO", "COMMANDNAME RUNTIMETYPE RUNTIME STARTDAY COMMANDPARA COMMANDSTATUS PREOKFILE POSTOKFILE ISORDERDATE " +
		"DSSERVER DSUSERID DSPASSWORD DSPROJECTNAME REMARKS"},
	{taskTable, false, "TASKNO", "TASKNAME TASKPARA PREOKFILE POSTOKFILE DSPROJECTNAME DSJOBNAME TASKCYCLE STARTDAY REMARKS"},
	{relationTable, false, "COMMANDNO TASKNO PARENTTASKNO", "TASKSTAGE"},
	{parameterTable, true, "TASKNO PARAORDER INOUT", "PARAID PARAGBNAME PARADATATYPE PARALENGTH STATUS PARAVALUE"},
	{variableTable, true, "VARIABLEID VARIABLETYPE", "VARIABLENAME VARIABLEDATEFORMAT VARIABLEFUNCTION VARIABLEVALUE"},
}

func (l layout) columns() []string { return strings.Fields(l.needed + " " + l.others) }

// columnName spells a heading as the database does.
func columnName(heading string) string {
	return strings.ToUpper(strings.Join(strings.FieldsFunc(heading, func(r rune) bool { return strings.ContainsRune(" \t\n\"_-", r) }), ""))
}

func baseName(file string) string {
	return strings.ToUpper(path.Base(strings.ReplaceAll(file, `\`, "/")))
}

// tableIn gives the table that a file or worksheet is named after, as in ETL.disp_task_def_20260131.csv.
func tableIn(name string) string {
	for _, l := range layouts {
		if strings.Contains(baseName(name), l.name) {
			return l.name
		}
	}
	return ""
}

// MayHold tells by a file's name whether it is worth reading: a workbook may have a worksheet for each table.
func MayHold(file string) bool {
	name := baseName(file)
	switch path.Ext(name) {
	case ".XLSX", ".XLSM":
		return !strings.Contains(name, "DISP_TASK_LOG") && !strings.Contains(name, "DISP_COMMAND_RUN_RECORD")
	case ".CSV", ".TSV", ".TXT", ".DSV", ".XLS", "":
		return tableIn(name) != ""
	}
	return false
}

func (v *converter) readFiles(files []types.SourceFile) {
	known := map[string]bool{}
	for _, l := range layouts {
		for _, column := range l.columns() {
			known[column] = true
		}
	}
	for _, file := range files {
		if !MayHold(file.Name) {
			v.passOver(file.Name)
			continue
		}
		sheets, fault := sheet.Read(file, func(cell string) bool { return known[columnName(cell)] })
		if fault != nil {
			v.Faults = append(v.Faults, *fault)
		}
		for _, source := range sheets {
			name := tableIn(source.Sheet)
			if name == "" && (source.Header.Cells != nil || len(sheets) == 1) {
				name = tableIn(file.Name)
			}
			v.take(name, source)
		}
	}
}

func (v *converter) passOver(file string) {
	v.note(types.Fault{File: file, Message: batch.Say("tables.passed_over", "this is not named after a table of definitions, and is not read")})
}

// Query reads a query's column names and rows from a connection.
type Query func(ctx context.Context, connection *types.Connection, query string) ([][]string, *types.Failure, error)

var (
	plainName   = regexp.MustCompile(`^[\pL_][\pL\pN_$#]*$`)
	noSuchTable = []string{"ORA-00942", "42P01", "1146", "208"}
)

func (v *converter) readConnection(ctx context.Context, query Query) error {
	connection, owner := v.saved.Connections[v.request.Source], v.request.Schema
	switch {
	case connection == nil:
		return batch.Faulty(batch.FaultAt("source", batch.Say("tables.no_source", "{source} is no folder, file or saved connection", "source", v.request.Source)))
	case owner != "" && !plainName.MatchString(owner):
		return batch.Faulty(batch.FaultAt("schema", batch.Say("tables.schema", "a schema's name takes only letters, digits, _ $ and #")))
	case owner != "":
		owner += "."
	}
	for _, l := range layouts {
		records, failure, err := query(ctx, connection, "select * from "+owner+l.name)
		switch {
		case err != nil:
			return err
		case failure == nil:
			v.take(l.name, sheet.Of(l.name, records))
		case !l.optional || !slices.Contains(noSuchTable, failure.ErrorCode) && !strings.Contains(failure.Text, "no such table"):
			return batch.Invalid(batch.Say("tables.unread", "{table} cannot be read from {source}: {reason}", "table", owner+l.name, "source", connection.ID, "reason", failure.Message))
		}
	}
	return nil
}

// table is a table whose header has been read.
type table struct {
	sheet.Table
	index map[string]int
	rows  []row
}

type row struct {
	*table
	sheet.Row
}

// get takes the words that export tools write for NULL as empty.
func (r row) get(column string) string {
	if i, has := r.index[column]; has {
		if cell := strings.TrimSpace(r.Cell(i)); !slices.Contains([]string{"NULL", "(null)", `\N`}, cell) {
			return cell
		}
	}
	return ""
}

// savedNumber matches 130.0 and 1.3E+02. A longer exponent may have lost digits.
var savedNumber = regexp.MustCompile(`^(\d+\.00?|\d(\.\d+)?[eE]\+0?[0-5])$`)

// code gives an id, a number or a keyword, as it was before a spreadsheet saved it.
func (r row) code(column string) string {
	cell := width.Fold.String(r.get(column))
	if savedNumber.MatchString(cell) {
		return decimal.RequireFromString(cell).String()
	}
	return cell
}

func (r row) word(column string) string { return strings.ToUpper(r.code(column)) }

func (r row) at(column string, message types.Message) types.Fault {
	return types.Fault{Message: message, File: r.File, Line: r.Line, Field: column}
}

func (v *converter) take(name string, source sheet.Table) {
	switch earlier := v.tables[name]; {
	case name == "":
		v.passOver(source.File)
		return
	case earlier != nil:
		v.fail(types.Fault{File: source.File, Message: batch.Say("tables.twice", "{table} is also in {other}; give only one", "table", name, "other", earlier.File)})
		return
	}
	t := &table{Table: source, index: map[string]int{}}
	for i := range source.Header.Cells {
		column := columnName(source.Header.Cell(i))
		if _, twice := t.index[column]; twice && column != "" {
			v.fail(row{t, source.Header}.at(column, schema.Repeated(column)))
		}
		t.index[column] = i
	}
	for _, cells := range source.Rows {
		if len(cells.Cells) > len(source.Header.Cells) && source.Header.Cells != nil {
			v.fail(row{t, cells}.at("", batch.Say("tables.long_row", "this row has more cells than the header; export again with quotes around texts")))
		}
		if len(cells.Cells) == 1 && len(source.Header.Cells) > 1 { // such as the "39 rows selected." of SQL*Plus
			v.note(row{t, cells}.at("", batch.Say("tables.lone_cell", "this row has only its first cell, and is not read")))
			continue
		}
		t.rows = append(t.rows, row{t, cells})
	}
	v.tables[name] = t
}

// checkTables reports the tables and columns that are missing, and those that hold values but are not carried over.
func (v *converter) checkTables() {
	for _, l := range layouts {
		t := v.tables[l.name]
		switch {
		case t == nil && l.optional, t != nil && l.optional && len(t.rows) == 0:
			if v.tables[l.name] = new(table); t == nil || t.Header.Cells == nil {
				v.note(types.Fault{Message: batch.Say("tables.absent", "the table {table} was not found or is blank, so nothing of it is carried over", "table", l.name)})
			}
			continue
		case t == nil:
			v.fail(types.Fault{Message: batch.Say("tables.missing", "the table {table} is missing; name its file or worksheet after it", "table", l.name)})
			continue
		}
		header := row{t, t.Header}
		for column := range strings.FieldsSeq(l.needed) {
			if _, has := t.index[column]; !has {
				v.fail(header.at("", batch.Say("tables.no_column", "{table} has no column {column}; export it with a header row", "table", l.name, "column", column)))
			}
		}
		for i := range t.Header.Cells {
			column := columnName(t.Header.Cell(i))
			if !slices.Contains(l.columns(), column) && (l.name != taskTable || column != v.kindColumn) &&
				slices.ContainsFunc(t.rows, func(r row) bool { return r.get(column) != "" }) {
				v.note(header.at(t.Header.Cell(i), batch.Say("tables.unused", "this column of {table} has values, which are not carried over", "table", l.name)))
			}
		}
	}
}
