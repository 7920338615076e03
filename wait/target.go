// Package wait holds the gates: checks that call an object ready, pending or
// failed, with a reason, and the one loop that watches them.
package wait

// Target is a gate that cannot be derived from the applied objects alone.
type Target struct {
	// Resource is "plural.group", or "plural" in the core group.
	Resource  string `json:"resource"`
	Namespace string `json:"namespace,omitempty"`
	Name      string `json:"name"`
	// Condition must be True at the current generation.
	Condition string `json:"condition,omitempty"`
	// Field is a dotted path, such as status.phase, that must equal Value, or be set if Value is empty.
	Field string `json:"field,omitempty"`
	Value string `json:"value,omitempty"`
	// Taint and Nodes are set by Untainted and Spread.
	Taint string `json:"taint,omitempty"`
	Nodes int    `json:"nodes,omitempty"`
}

// Service waits for a ready endpoint.
func Service(namespace, name string) Target {
	return Target{Resource: "services", Namespace: namespace, Name: name}
}

// Exists waits for an object that a controller makes, or for a workload's rollout.
func Exists(resource, namespace, name string) Target {
	return Target{Resource: resource, Namespace: namespace, Name: name}
}

// Condition waits for a status condition.
func Condition(resource, namespace, name, condition string) Target {
	return Target{Resource: resource, Namespace: namespace, Name: name, Condition: condition}
}

// Field waits for a field's value.
func Field(resource, namespace, name, field, value string) Target {
	return Target{Resource: resource, Namespace: namespace, Name: name, Field: field, Value: value}
}

// Untainted waits until no reachable node has the taint.
func Untainted(key string) Target { return Target{Resource: "nodes", Taint: key} }

// Spread waits until pods with the label app are ready on that many nodes.
func Spread(namespace, app string, nodes int) Target {
	return Target{Resource: "pods", Namespace: namespace, Name: app, Nodes: nodes}
}
