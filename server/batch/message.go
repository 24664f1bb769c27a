// Package batch holds the domain types that every other package shares: messages and errors, a snapshot of the
// definitions, a command's graph, and the jobs and results that pass between server and runner.
// It does no I/O and knows nothing of HTTP, SQL or processes.
package batch

import (
	"fmt"
	"strings"

	"daybreak/api/types"
)

// Say makes a message from its code, its English template and pairs of names and values:
//
//	Say("wait.pool", "waits for pool {pool}", "pool", id)
//
// Code and template are literals at every call, so that a test can match each code to its translation.
// A value that is itself a message keeps its code and values under NAME.code and NAME.KEY, to be translated too.
func Say(code, template string, pairs ...any) types.Message {
	if len(pairs) == 0 {
		return types.Message{Code: code, Text: template}
	}
	values := make(types.Values, len(pairs)/2)
	text := make([]byte, 0, len(template)+32)
	for i := 0; i+1 < len(pairs); i += 2 {
		name, _ := pairs[i].(string)
		if value, plain := pairs[i+1].(string); plain {
			values[name] = value
			continue
		}
		inner, nested := pairs[i+1].(types.Message)
		if !nested {
			values[name] = fmt.Sprint(pairs[i+1])
			continue
		}
		for key, value := range inner.Values {
			values[name+"."+key] = value
		}
		values[name], values[name+".code"] = inner.Text, inner.Code
	}
	for rest := template; rest != ""; {
		before, after, opened := strings.Cut(rest, "{")
		text = append(text, before...)
		name, tail, _ := strings.Cut(after, "}")
		if value, known := values[name]; known && opened {
			text, rest = append(text, value...), tail
			continue
		}
		if opened {
			text = append(text, '{')
		}
		rest = after
	}
	return types.Message{Code: code, Text: string(text), Values: values}
}

// FaultAt ties a message to a field, such as tasks[2].after[0].
func FaultAt(field string, message types.Message) types.Fault {
	return types.Fault{Message: message, Field: field}
}

// Some lists the first few names and counts the rest, for messages about many things.
func Some(names []string) string {
	const shown = 5
	if len(names) <= shown {
		return strings.Join(names, ", ")
	}
	return fmt.Sprintf("%s … (+%d)", strings.Join(names[:shown], ", "), len(names)-shown)
}
