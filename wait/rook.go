package wait

import (
	"context"
	"maps"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/stackctl/stackctl/kube"
)

const rookGroup = "ceph.rook.io"

func ofRook(live *unstructured.Unstructured) bool { return live.GroupVersionKind().Group == rookGroup }

// rookHasSeen reports whether Rook has finished with the last change that meant anything. Its own rewrite of a spec
// raises the generation, as does a write that it reads as the same spec, and it reports neither.
func rookHasSeen(live *unstructured.Unstructured, effective int64) bool {
	if external, _, _ := unstructured.NestedBool(live.Object, "spec", "external", "enable"); external {
		return true // it reports no generation for these
	}
	observed, _, _ := unstructured.NestedInt64(live.Object, "status", "observedGeneration")
	return observed >= max(1, min(effective, live.GetGeneration()))
}

// rookComplaint looks past the phase, which Rook's health check sets to Ready even when Ceph does not answer.
func rookComplaint(live *unstructured.Unstructured) string {
	if progress := conditionOf(live, "Progressing"); progress.Status == "False" {
		return progress.why()
	}
	if statusText(live, "phase") == "Failure" {
		return "Failure (the log of Deployment rook-ceph-operator says why)"
	}
	if statusText(live, "ceph", "health") != "HEALTH_ERR" {
		return ""
	}
	words := []string{"Ceph is in HEALTH_ERR"}
	details, _, _ := unstructured.NestedMap(live.Object, "status", "ceph", "details")
	for _, check := range slices.Sorted(maps.Keys(details)) {
		words = append(words, statusText(live, "ceph", "details", check, "message"))
	}
	return strings.Join(words, "; ")
}

// rookBlocker says why Rook keeps its finalizer on an object. Being unable to look is not an error.
func rookBlocker(ctx context.Context, view *kube.View, ref kube.Ref) string {
	if live, _ := view.Whole(ctx, ref); live != nil {
		if blocked := conditionOf(live, "DeletionIsBlocked"); blocked.Status == "True" {
			return blocked.why()
		}
	}
	return ""
}
