// Package source keeps verified copies of the pinned upstream repositories.
package source

// ID names a repository at one commit.
type ID string

// The pinned sources.
const (
	Atmosphere  ID = "atmosphere"
	Kubernetes  ID = "kubernetes"
	CertManager ID = "cert-manager"
	Common      ID = "common"
	Containers  ID = "containers"
	ORC220      ID = "orc-v2.2.0"
	ORC260      ID = "orc-v2.6.0"
)
