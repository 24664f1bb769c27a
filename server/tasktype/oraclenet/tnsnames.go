package oraclenet

import (
	"strings"
	"unicode"

	"daybreak/server/batch"
)

// entry is one NAME = VALUE of a tnsnames.ora file. IFILE lines are entries too.
type entry struct {
	names []string
	value string // a descriptor with no white space outside quotes, or the rest of the line
}

// parse reads a tnsnames.ora file. Its name is for messages.
func parse(file, text string) ([]entry, error) {
	p := parser{text: text, line: 1}
	var entries []entry
	for p.skipBlanks(); p.at < len(text); p.skipBlanks() {
		line := p.line
		names := p.names()
		if len(names) == 0 {
			return nil, batch.Invalid(batch.Say("oracle.tns_entry",
				"{file}, line {line}: NAME = (DESCRIPTION = …) was expected; check the brackets of the entry above", "file", file, "line", line))
		}
		value, closed := p.value()
		if !closed {
			return nil, batch.Invalid(batch.Say("oracle.tns_unclosed",
				"{file}, line {line}: the entry {name} has a bracket that is never closed", "file", file, "line", line, "name", names[0]))
		}
		entries = append(entries, entry{names, value})
	}
	return entries, nil
}

type parser struct {
	text string
	at   int
	line int
}

func (p *parser) skipBlanks() {
	for ; p.at < len(p.text); p.at++ {
		switch p.text[p.at] {
		case '#':
			p.restOfLine()
			p.at--
		case '\n':
			p.line++
		case ' ', '\t', '\r', '\f', '\v', 0x1a:
		default:
			return
		}
	}
}

func (p *parser) restOfLine() string {
	line, _, _ := strings.Cut(p.text[p.at:], "\n")
	p.at += len(line)
	return line
}

// names reads "A, B =". It gives nothing if that is not what comes next.
func (p *parser) names() []string {
	rest := p.text[p.at:]
	end := strings.IndexAny(rest, "=()#")
	if end < 0 || rest[end] != '=' {
		return nil
	}
	p.at += end + 1
	p.line += strings.Count(rest[:end], "\n")
	return strings.FieldsFunc(rest[:end], func(r rune) bool { return r == ',' || unicode.IsSpace(r) })
}

func (p *parser) value() (value string, closed bool) {
	if p.skipBlanks(); !strings.HasPrefix(p.text[p.at:], "(") {
		line, _, _ := strings.Cut(p.restOfLine(), "#")
		return strings.Trim(line, " \t\r\"'"), true
	}
	var descriptor strings.Builder
	for depth := 0; p.at < len(p.text); p.skipBlanks() {
		length := 1
		switch p.text[p.at] {
		case '(':
			depth++
		case ')':
			depth--
		case '"':
			length += strings.IndexByte(p.text[p.at+1:], '"') + 1
		}
		descriptor.WriteString(p.text[p.at : p.at+length])
		if p.at += length; depth == 0 {
			return descriptor.String(), true
		}
	}
	return "", false
}
