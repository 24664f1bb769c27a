// Package api holds the code generated from openapi.yaml: types, server, client and the embedded spec.
package api

//go:generate go tool oapi-codegen -config types.yaml ../openapi.yaml
//go:generate go tool oapi-codegen -config server.yaml ../openapi.yaml
//go:generate go tool oapi-codegen -config client.yaml ../openapi.yaml
//go:generate cp ../openapi.yaml spec/openapi.gen.yaml
