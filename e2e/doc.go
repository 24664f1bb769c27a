// Package e2e tests the real binary from the outside, through its command line and its REST API.
// The browser's tests are in web, and the measurements in bench.
package e2e
