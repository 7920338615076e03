package wait

import (
	"context"
	"strings"

	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"

	"github.com/stackctl/stackctl/kube"
)

const (
	deepestTrace = 8
	tracedLines  = 10
)

// trace follows an unready object to the root of the stall: its pod, the Job that
// the pod's init container waits for, and so on, ending with the last log lines.
func trace(ctx context.Context, view *kube.View, subject kube.Ref) string {
	var lines []string
	for range deepestTrace {
		pod, trouble := troubledPod(ctx, view, subject)
		if pod == nil {
			break
		}
		lines = append(lines, trouble.Reason)
		awaited := awaitedBy(ctx, view, pod)
		if awaited.Name == "" {
			lines = append(lines, lastWords(ctx, view, pod)...)
			break
		}
		lines = append(lines, "which waits for "+awaited.String())
		subject = awaited
	}
	return strings.Join(append([]string{""}, lines...), "\n    ")
}

// awaitedBy returns the first unmet dependency that kubernetes-entrypoint was given.
func awaitedBy(ctx context.Context, view *kube.View, pod *corev1.Pod) kube.Ref {
	stuck := stuckContainer(pod)
	if stuck == nil || stuck.State.Running == nil {
		return kube.Ref{}
	}
	var unmet kube.Ref
	for _, variable := range containerNamed(pod.Spec, stuck.Name).Env {
		for entry := range strings.FieldsFuncSeq(variable.Value, func(r rune) bool { return r == ',' }) {
			ref := kube.Ref{Namespace: pod.Namespace, Name: entry}
			if namespace, name, qualified := strings.Cut(entry, ":"); qualified {
				ref.Namespace, ref.Name = namespace, name
			}
			switch variable.Name {
			case "DEPENDENCY_JOBS":
				ref.APIVersion, ref.Kind = "batch/v1", "Job"
				if job, _ := view.Object(ctx, ref); job == nil || JobStatus(job.(*batchv1.Job)).State != Ready {
					return ref
				}
			case "DEPENDENCY_SERVICE":
				ref.APIVersion, ref.Kind = "v1", "Service"
				if endpoints, _ := view.Endpoints(ctx, ref.Namespace, ref.Name); len(endpoints) == 0 && unmet.Name == "" {
					unmet = ref
				}
			}
		}
	}
	return unmet
}

// lastWords returns the stuck container's log or, if it never ran, the pod's latest warning.
func lastWords(ctx context.Context, view *kube.View, pod *corev1.Pod) []string {
	if stuck := stuckContainer(pod); stuck != nil {
		crashed := stuck.State.Terminated == nil && stuck.RestartCount > 0
		if log, err := view.LogTail(ctx, pod.Namespace, pod.Name, stuck.Name, tracedLines, crashed); err == nil && log != "" {
			return strings.Split("| "+strings.ReplaceAll(log, "\n", "\n| "), "\n")
		}
	}
	events := warningsOf(ctx, view, pod)
	if len(events) == 0 {
		return nil
	}
	// A failed probe's event quotes its output.
	warning, err := view.MaskOutput(ctx, pod.Namespace, pod.Name, events[len(events)-1].Message)
	if err != nil {
		return nil
	}
	return []string{warning}
}
