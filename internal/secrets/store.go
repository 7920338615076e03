// Package secrets makes each secret once, keeps it in the cluster and keeps it out of all output.
package secrets

// Store holds a cloud's secrets.
type Store struct{}
