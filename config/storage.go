package config

import (
	"cmp"
	"net"
	"path"
	"slices"
	"strings"

	"k8s.io/utils/ptr"
)

// Storage says where images, volumes and claims live. Once loaded, exactly one
// of Ceph, ExistingCeph and None is set.
type Storage struct {
	// Ceph has Rook run a Ceph cluster.
	Ceph *RookCeph `yaml:"ceph" choice:"backend"`
	// ExistingCeph uses a Ceph cluster that someone else runs.
	ExistingCeph *ExistingCeph `yaml:"existingCeph" choice:"backend"`
	// None keeps images on a claim, and turns off the services that need volumes.
	None bool `yaml:"none" choice:"backend"`
	// Claims says what backs persistent volume claims.
	Claims Claims `yaml:"claims"`
}

// LoopDevice is the stable name of the loop file's device.
const LoopDevice = "/dev/loop77"

const (
	defaultLoopFileGiB = 50
	// leastOSDGiB is the smallest device that ceph-volume accepts.
	leastOSDGiB = 5
)

// RookCeph is a Ceph cluster that Rook runs on the listed devices.
type RookCeph struct {
	// Devices are the only ones that Ceph may use. One that holds data is left alone.
	Devices []string `yaml:"devices"`
	// LoopFileGiB has the host stage add a loop device, backed by a file of this size.
	LoopFileGiB int `yaml:"loopFileGiB"`
	// Network is Ceph's public address range.
	Network string `yaml:"network"`
}

// ExistingCeph is a Ceph cluster that someone else runs.
type ExistingCeph struct {
	// FSID is what "ceph fsid" prints.
	FSID string `yaml:"fsid"`
	// Monitors are addresses, each with an optional port.
	Monitors []string `yaml:"monitors"`
	// AdminKey is what "ceph auth get-key client.admin" prints.
	AdminKey Secret `yaml:"adminKey"`
	// MonitorKey is what "ceph auth get-key mon." prints.
	MonitorKey Secret `yaml:"monitorKey"`
}

// ClaimsDriver provides persistent volume claims.
type ClaimsDriver string

// The claims drivers.
const (
	ClaimsLocalPath ClaimsDriver = "local-path"
	ClaimsRBD       ClaimsDriver = "rbd"
	ClaimsExisting  ClaimsDriver = "existing"
)

const ownStorageClass = "general"

// Claims says what backs persistent volume claims.
type Claims struct {
	// Driver is existing if a class is given, else rbd for ha with Ceph, else local-path.
	Driver ClaimsDriver `yaml:"driver" enum:"local-path,rbd,existing"`
	// Class is the StorageClass: "general", unless the driver is existing.
	Class string `yaml:"class"`
}

func (s *Stack) defaultStorage() {
	storage := &s.Storage
	if storage.Ceph == nil && storage.ExistingCeph == nil && !storage.None {
		if s.Profile == ProfileAIO && len(s.Nodes) > 0 {
			storage.Ceph = &RookCeph{LoopFileGiB: defaultLoopFileGiB}
		} else if s.Profile != ProfileHA {
			storage.None = true
		}
	}
	if ceph := storage.Ceph; ceph != nil && ceph.LoopFileGiB > 0 && !slices.Contains(ceph.Devices, LoopDevice) {
		ceph.Devices = append(ceph.Devices, LoopDevice)
	}
	claims := &storage.Claims
	switch {
	case claims.Driver != "":
	case claims.Class != "":
		claims.Driver = ClaimsExisting
	case s.Profile == ProfileHA && !storage.None:
		claims.Driver = ClaimsRBD
	default:
		claims.Driver = ClaimsLocalPath
	}
	if claims.Driver != ClaimsExisting {
		claims.Class = cmp.Or(claims.Class, ownStorageClass)
	}
}

func (s *Stack) validateStorage(p *problems) {
	switch storage := s.Storage; {
	case storage.Ceph != nil:
		storage.Ceph.validate(p, len(s.Nodes) > 0)
		runs := ptr.Deref(s.Stages["ceph"].Enabled, s.Profile != ProfileNone)
		if size := storage.Ceph.LoopFileGiB; runs && size > 0 && size < leastOSDGiB {
			p.add("storage.ceph.loopFileGiB", "Ceph takes no device under %d GiB", leastOSDGiB)
		}
	case storage.ExistingCeph != nil:
		storage.ExistingCeph.validate(p)
	case !storage.None:
		p.add("storage", "profile ha needs one of ceph, existingCeph and none: true")
	case storage.Claims.Driver == ClaimsRBD:
		p.add("storage.claims.driver", "rbd needs storage.ceph or storage.existingCeph")
	}
	claims := s.Storage.Claims
	p.require("storage.claims.class", claims.Class)
	p.dnsName("storage.claims.class", claims.Class)
	if claims.Driver != ClaimsExisting && claims.Class != ownStorageClass {
		p.add("storage.claims.class", "the class of driver %s is always %q", claims.Driver, ownStorageClass)
	}
}

func (c *RookCeph) validate(p *problems, hasNodes bool) {
	if len(c.Devices) == 0 {
		p.add("storage.ceph.devices", "list the devices that Ceph may use, or set loopFileGiB")
	}
	seen := map[string]bool{}
	for i, device := range c.Devices {
		key := item("storage.ceph.devices", i)
		if !strings.HasPrefix(device, "/dev/") || path.Clean(device) != device || !onlyOf(strings.ToLower(device), "/._:+-") {
			p.add(key, "%q is not the path of one device, such as /dev/vdb", device)
		} else if seen[device] {
			p.add(key, "%s is listed twice", device)
		}
		seen[device] = true
	}
	if c.LoopFileGiB != 0 {
		p.between("storage.ceph.loopFileGiB", c.LoopFileGiB, 1, 1<<16)
		if !hasNodes {
			p.add("storage.ceph.loopFileGiB", "needs nodes: the host stage makes the loop file")
		}
	}
	p.cidr("storage.ceph.network", c.Network)
}

func (c *ExistingCeph) validate(p *problems) {
	const key = "storage.existingCeph"
	if len(c.FSID) != len("00000000-0000-0000-0000-000000000000") || !onlyOf(c.FSID, "-") {
		p.add(key+".fsid", `must be the UUID that "ceph fsid" prints`)
	}
	if len(c.Monitors) == 0 {
		p.add(key+".monitors", "is required")
	}
	for i, monitor := range c.Monitors {
		if host, _, err := net.SplitHostPort(monitor); err == nil {
			monitor = host
		}
		p.hostOrAddress(item(key+".monitors", i), monitor)
	}
	p.require(key+".adminKey", string(c.AdminKey))
	p.password(key+".adminKey", c.AdminKey)
	p.password(key+".monitorKey", c.MonitorKey)
}
