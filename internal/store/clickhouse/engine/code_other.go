//go:build !linux

package engine

func releaseOwnCode() {}
