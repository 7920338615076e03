package operators

import (
	"cmp"
	"encoding/base64"
	"errors"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
)

const (
	cephClusters     = "cephclusters.v1.ceph.rook.io"
	cephPools        = "cephblockpools.v1.ceph.rook.io"
	cephClients      = "cephclients.v1.ceph.rook.io"
	cephStores       = "cephobjectstores.v1.ceph.rook.io"
	monitorSecret    = "rook-ceph-mon"
	monitorEndpoints = "rook-ceph-mon-endpoints"
	cephCapacity     = 1 << 40
	rookSecretType   = "kubernetes.io/rook"
	// The first node's, from a range that is reserved for documentation.
	monitorAddress = "198.51.100.11"
)

func cephKey() string {
	return base64.StdEncoding.EncodeToString(append([]byte{1, 0}, random(26)...))
}

func cephCluster(s *subject) (fields, error) {
	if s.flag("spec.external.enable") {
		return s.externalCeph()
	}
	if err := s.keepCephCredentials(); err != nil {
		return nil, err
	}
	hosts, err := s.storageHosts()
	if err != nil {
		return nil, err
	}
	// Like the real operator, it starts one kind of daemon after the other.
	for _, daemon := range []struct {
		kind     string
		replicas int32
	}{{"mon", s.count("spec.mon.count", 3)}, {"mgr", s.count("spec.mgr.count", 1)}, {"osd", hosts}} {
		name := "rook-ceph-" + daemon.kind
		labels := map[string]string{"app": name, "rook_cluster": s.GetNamespace()}
		pod := s.rookPod(daemon.kind, "spec.placement.all")
		if daemon.kind == "osd" {
			pod.TopologySpreadConstraints = []corev1.TopologySpreadConstraint{{
				MaxSkew: 1, TopologyKey: corev1.LabelHostname, WhenUnsatisfiable: corev1.DoNotSchedule,
				NodeTaintsPolicy: new(corev1.NodeInclusionPolicyHonor), LabelSelector: &metav1.LabelSelector{MatchLabels: labels},
			}}
		}
		ready, rolledOut, err := s.run(servers{name: name, labels: labels, replicas: daemon.replicas, pod: pod})
		if daemon.kind == "mon" && ready <= daemon.replicas/2 && s.text("status.phase") == "Ready" {
			return s.silentCeph(), err
		}
		// Rook calls a cluster ready whatever has become of its OSDs.
		if !rolledOut && (daemon.kind != "osd" || ready == 0) || s.secret(monitorSecret) == nil {
			return fields{"phase": "Progressing", "state": "Creating", "message": "Configuring Ceph " + daemon.kind}, err
		}
	}
	return s.healthyCeph("Ready", "Created", "Cluster created successfully"), nil
}

// storageHosts counts the nodes that get an OSD.
func (s *subject) storageHosts() (int32, error) {
	nodes, err := s.world.Core.CoreV1().Nodes().List(s.ctx, metav1.ListOptions{})
	if err != nil {
		return 0, err
	}
	return int32(len(nodes.Items)), nil
}

func (s *subject) externalCeph() (fields, error) {
	endpoints := s.world.ConfigMaps.Get(s.view, s.GetNamespace(), monitorEndpoints)
	if s.secret(monitorSecret) == nil || endpoints == nil {
		return fields{"phase": "Connecting", "message": "Attempting to connect to an external Ceph cluster"}, nil
	}
	if !metav1.IsControlledBy(endpoints, s) {
		// Rook replaces the list of monitors, and with it all its metadata, once it has heard the quorum.
		own := &corev1.ConfigMap{ObjectMeta: s.protected(monitorEndpoints), Data: endpoints.Data}
		_, err := s.world.Core.CoreV1().ConfigMaps(s.GetNamespace()).Update(s.ctx, own, metav1.UpdateOptions{})
		return nil, err
	}
	return s.healthyCeph("Connected", "Connected", "Cluster connected successfully"), nil
}

// silentCeph is what the health check reports without a quorum. The phase and the capacity stay as they were.
func (s *subject) silentCeph() fields {
	const message = "Failed to configure ceph cluster"
	return fields{
		"state": "Error", "message": message, "conditions": []any{s.condition("Ready", false, "ClusterCreated", message)},
		"ceph": s.cephHealth("HEALTH_ERR", fields{
			"error": fields{"severity": "Urgent", "message": "failed to get status. timed out"},
		}),
	}
}

