package atmosphere

import "github.com/stackctl/stackctl/internal/spec"

// openStackStages is the OpenStack layer. Stages drops those that are off.
func (c *catalogue) openStackStages() []spec.Stage {
	return nil
}
