// Package windows tests the Windows binary under Wine. The script run, which make test-windows calls, sets that up;
// without it the tests are skipped.
package windows
