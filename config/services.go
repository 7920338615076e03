package config

// Secret is text that must never be printed. Load resolves {file: …} and {env: …} into it.
type Secret string

// TLS says who signs the public certificates: CA, ACME or, with neither, a self-signed CA.
type TLS struct {
	CA   *CA   `yaml:"ca"`
	ACME *ACME `yaml:"acme"`
}

// CA is the operator's own authority, in PEM.
type CA struct {
	Certificate Secret `yaml:"certificate"`
	Key         Secret `yaml:"key"`
}

// ACME is an account with any cert-manager solvers.
type ACME struct {
	Email   string   `yaml:"email"`
	Server  string   `yaml:"server"`
	Solvers []Values `yaml:"solvers"`
	// Secrets are made in cert-manager's namespace for the solvers: name, then key.
	Secrets map[string]map[string]Secret `yaml:"secrets"`
}

// Images adjusts the pinned container images.
type Images struct {
	Prefix     string            `yaml:"prefix"`
	Overrides  map[string]string `yaml:"overrides"`
	PullPolicy string            `yaml:"pullPolicy"`
}

// Database replaces Percona with an existing server.
type Database struct {
	Existing *Server `yaml:"existing"`
}

// RabbitMQ replaces the per-service clusters with an existing broker.
type RabbitMQ struct {
	Existing *Server `yaml:"existing"`
}

// Server is an existing server and its administrator.
type Server struct {
	Host     string `yaml:"host"`
	Port     int    `yaml:"port"`
	Username string `yaml:"username"`
	Password Secret `yaml:"password"`
}
