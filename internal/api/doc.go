// Package api is what the server and its clients agree on: the routes, the filter, and the replies.
//
// Its JSON is public, and much of it is also stored in postmortems, so testdata/ pins it. It does no I/O.
package api
