//go:build upstream

package upstream

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
	"testing"
)

func TestEveryPodThatMountsTheBundleFollowsTheAuthority(t *testing.T) {
	s := loadStack(t, referenceStack, "tls: {acme: {email: a@example.test}}")
	signer := regexp.MustCompile(`(ca-certificates-|stackctl.io/signer:)[0-9a-f]{10}`)
	var rolled []string
	for _, stage := range s.stages {
		if !slices.Contains([]string{"keystone", "horizon", "heat", "magnum", "kube-prometheus-stack"}, stage.Name) {
			continue
		}
		for _, object := range s.objects(t, stage) {
			pods := fmt.Sprint(object.Object["spec"])
			if !strings.Contains(pods, "atmosphere-ca-bundle") {
				continue
			}
			if rolled = append(rolled, object.GetName()); !signer.MatchString(pods) {
				t.Errorf("%s %s would keep the old bundle", object.GetKind(), object.GetName())
			}
		}
	}
	if len(rolled) < 7 {
		t.Errorf("only %v mount the bundle", rolled)
	}
}