func (s *subject) cephHealth(health string, details fields) fields {
	status := fields{
		"health": health, "fsid": s.text("status.ceph.fsid"),
		"capacity": fields{"bytesTotal": int64(cephCapacity), "bytesAvailable": int64(cephCapacity)},
	}
	if secret := s.secret(monitorSecret); secret != nil {
		status["fsid"] = string(secret.Data["fsid"])
	}
	if details != nil {
		status["details"] = details
	} else if field(s.Unstructured, "status.ceph.details") != nil {
		status["details"] = nil // the patch removes them
	}
	return status
}

func (s *subject) rookPod(daemon, placement string) corev1.PodSpec {
	pod := s.podAt(placement, daemon, cmp.Or(s.text("spec.cephVersion.image"), "ceph/ceph"))
	pod.Affinity = decode[*corev1.Affinity](s.Unstructured, placement)
	pod.Containers[0].Resources = decode[corev1.ResourceRequirements](s.Unstructured, "spec.resources."+daemon)
	return pod
}

func (s *subject) healthyCeph(phase, state, message string) fields {
	return fields{
		"phase": phase, "state": state, "message": message, "ceph": s.cephHealth("HEALTH_OK", nil),
		"conditions": []any{s.condition(phase, true, "Cluster"+state, message)},
	}
}

func (s *subject) keepCephCredentials() error {
	return errors.Join(
		s.keepSecret(s.protected(monitorSecret), rookSecretType, map[string]string{
			"fsid": string(s.GetUID()), "mon-secret": cephKey(), "ceph-username": "client.admin", "ceph-secret": cephKey(),
		}),
		s.keepSecret(s.owned("rook-ceph-config"), rookSecretType, map[string]string{
			"mon_host": "[v2:" + monitorAddress + ":3300,v1:" + monitorAddress + ":6789]", "mon_initial_members": "a",
		}),
		s.keepSecret(s.owned("rook-csi-rbd-node"), rookSecretType,
			map[string]string{"userID": "csi-rbd-node", "userKey": cephKey()}),
		s.keepSecret(s.owned("rook-csi-rbd-provisioner"), rookSecretType,
			map[string]string{"userID": "csi-rbd-provisioner", "userKey": cephKey()}),
		s.keepConfigMap(monitorEndpoints, map[string]string{
			"data": "a=" + monitorAddress + ":6789", "maxMonId": "0", "mapping": `{"node":{}}`,
		}),
	)
}

// ceph returns the cluster of the subject's namespace, or nil.
func (s *subject) ceph() *unstructured.Unstructured {
	return cmp.Or(s.world.Custom(resource(cephClusters)).Find(s.view, s.GetNamespace())...)
}

// onCeph holds a reaction back until the Ceph cluster of the namespace is up, and then reports its phase.
func onCeph(react func(*subject) (status fields, ready bool, err error)) func(*subject) (fields, error) {
	return func(s *subject) (fields, error) {
		if ceph := s.ceph(); ceph == nil || field(ceph, "status.ceph.health") != "HEALTH_OK" {
			return nil, nil
		}
		status, ready, err := react(s)
		if !ready {
			return fields{"phase": "Progressing"}, err
		}
		status["phase"] = "Ready"
		return status, err
	}
}

func cephPool(*subject) (fields, bool, error) { return fields{}, true, nil }

func cephClient(s *subject) (fields, bool, error) {
	name, key := "rook-ceph-client-"+s.GetName(), cephKey()
	err := s.keepSecret(s.owned(name), rookSecretType, map[string]string{
		s.GetName(): key, "userID": s.GetName(), "userKey": key,
	})
	return fields{"info": fields{"secretName": name}}, true, err
}

func cephObjectStore(s *subject) (fields, bool, error) {
	if user := s.text("spec.auth.keystone.serviceUserSecretName"); user != "" && s.secret(user) == nil {
		return nil, false, nil
	}
	name := "rook-ceph-rgw-" + s.GetName()
	labels := map[string]string{"app": "rook-ceph-rgw", "rook_object_store": s.GetName()}
	ports := map[string]int32{"http": cmp.Or(s.count("spec.gateway.port", 0), 80)}
	if err := s.keepService(name, "", labels, ports); err != nil {
		return nil, false, err
	}
	_, rolledOut, err := s.run(servers{
		name: name, labels: labels, replicas: s.count("spec.gateway.instances", 1),
		pod: s.rookPod("rgw", "spec.gateway.placement"),
	})
	return fields{}, rolledOut, err
}
