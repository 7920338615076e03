package servers

import (
	"fmt"
	"net/http"
	"slices"
)

// Fault is something that a rehearsal can break in the cloud.
type Fault string

// The faults.
const (
	DeadDHCP        Fault = "dhcp"
	SilentConsole   Fault = "console"
	DeadFloatingIPs Fault = "floating-ips"
	FailingDeletion Fault = "server-deletion"
)

// addServer plugs a server into its networks. It is active at once, whether or not they work.
func (o *OpenStack) addServer(collection string, server item) item {
	server["status"] = "ACTIVE"
	o.add(collection, "id", server)
	group := ""
	for _, wanted := range objects(server, "security_groups") {
		group = text(wanted, "name")
	}
	for _, network := range objects(server, "networks") {
		o.addPort(item{"network_id": network["uuid"], "device_id": server["id"], "security_group": group})
	}
	return server
}

// objects returns the list of objects in a field.
func objects(object item, key string) (found []item) {
	list, _ := object[key].([]any)
	for _, element := range list {
		if element, ok := element.(item); ok {
			found = append(found, element)
		}
	}
	return found
}

// failDeletion does as Nova when Neutron will not delete a port: it accepts the request, and the server stays.
func failDeletion(server item) reply {
	server["status"] = "ERROR"
	server["fault"] = item{"message": "Neutron could not delete the port (simulated)"}
	return reply{code: http.StatusNoContent}
}

// lease is the address that a guest gets on a port, or empty.
func (o *OpenStack) lease(port item) string {
	offers := func(subnet item) bool { return subnet["enable_dhcp"] != false }
	subnets := o.neutronList("subnets", "network_id", text(port, "network_id"))
	if o.cluster.Broken(DeadDHCP) || !slices.ContainsFunc(subnets, offers) {
		return ""
	}
	return firstAddress(port)
}

// console is what a guest with BusyBox's DHCP client prints.
func (o *OpenStack) console(server item) reply {
	if server == nil {
		return failure(http.StatusNotFound, "The instance could not be found.")
	}
	output := "simulated guest\nudhcpc: broadcasting discover\n"
	for _, port := range o.neutronList("ports", "device_id", text(server, "id")) {
		if address := o.lease(port); address != "" {
			output += "udhcpc: lease of " + address + " obtained\n"
		}
	}
	if o.cluster.Broken(SilentConsole) {
		output = ""
	}
	return reply{http.StatusOK, item{"output": output}}
}

// Answers says whether a TCP connection to a floating IP gets through to a guest.
func (o *OpenStack) Answers(address, tcpPort string) bool {
	o.mu.Lock()
	defer o.mu.Unlock()
	admits := func(rule item) bool {
		return rule["protocol"] == "tcp" && fmt.Sprint(rule["port_range_min"]) == tcpPort
	}
	for _, floating := range o.neutronList("floatingips", "floating_ip_address", address) {
		port := o.items[neutron+"/ports/"+text(floating, "port_id")]
		open := o.items[neutron+"/networks/"+text(port, "network_id")]["port_security_enabled"] == false ||
			slices.ContainsFunc(o.neutronList("security-group-rules", "security_group_id", text(port, "security_group")), admits)
		if open && o.lease(port) != "" && !o.cluster.Broken(DeadFloatingIPs) {
			return true
		}
	}
	return false
}
