package atmosphere

import (
	"errors"
	"fmt"
	"strings"

	"k8s.io/apimachinery/pkg/api/resource"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/util/version"

	"github.com/stackctl/stackctl/stack/spec"
)

// dataServer is a server that converts its data when a newer version starts on it.
type dataServer struct {
	// imageKey is its pinned image; kind and imagePath say where its operator is told the image.
	imageKey, kind string
	imagePath      []string
	// reaches says whether one upgrade may go that far, and advice what to do if not.
	reaches func(from, to *version.Version) bool
	advice  string
	// sizePath is the size of its volumes, if the operator answers a smaller one by rewriting the spec.
	sizePath []string
}

func cephServer() dataServer {
	return dataServer{
		imageKey: "ceph", kind: "CephCluster", imagePath: []string{"spec", "cephVersion", "image"},
		reaches: func(from, to *version.Version) bool { return to.Major() <= from.Major()+2 },
		advice:  "move at most two major versions at a time, with images.overrides.ceph",
	}
}

func rabbitMQServer() dataServer {
	return dataServer{
		imageKey: "rabbitmq_server", kind: "RabbitmqCluster", imagePath: []string{"spec", "image"},
		reaches: func(from, to *version.Version) bool {
			return to.Major() == from.Major() && to.Minor() <= from.Minor()+1 ||
				from.AtLeast(version.MajorMinor(3, 13)) && to.LessThan(version.MajorMinor(4, 3))
		},
		advice: "move one minor version at a time, with images.overrides.rabbitmq_server",
	}
}

func perconaServer() dataServer {
	return dataServer{
		imageKey: "percona_xtradb_cluster", kind: "PerconaXtraDBCluster", imagePath: []string{"spec", "pxc", "image"},
		reaches: func(from, to *version.Version) bool { return to.Major() == from.Major() && to.Minor() == from.Minor() },
		advice: "its operator cannot do that by a change of image, " +
			"so upgrade the cluster first, with Atmosphere or by Percona's procedure",
		sizePath: []string{"spec", "pxc", "volumeSpec", "persistentVolumeClaim", "resources", "requests", "storage"},
	}
}

// guardData gives a step the server's version, and has it refuse an image that could not start on the data.
func (c *catalogue) guardData(step *spec.Step, server dataServer) {
	step.Version, step.CheckChange = leadingNumbers(parseImage(c.image(server.imageKey)).tag, 3), server.checkChange
}

func (s dataServer) checkChange(live, wanted *unstructured.Unstructured, allowDowngrade bool) error {
	if live.GetKind() != s.kind {
		return nil
	}
	return errors.Join(s.checkImage(live, wanted, allowDowngrade), s.checkSize(live, wanted))
}

func (s dataServer) checkSize(live, wanted *unstructured.Unstructured) error {
	size := func(object *unstructured.Unstructured) (resource.Quantity, error) {
		text, _, _ := unstructured.NestedString(object.Object, s.sizePath...)
		return resource.ParseQuantity(text)
	}
	from, fromErr := size(live)
	to, toErr := size(wanted)
	if fromErr != nil || toErr != nil || to.Cmp(from) >= 0 {
		return nil
	}
	return fmt.Errorf("its volumes have %s and cannot shrink to %s: set %s to %[1]s or more in the stage's patches",
		&from, &to, strings.Join(s.sizePath, "."))
}

func (s dataServer) checkImage(live, wanted *unstructured.Unstructured, allowDowngrade bool) error {
	before, _, _ := unstructured.NestedString(live.Object, s.imagePath...)
	after, _, _ := unstructured.NestedString(wanted.Object, s.imagePath...)
	if before == "" || before == after {
		return nil
	}
	const consent = "if its data allows that, set the image in the config and run up with --allow-downgrade"
	from, fromErr := version.ParseGeneric(parseImage(before).tag)
	to, toErr := version.ParseGeneric(parseImage(after).tag)
	switch {
	case fromErr != nil || toErr != nil:
		if !allowDowngrade {
			return fmt.Errorf("the tags do not show whether %s is older than its present %s: %s", after, before, consent)
		}
	case to.LessThan(from):
		if !allowDowngrade {
			return fmt.Errorf("it is at %s, so %s would be a downgrade: %s", from, to, consent)
		}
	case !s.reaches(from, to):
		return fmt.Errorf("it is at %s, and cannot go straight to %s: %s", from, to, s.advice)
	}
	return nil
}
