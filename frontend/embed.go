// Package frontend embeds the built web app. It knows nothing of how it is served.
package frontend

import (
	"embed"
	"io/fs"
)

// The pattern also matches dist-missing/, so the build works before there is a dist/.
//
//go:embed dist*
var files embed.FS

// App gives the files of the web app or, if it was not built before the binary, a page that says how to build it.
func App() fs.FS {
	folder := "dist"
	if _, err := fs.Stat(files, "dist/index.html"); err != nil {
		folder = "dist-missing"
	}
	app, _ := fs.Sub(files, folder) // fails only for a malformed name
	return app
}
