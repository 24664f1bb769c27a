// Package sqltext reads SQL as text: it splits a script into statements as each database's own client would, and
// finds the :NAME binds in a statement. It knows no driver and does no I/O.
package sqltext

import (
	"strings"
	"unicode"
	"unicode/utf8"

	"daybreak/api/types"
)

// Dialect is the type of the database that a text is written for.
type Dialect = types.ConnectionType

const (
	oracle    = types.ConnectionTypeOracle
	postgres  = types.ConnectionTypePostgres
	mysql     = types.ConnectionTypeMysql
	sqlserver = types.ConnectionTypeSqlserver
	sqlite    = types.ConnectionTypeSqlite
)

type tokenKind int

const (
	blank    tokenKind = iota // white space or a comment
	word                      // a keyword, a bare name or a number
	quoted                    // a string, a quoted name, or a MySQL comment that is executed
	bind                      // :NAME
	symbol                    // any other single character
	unclosed                  // a quote or comment that runs to the end of the text
)

// scan gives the kind and the end of the token that begins at text[at].
func scan(dialect Dialect, text string, at int) (tokenKind, int) {
	rest := text[at:]
	kind, length := scanComment(dialect, rest)
	if length == 0 {
		kind, length = quoted, quoteLength(dialect, rest)
	}
	if length < 0 {
		return unclosed, len(text)
	}
	if length > 0 {
		return kind, at + length
	}
	first, size := utf8.DecodeRuneInString(rest)
	switch {
	case unicode.IsSpace(first):
		return blank, at + span(rest, unicode.IsSpace)
	case isName(first):
		return word, at + span(rest, func(r rune) bool { return isName(r) || r == '$' && dialect != mysql })
	case strings.HasPrefix(rest, "::"):
		return symbol, at + 2
	case first == ':' && startsBind(text[:at], rest[1:]):
		return bind, at + 1 + span(rest[1:], isName)
	}
	return symbol, at + size
}

func isName(r rune) bool { return r == '_' || unicode.IsLetter(r) || unicode.IsDigit(r) }

// startsBind tells a bind from a label (again:LOOP), a slice (a[1:n]) and an assignment.
func startsBind(before, after string) bool {
	previous, _ := utf8.DecodeLastRuneInString(before)
	next, _ := utf8.DecodeRuneInString(after)
	return !isName(previous) && isName(next) && !unicode.IsDigit(next)
}

func span(text string, in func(rune) bool) int {
	return len(text) - len(strings.TrimLeftFunc(text, in))
}

func lineLength(text string) int {
	if end := strings.IndexByte(text, '\n'); end >= 0 {
		return end
	}
	return len(text)
}

// scanComment gives a length of 0 when no comment begins the text, and -1 when it never ends.
func scanComment(dialect Dialect, text string) (tokenKind, int) {
	switch {
	case strings.HasPrefix(text, "--") && (dialect != mysql || len(text) == 2 || text[2] <= ' '),
		dialect == mysql && text[0] == '#':
		return blank, lineLength(text)
	case !strings.HasPrefix(text, "/*"):
		return blank, 0
	case dialect == postgres || dialect == sqlserver:
		return blank, nestedCommentLength(text)
	case dialect == mysql && (strings.HasPrefix(text, "/*!") || strings.HasPrefix(text, "/*M!")):
		return quoted, through(text, 2, "*/")
	}
	return blank, through(text, 2, "*/")
}

func nestedCommentLength(text string) int {
	for at, depth := 0, 0; at+1 < len(text); at++ {
		switch text[at : at+2] {
		case "/*":
			depth, at = depth+1, at+1
		case "*/":
			if depth, at = depth-1, at+1; depth == 0 {
				return at + 1
			}
		}
	}
	return -1
}

// quoteLength gives 0 when no quoted text begins the text, and -1 when it never ends.
func quoteLength(dialect Dialect, text string) int {
	switch first := text[0]; {
	case first == '\'' || first == '"':
		return closedBy(text, 1, first, dialect == mysql)
	case first == '`' && (dialect == mysql || dialect == sqlite):
		return closedBy(text, 1, '`', false)
	case first == '[' && (dialect == sqlserver || dialect == sqlite):
		return closedBy(text, 1, ']', false)
	case dialect == postgres && hasPrefixFold(text, "e'"):
		return closedBy(text, 2, '\'', true)
	case dialect == postgres && first == '$':
		if tag := dollarTag(text); tag != "" {
			return through(text, len(tag), tag)
		}
	case dialect == oracle && (hasPrefixFold(text, "q'") || hasPrefixFold(text, "nq'")):
		open := strings.IndexByte(text, '\'') + 1
		mark, size := utf8.DecodeRuneInString(text[open:])
		if pair := strings.IndexRune("([{<", mark); pair >= 0 {
			mark = rune(")]}>"[pair])
		}
		return through(text, open+size, string(mark)+"'")
	}
	return 0
}

// dollarTag gives the $tag$ that begins the text, if one does.
func dollarTag(text string) string {
	end := 1 + span(text[1:], isName)
	if end == len(text) || text[end] != '$' || '0' <= text[1] && text[1] <= '9' {
		return ""
	}
	return text[:end+1]
}

func closedBy(text string, from int, mark byte, backslash bool) int {
	for at := from; at < len(text); at++ {
		switch {
		case backslash && text[at] == '\\', text[at] == mark && at+1 < len(text) && text[at+1] == mark:
			at++
		case text[at] == mark:
			return at + 1
		}
	}
	return -1
}

func through(text string, from int, closer string) int {
	if at := strings.Index(text[from:], closer); at >= 0 {
		return from + at + len(closer)
	}
	return -1
}

func hasPrefixFold(text, prefix string) bool {
	return len(text) >= len(prefix) && strings.EqualFold(text[:len(prefix)], prefix)
}
