package: server
output: server/server.gen.go
generate: {echo-server: true, strict-server: true}
additional-imports:
  - {alias: ".", package: daybreak/api/types}
compatibility:
  always-prefix-enum-values: true
  schema-merging-behavior: v1 # allOf becomes embedding, so a Task holds an Action instead of a copy of its fields
output-options:
  name-normalizer: ToCamelCaseWithInitialisms
  prefer-skip-optional-pointer: true
  prefer-skip-optional-pointer-with-omitzero: true
  overlay: {path: overlay.yaml}
