package sqltext

import (
	"strings"

	"daybreak/server/batch"
)

// Bind replaces each :NAME of a statement, in order, with the placeholder that place gives for it.
func Bind(dialect Dialect, statement Statement, known func(name string) bool, place func(name string) string) (string, error) {
	source := statement.Text
	if !strings.Contains(source, ":") || statement.Kind == Definition && dialect == oracle { // a trigger's :new
		return source, nil
	}
	var bound strings.Builder
	brackets := 0
	for at := 0; at < len(source); {
		kind, end := scan(dialect, source, at)
		token := source[at:end]
		switch {
		case kind == bind && known(token[1:]):
			token = place(token[1:])
		case kind == bind && brackets == 0: // within brackets it is an array's slice
			return "", batch.Invalid(batch.Say("sql.unknown_bind",
				"line {line}: :{name} is no built-in, param, variable or parameter of this task",
				"line", statement.Line+strings.Count(source[:at], "\n"), "name", token[1:]))
		case kind == quoted && statement.Verb == "DO" && token[0] == '$':
			if name := bindWithin(token, known); name != "" {
				return "", batch.Invalid(batch.Say("sql.bind_in_do",
					"line {line}: PostgreSQL takes no binds inside a DO block; pass :{name} to set_config before the block "+
						"and read it with current_setting, or call a procedure", "line", statement.Line, "name", name))
			}
		case token == "[":
			brackets++
		case token == "]":
			brackets--
		}
		bound.WriteString(token)
		at = end
	}
	return bound.String(), nil
}

func bindWithin(block string, known func(string) bool) string {
	tag := dollarTag(block)
	body := block[len(tag) : len(block)-len(tag)]
	for at := 0; at < len(body); {
		kind, end := scan(postgres, body, at)
		if kind == bind && known(body[at+1:end]) {
			return body[at+1 : end]
		}
		at = end
	}
	return ""
}
