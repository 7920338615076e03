#!/bin/sh
# Usage: make.sh /path/to/stackctl-7176403. Needs kubectl and jq.
set -eu
old=$1 here=$(cd "$(dirname "$0")" && pwd) work=$(mktemp -d)
cd "$work"
trap '"$old" sandbox stop --dir box; rm -rf "$work"' EXIT
"$old" sandbox start --dir box --cni --storage-class standard
export KUBECONFIG="$work/box/kubeconfig" STACKCTL_PASSPHRASE=made-up
run() { "$old" "$@" --yes --stand-ins; }

cp -R "$here/site/." .
for file in stackctl.yaml notes/all.yaml; do sed s/second/first/ "$here/site/$file" >$file; done
echo '  attic: {namespace: own, manifests: ./attic}' >>stackctl.yaml
run up
run down attic
cp -R "$here/site/." .
run up
run secrets export secrets.age
mv secrets.age "$here"

# The kinds are in an order in which they can be created. What a controller makes again is left out,
# and so are the sandbox's own CA and the large bundle of public ones.
kinds=namespaces,crds,secrets,configmaps,pvc,services,deployments,daemonsets,jobs,ingresses,clusterissuers,issuers
kinds=$kinds,certificates,perconaxtradbclusters,rabbitmqclusters
kinds=$kinds,validatingwebhookconfigurations,mutatingwebhookconfigurations,nodes
kubectl get $kinds --all-namespaces --show-managed-fields -o json | jq -c '.items[]
  | select((.metadata.namespace // .metadata.name) | test("^(kube-|default$)") | not)
  | if .kind == "Secret" then del(.metadata.ownerReferences[]? | select(.kind != "Namespace")) else . end
  | select(.metadata.name != "kube-root-ca.crt" and all(.metadata.ownerReferences[]?; .kind == "Namespace"))
  | select(.metadata.name | test("ca-bundle|webhook-ca") | not)
  | del(.status, .metadata.resourceVersion, .spec.volumeName, .spec.clusterIP, .spec.clusterIPs)
  | if .kind == "PersistentVolumeClaim" then del(.metadata.annotations) else . end
  | if .kind == "Job" then del(.spec.selector) else . end
  | del(.. | objects | .["controller-uid", "batch.kubernetes.io/controller-uid"])
' | gzip -9n >"$here/cluster.jsonl.gz"
