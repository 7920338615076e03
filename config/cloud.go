package config

// Cloud lists the cloud's first resources.
type Cloud struct{}
