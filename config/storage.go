package config

// Storage says where images, volumes and claims live. Once loaded, exactly one
// of Ceph, ExistingCeph and None is set.
type Storage struct {
	Ceph         *RookCeph     `yaml:"ceph"`
	ExistingCeph *ExistingCeph `yaml:"existingCeph"`
	None         bool          `yaml:"none"`
	Claims       Claims        `yaml:"claims"`
}

// LoopDevice is the stable name of the loop file's device.
const LoopDevice = "/dev/loop77"

// RookCeph is a Ceph cluster that Rook runs on the listed devices.
type RookCeph struct {
	Devices []string `yaml:"devices"`
	// LoopFileGiB has the host stage back LoopDevice with a file of this size; Devices then lists it.
	LoopFileGiB int    `yaml:"loopFileGiB"`
	Network     string `yaml:"network"`
}

// ExistingCeph is a Ceph cluster that someone else runs.
type ExistingCeph struct {
	FSID       string   `yaml:"fsid"`
	Monitors   []string `yaml:"monitors"`
	AdminKey   Secret   `yaml:"adminKey"`
	MonitorKey Secret   `yaml:"monitorKey"`
}

// ClaimsDriver provides persistent volume claims.
type ClaimsDriver string

// The claims drivers.
const (
	ClaimsLocalPath ClaimsDriver = "local-path"
	ClaimsRBD       ClaimsDriver = "rbd"
	ClaimsExisting  ClaimsDriver = "existing"
)

// Claims says what backs persistent volume claims.
type Claims struct {
	Driver ClaimsDriver `yaml:"driver"`
	// Class is the StorageClass: "general", unless Driver is existing.
	Class string `yaml:"class"`
}
