// Package source keeps verified copies of the pinned upstream repositories, and of downloaded files.
package source

import (
	"slices"
	"strings"
)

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

type pin struct {
	id         ID
	repository string
	commit     string
	// folders are the only part of the repository that is kept.
	folders []string
	// digest is the SHA-256 of what sha256sum prints for the kept files, in the order of their paths.
	digest string
}

func pins() []pin {
	const (
		vexxhost   = "https://github.com/vexxhost/"
		kubernetes = vexxhost + "ansible-collection-kubernetes"
		orc        = "https://github.com/k-orc/openstack-resource-controller"
	)
	return []pin{
		{Atmosphere, vexxhost + "atmosphere", "c7d3a5e3b2c6898d530ff3a91362d1d987215930", []string{"charts", "roles"},
			"e735b40514a9c41b8564d9d36a50cd5ee51e17f47839e9be73bea8b0b4a25b98"},
		{Kubernetes, kubernetes, "0afaa357cd3284806ac3b54ffbbbab42f5e8d015", []string{"roles"},
			"4114e2412eb915da003aa132d218fce98df7720ea5d3173307971eeda7748e8e"},
		{CertManager, kubernetes, "133afa8a9305f417f5ca3443d466784fe2eb99fb", []string{"roles/cert_manager/files/chart"},
			"df1ae0ca0dd8ad9a647c8d9dbd3353a217c80eb0e8f97d7d5b89cfec0ba3c77d"},
		{Common, vexxhost + "atmosphere.common", "7d685aa6341631bade8943fdc6f32de86c6100a1", []string{"roles"},
			"e5694068eed78dcee18dfe179b7d66050d5f2a76232e1ecf146f2553da4861e5"},
		{Containers, vexxhost + "ansible-collection-containers", "62193e9ddde9e79c56f90d99f849a3471d119526",
			[]string{"roles"},
			"88c6b86f29f4bb495a7cd508c58abcf92fa1b08bfdfd5cc1809896c89005e631"},
		{ORC220, orc, "2bb85623416a3144fad864c88b5f7dbb992b2291", []string{"config"},
			"44b191b04bace757c584cdbed3b131e3694c828fe82a96718a658c4dda5df378"},
		{ORC260, orc, "699ab0b3888c33dbf9957b4e47d003b466525a0a", []string{"config"},
			"fcebee859b1ac3cef56e7a8c0fc929858d2a18c6cfea1f49cc58710f000d0d8f"},
	}
}

// All lists the pinned sources.
func All() []ID {
	var ids []ID
	for _, pin := range pins() {
		ids = append(ids, pin.id)
	}
	return ids
}

// Needed lists the sources of an install. Only the preparation of nodes reads Containers.
func Needed(withNodes bool) []ID {
	return slices.DeleteFunc(All(), func(id ID) bool { return id == Containers && !withNodes })
}

// Digest identifies the content of a source.
func Digest(id ID) string { return pinOf(id).digest }

// Repository is the URL of a source, and its key among the mirrors.
func Repository(id ID) string { return pinOf(id).repository }

// Commit is the commit at which a source is pinned.
func Commit(id ID) string { return pinOf(id).commit }

func pinOf(id ID) pin {
	for _, pin := range pins() {
		if pin.id == id {
			return pin
		}
	}
	return pin{id: id}
}

func (p pin) keeps(path string) bool {
	return slices.ContainsFunc(p.folders, func(folder string) bool { return strings.HasPrefix(path, folder+"/") })
}
