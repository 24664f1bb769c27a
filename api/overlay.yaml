overlay: 1.0.0
info: {title: Go types of query parameters, version: "1"}
actions:
  - description: A query parameter is a pointer, so that the client sends only those that were set.
    target: $..parameters[?(@.in == 'query' && !@.required)]
    update: {x-go-type-skip-optional-pointer: false}
