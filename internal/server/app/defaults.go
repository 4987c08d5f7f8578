package app

import "github.com/alecthomas/kong"

// Defaults returns the configuration of `skilltriage serve` with no flags and no environment.
func Defaults() (Config, error) {
	var config Config
	err := kong.ApplyDefaults(&config)
	return config, err
}
