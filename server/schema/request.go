package schema

import (
	"net/url"

	"go.yaml.in/yaml/v4"

	"daybreak/api/types"
	"daybreak/server/batch"
)

// Normalize checks a JSON request body against the named schema, and gives it in the form that the schema's Go type
// takes. The error is a refusal that lists every fault at its field.
func Normalize(schemaName string, body []byte) ([]byte, error) {
	if problem := checkCount(body); problem != nil {
		return nil, batch.Refuse(batch.KindTooLarge, *problem)
	}
	if fault := checkText(body); fault != nil {
		return nil, batch.Invalid(fault.Message)
	}
	root, fault := parseJSON(body)
	if fault != nil {
		return nil, batch.Invalid(fault.Message)
	}
	w := walker{out: make([]byte, 0, len(body))}
	w.value(root, shapeOf(schemaName))
	return w.out, refusal(w.faults)
}

// CheckQuery checks the types, bounds and choices of the operation's query parameters. It ignores other parameters.
func (o *Operation) CheckQuery(query url.Values) error {
	w := walker{exact: true}
	for _, name := range o.query.keys {
		for _, value := range query[name] {
			w.under(step{key: name}, &yaml.Node{Kind: yaml.ScalarNode, Value: value}, o.query.properties[name])
		}
	}
	return refusal(w.faults)
}

func refusal(faults []types.Fault) error {
	if len(faults) == 0 {
		return nil
	}
	for i := range faults {
		faults[i].Line = 0
	}
	return batch.Faulty(faults...)
}
