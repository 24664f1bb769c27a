package sqltext

import (
	"regexp"
	"strings"
)

// Kind says what a statement does, as far as its keywords tell.
type Kind int

// The kinds of statement.
const (
	Other      Kind = iota // changes the session alone, such as SET
	Query                  // gives rows
	Change                 // writes rows
	Returning              // writes rows and may give some
	Call                   // runs code that may write; gives rows everywhere but on Oracle
	Definition             // DDL, which Oracle and MySQL commit at once
	Begin
	Commit
	Rollback
)

// Writes tells whether such a statement is meant to leave something in the database.
func (k Kind) Writes() bool { return k == Change || k == Returning || k == Call || k == Definition }

// shape follows a statement's tokens to learn its kind and whether a semicolon ends it.
type shape struct {
	dialect  Dialect
	opening  []string // the first words, in capitals
	previous string
	tokens   int

	routine     bool // it defines or is a program, whose body holds semicolons
	parentheses int
	blocks      int
	writes      bool
	returning   bool
	readsClient bool
}

const openingWords = 10

var routines = map[Dialect]*regexp.Regexp{
	oracle: regexp.MustCompile(`^(DECLARE|BEGIN|WITH (FUNCTION|PROCEDURE)|CREATE (OR REPLACE )?(\w*EDITIONABLE |AND \w+ )?` +
		`(PROCEDURE|FUNCTION|PACKAGE|TRIGGER|TYPE|LIBRARY|JAVA))$`),
	postgres: regexp.MustCompile(`^CREATE (OR REPLACE )?(PROCEDURE|FUNCTION)$`),
	mysql:    regexp.MustCompile(`^(BEGIN NOT|(CREATE|ALTER) (OR REPLACE )?(DEFINER (\S+ ){0,5})?(PROCEDURE|FUNCTION|TRIGGER|EVENT))$`),
	sqlite:   regexp.MustCompile(`^CREATE (TEMP\w* )?TRIGGER$`),
}

func (s *shape) add(kind tokenKind, text string) {
	if kind == word && s.previous != "." && s.previous != "@" {
		text = strings.ToUpper(text)
		s.open(text)
		s.follow(text)
	}
	switch {
	case text == "(":
		s.parentheses++
	case text == ")":
		s.parentheses--
	case text == "<" && s.tokens == 0 && s.dialect == oracle: // <<label>>
		s.routine = true
	}
	s.previous = text
	s.tokens++
}

func (s *shape) open(keyword string) {
	if len(s.opening) == openingWords {
		return
	}
	s.opening = append(s.opening, keyword)
	if pattern := routines[s.dialect]; !s.routine && pattern != nil && pattern.MatchString(strings.Join(s.opening, " ")) {
		s.routine = true
		if s.opening[0] == "BEGIN" {
			s.blocks++
		}
	}
}

func (s *shape) follow(keyword string) {
	switch keyword {
	case "INSERT", "UPDATE", "DELETE", "MERGE":
		s.writes = s.writes || s.previous != "FOR" && s.previous != "KEY"
	case "RETURNING":
		s.returning = s.dialect != oracle
	case "STDIN":
		s.readsClient = s.readsClient || s.word(0) == "COPY" && s.previous == "FROM"
	}
	if !s.routine || s.parentheses > 0 {
		return
	}
	switch keyword {
	case "BEGIN", "CASE":
		if s.previous != "END" {
			s.blocks++
		}
	case "END":
		s.blocks--
	case "IF", "LOOP", "WHILE", "REPEAT", "FOR":
		if s.previous == "END" { // that END closed no block
			s.blocks++
		}
	}
}

func (s *shape) holdsSemicolons() bool {
	if s.dialect == oracle {
		return s.routine
	}
	return s.blocks > 0 || s.dialect == postgres && s.parentheses > 0
}

func (s *shape) word(i int) string {
	if i < len(s.opening) {
		return s.opening[i]
	}
	return ""
}

var (
	begins    = regexp.MustCompile(`^(BEGIN|START TRANSACTION)\b`)
	commits   = regexp.MustCompile(`^(COMMIT|END)( WORK| TRANSACTION)?$`)
	rollsBack = regexp.MustCompile(`^ROLLBACK( WORK| TRANSACTION)?$`)
)

func (s *shape) kind() Kind {
	switch s.word(0) {
	case "CREATE", "ALTER", "DROP", "TRUNCATE", "RENAME", "GRANT", "REVOKE", "COMMENT", "ANALYZE":
		if s.word(1) == "SESSION" || s.dialect == mysql && s.word(1) == "TEMPORARY" {
			return Other
		}
		if s.dialect != sqlserver || isModule.MatchString(strings.Join(s.opening, " ")) {
			return Definition
		}
	}
	if s.dialect == sqlserver { // a batch may hold anything
		if s.word(0) == "SELECT" && !s.writes {
			return Query
		}
		return Call
	}
	switch s.word(0) {
	case "SELECT", "WITH", "VALUES", "TABLE":
		if s.writes && s.dialect != oracle {
			return Returning
		}
		return Query
	case "SHOW", "PRAGMA", "DESCRIBE", "DESC", "FETCH":
		return Query
	case "INSERT", "UPDATE", "DELETE", "MERGE", "REPLACE", "LOAD", "COPY":
		if s.returning {
			return Returning
		}
		return Change
	case "CALL", "DO", "EXECUTE", "REFRESH":
		return Call
	}
	return s.control()
}

var isModule = regexp.MustCompile(`^(CREATE|ALTER) (OR ALTER )?(PROC|PROCEDURE|FUNCTION|TRIGGER|VIEW)\b`)

func (s *shape) control() Kind {
	opening := strings.Join(s.opening, " ")
	switch {
	case s.routine:
		return Call
	case begins.MatchString(opening):
		return Begin
	case commits.MatchString(opening):
		return Commit
	case rollsBack.MatchString(opening):
		return Rollback
	}
	return Other
}
