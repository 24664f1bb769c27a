// Package spec embeds the OpenAPI document as it is written.
package spec

import _ "embed"

// YAML is the text of openapi.yaml.
//
//go:embed openapi.gen.yaml
var YAML []byte
