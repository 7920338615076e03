package config

// Cloud lists the cloud's first resources.
type Cloud struct{}

func (s *Stack) defaultCloud() {}

// validateCloud reports with p.add("cloud.flavors[0].name", format, args...) and the checks in checks.go.
func (s *Stack) validateCloud(p *problems) {}
