package sqltext

import (
	"regexp"
	"strings"

	"daybreak/server/batch"
)

// Scripts are often written for a database's own client, which has commands that never reach the server.
var (
	plusCosmetic = regexp.MustCompile(`^(?i:rem(ark)?|pro(mpt)?|spo(ol)?|sho(w)?|col(umn)?|set|whenever\s+\w+\s+exit)(\s|;|$)`)
	plusServer   = regexp.MustCompile(`^(?i:set\s+(transaction|role|constraints?))\b`)
	plusExit     = regexp.MustCompile(`^(?i:exit|quit)(\s+(?i:0|success|commit))*\s*;?\s*$`)
	plusExecute  = regexp.MustCompile(`^(?i:exec(ute)?)\s`)
	delimiterSet = regexp.MustCompile(`^(?i:delimiter)\s+(\S+)`)
	unsupported  = map[Dialect]*regexp.Regexp{
		oracle:    regexp.MustCompile(`^(@|!|(?i:start|conn|connect|def|define|var|variable|accept|host|whenever|exit|quit)\b)`),
		postgres:  regexp.MustCompile(`^\\\S*`),
		mysql:     regexp.MustCompile(`^(\\\S*|(?i:source)\b)`),
		sqlserver: regexp.MustCompile(`^:(?i:r|setvar|connect)\b`),
		sqlite:    regexp.MustCompile(`^\.\w+`),
	}
)

// clientCommand moves past a client's command, if one is next. SQL*Plus's EXEC gives a statement.
func (s *splitter) clientCommand() (statement Statement, handled bool, err error) {
	// No command's name is longer than this, and a script may be one very long line.
	head := s.text[s.at:min(len(s.text), s.at+80)]
	head = head[:lineLength(head)]
	switch {
	case s.dialect == mysql && delimiterSet.MatchString(head):
		s.delimiter = delimiterSet.FindStringSubmatch(head)[1]
	case s.dialect == oracle && plusExecute.MatchString(head):
		return s.execute()
	case s.dialect == oracle && plusExit.MatchString(head):
		s.at = len(s.text)
	case s.dialect == oracle && plusCosmetic.MatchString(head) && !plusServer.MatchString(s.text[s.at:]):
	default:
		if command := unsupported[s.dialect].FindString(head); command != "" {
			err = s.refuse(s.at, command)
		}
		return Statement{}, false, err
	}
	s.at += lineLength(s.text[s.at:])
	return Statement{}, true, nil
}

// execute turns the rest of an EXEC line into a block.
func (s *splitter) execute() (Statement, bool, error) {
	line := s.text[s.at : s.at+lineLength(s.text[s.at:])]
	s.at += len(line)
	call, end := strings.TrimSpace(line[span(line, isName):]), 0
	for at := 0; at < len(call); {
		kind, next := scan(oracle, call, at)
		if kind != blank && call[at] != ';' {
			end = next
		}
		at = next
	}
	return Statement{Text: "BEGIN " + call[:end] + "; END;", Kind: Call, Verb: "BEGIN"}, true, nil
}

func (s *splitter) refuse(at int, command string) error {
	return batch.Invalid(batch.Say("sql.client_command",
		"line {line}: {command} needs the database's own client; remove it, or run the client in a shell task",
		"line", s.lineOf(at), "command", command))
}
