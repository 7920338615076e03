package operators

import (
	"context"
	"strings"
	"sync"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/stackctl/stackctl/internal/sandbox/world"
)

const orcGroup = "openstack.k-orc.cloud"

// startORC guards the resources of each of ORC's CRDs with a finalizer. No OpenStack resource is made for them.
func startORC(w *world.World) {
	var started sync.Map
	w.CRDs.Each(func(_ context.Context, crd *metav1.PartialObjectMetadata) {
		plural, isORC := strings.CutSuffix(crd.Name, "."+orcGroup)
		if !isORC {
			return
		}
		if _, again := started.LoadOrStore(plural, true); !again {
			reaction{orcController, plural + ".v1alpha1." + orcGroup, orcGroup + "/" + strings.TrimSuffix(plural, "s"), orcResource}.start(w)
		}
	})
}

func orcResource(s *subject) (fields, error) {
	const message = "The resource is simulated"
	return fields{"conditions": []any{
		s.observed(s.condition("Available", true, "Success", message)),
		s.observed(s.condition("Progressing", false, "Success", message)),
	}}, nil
}
