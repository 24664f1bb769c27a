package sqltext

import (
	"regexp"
	"strings"

	"daybreak/server/batch"
)

// Statement is what is sent to a database in one call. For SQL Server that is a whole batch.
type Statement struct {
	Text string
	Line int // where it begins in the script, from 1
	Kind Kind
	// Verb is its first word, in capitals.
	Verb string
}

// Split cuts a script into statements. It refuses an unclosed quote or comment, and the commands of a database's own
// client that it cannot follow.
func Split(dialect Dialect, script string) ([]Statement, error) {
	s := splitter{dialect: dialect, text: script, delimiter: ";", line: 1}
	var statements []Statement
	for s.skipBlanks(); s.at < len(s.text); s.skipBlanks() {
		start := s.at
		statement, handled, err := s.clientCommand()
		if !handled && err == nil {
			statement, err = s.statement()
		}
		if err != nil {
			return nil, err
		}
		if statement.Text != "" {
			statement.Line = s.lineOf(start)
			statements = append(statements, statement)
		}
	}
	return statements, nil
}

type splitter struct {
	dialect   Dialect
	text      string
	at        int
	delimiter string
	line      int // the line of text[counted]
	counted   int
}

// lineOf takes positions in rising order.
func (s *splitter) lineOf(at int) int {
	s.line += strings.Count(s.text[s.counted:at], "\n")
	s.counted = at
	return s.line
}

func (s *splitter) skipBlanks() {
	for s.at < len(s.text) {
		kind, end := scan(s.dialect, s.text, s.at)
		if kind != blank {
			return
		}
		s.at = end
	}
}

// statement reads up to the next terminator and past it.
func (s *splitter) statement() (Statement, error) {
	start, end := s.at, s.at
	shape := shape{dialect: s.dialect}
	for s.at < len(s.text) && !s.terminator(&shape) {
		kind, next := scan(s.dialect, s.text, s.at)
		if kind == unclosed {
			return Statement{}, batch.Invalid(batch.Say("sql.unclosed",
				"line {line}: a quote or comment begins here and is never closed", "line", s.lineOf(s.at)))
		}
		if kind != blank {
			shape.add(kind, s.text[s.at:next])
			end = next
		}
		s.at = next
	}
	if shape.readsClient {
		return Statement{}, s.refuse(start, "COPY … FROM STDIN")
	}
	return Statement{Text: s.text[start:end], Kind: shape.kind(), Verb: shape.word(0)}, nil
}

var (
	slashLine = regexp.MustCompile(`^/[ \t\r]*(\n|$)`)
	goLine    = regexp.MustCompile(`^(?i:go)[ \t;]*(--[^\n]*)?\r?(\n|$)`)
)

// terminator moves past the mark that ends a statement, if one is next.
func (s *splitter) terminator(shape *shape) bool {
	rest, length := s.text[s.at:], 0
	switch {
	case s.dialect == sqlserver:
		if s.startsLine() {
			length = len(goLine.FindString(rest))
		}
	case s.dialect == oracle && rest[0] == '/' && s.startsLine():
		length = len(slashLine.FindString(rest))
	case strings.HasPrefix(rest, s.delimiter) && (s.delimiter != ";" || !shape.holdsSemicolons()):
		length = len(s.delimiter)
	}
	s.at += length
	return length > 0
}

func (s *splitter) startsLine() bool {
	before := strings.TrimRight(s.text[:s.at], " \t")
	return before == "" || strings.HasSuffix(before, "\n")
}
