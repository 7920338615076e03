package operators

import (
	"cmp"
	"crypto/rand"
	"errors"
	"maps"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

func percona(s *subject) (fields, error) {
	state := func(name string) fields {
		return s.observed(fields{"state": name, "message": nil, "conditions": []any{s.condition(name, true, "", "")}})
	}
	for _, part := range []struct {
		name, flag string
		safe       int32
	}{{"pxc", "pxcSize", 3}, {"haproxy", "proxySize", 2}} {
		unsafeAllowed := s.flag("spec.allowUnsafeConfigurations") || s.flag("spec.unsafeFlags."+part.flag)
		if s.count("spec."+part.name+".size", part.safe) < part.safe && !unsafeAllowed {
			// A pass that fails leaves observedGeneration behind.
			message := "check safe defaults: the size of " + part.name + " is unsafe. " +
				"Set spec.unsafeFlags." + part.flag + " to true to disable this check"
			return fields{
				"state": "error", "message": []any{"Error: " + message},
				"conditions": []any{s.condition("error", true, "ErrorReconcile", message)},
			}, nil
		}
	}
	if err := errors.Join(s.keepPerconaUsers(), s.keepPerconaCopy(), s.keepPerconaTLS()); err != nil {
		return nil, err
	}
	database, databaseReady, databaseErr := s.runPercona("pxc", "unready", portProbe(3306, 15, 30))
	proxy, proxyReady, proxyErr := s.runPercona("haproxy", "replicas", portProbe(3306, 15, 5))
	status := state("initializing")
	if databaseReady && proxyReady {
		status = state("ready")
	}
	status["pxc"], status["haproxy"], status["host"] = database, proxy, s.GetName()+"-haproxy."+s.GetNamespace()
	return status, errors.Join(databaseErr, proxyErr)
}

// keepPerconaUsers makes the passwords that the cluster's Secret lacks.
func (s *subject) keepPerconaUsers() error {
	secretName := cmp.Or(s.text("spec.secretsName"), s.GetName()+"-secrets")
	secret := &corev1.Secret{ObjectMeta: s.beside(secretName), StringData: map[string]string{}}
	existing := s.secret(secret.Name)
	for _, user := range []string{"root", "xtrabackup", "monitor", "proxyadmin", "operator", "replication"} {
		if existing == nil || existing.Data[user] == nil {
			secret.StringData[user] = rand.Text()
		}
	}
	return s.putSecret(secret)
}

// runPercona runs the database or its proxy, each behind two Services.
func (s *subject) runPercona(
	component, secondService string, readiness *corev1.Probe,
) (status fields, rolledOut bool, err error) {
	path, name := "spec."+component, s.GetName()+"-"+component
	labels := map[string]string{
		"app.kubernetes.io/name":      "percona-xtradb-cluster",
		"app.kubernetes.io/instance":  s.GetName(),
		"app.kubernetes.io/component": component,
	}
	clusterIP := ""
	if component == "pxc" {
		clusterIP = corev1.ClusterIPNone
	}
	for _, service := range []string{name, name + "-" + secondService} {
		if err := s.keepService(service, clusterIP, labels, map[string]int32{"mysql": 3306}); err != nil {
			return nil, false, err
		}
	}

	pod := s.podAt(path, component, cmp.Or(s.text(path+".image"), "percona/"+component))
	readiness.InitialDelaySeconds = s.count(path+".readinessProbes.initialDelaySeconds", readiness.InitialDelaySeconds)
	readiness.PeriodSeconds = s.count(path+".readinessProbes.periodSeconds", readiness.PeriodSeconds)
	pod.Containers[0].ReadinessProbe = readiness
	pod.Containers = append(pod.Containers, decode[[]corev1.Container](s.Unstructured, path+".sidecars")...)
	if topology := cmp.Or(s.text(path+".affinity.antiAffinityTopologyKey"), corev1.LabelHostname); topology != "none" {
		pod.Affinity = &corev1.Affinity{PodAntiAffinity: &corev1.PodAntiAffinity{
			RequiredDuringSchedulingIgnoredDuringExecution: []corev1.PodAffinityTerm{
				{TopologyKey: topology, LabelSelector: &metav1.LabelSelector{MatchLabels: labels}},
			},
		}}
	}
	wanted := servers{
		name: name, labels: labels, replicas: s.count(path+".size", 0), pod: pod,
		policy:      appsv1.OrderedReadyPodManagement,
		annotations: map[string]string{specDigest: digest(s.text(path + ".configuration"))},
	}
	maps.Copy(wanted.annotations, decode[map[string]string](s.Unstructured, path+".annotations"))
	volume := decode[*corev1.PersistentVolumeClaimSpec](s.Unstructured, path+".volumeSpec.persistentVolumeClaim")
	if volume != nil {
		wanted.claims = claim(metav1.ObjectMeta{Name: "datadir"}, *volume)
	}
	ready, rolledOut, err := s.run(wanted)
	return fields{"size": int64(wanted.replicas), "ready": int64(ready)}, rolledOut, err
}
