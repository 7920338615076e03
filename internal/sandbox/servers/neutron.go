package servers

import (
	"net/http"
	"net/netip"
	"net/url"
	"path"
)

const (
	neutron         = "network/v2.0"
	routerInterface = "network:router_interface"
)

// neutronList returns the items of one of Neutron's collections whose field has a value.
func (o *OpenStack) neutronList(collection, field, value string) []item {
	return o.list(neutron+"/"+collection, url.Values{field: {value}})
}

// addPort gives a port the next address of each subnet of its network.
func (o *OpenStack) addPort(port item) item {
	var addresses []item
	for _, subnet := range o.neutronList("subnets", "network_id", text(port, "network_id")) {
		prefix, _ := netip.ParsePrefix(text(subnet, "cidr"))
		address := prefix.Addr()
		for range 10 + len(o.neutronList("ports", "network_id", text(port, "network_id"))) {
			address = address.Next()
		}
		addresses = append(addresses, item{"subnet_id": subnet["id"], "ip_address": address.String()})
	}
	port["fixed_ips"], port["device_id"] = addresses, text(port, "device_id")
	return o.add(neutron+"/ports", "id", port)
}

func firstAddress(port item) string {
	if addresses, _ := port["fixed_ips"].([]item); len(addresses) > 0 {
		return text(addresses[0], "ip_address")
	}
	return ""
}

func (o *OpenStack) removePorts(deviceID string) {
	for _, port := range o.neutronList("ports", "device_id", deviceID) {
		o.remove(neutron + "/ports/" + text(port, "id"))
	}
}

// changeInterface serves add_router_interface and remove_router_interface.
func (o *OpenStack) changeInterface(at string, body item) reply {
	router, subnet := o.items[path.Dir(at)], o.items[neutron+"/subnets/"+text(body, "subnet_id")]
	if router == nil || subnet == nil {
		return failure(http.StatusNotFound, "The router or the subnet could not be found.")
	}
	if path.Base(at) == "add_router_interface" {
		port := o.addPort(item{
			"network_id": subnet["network_id"], "device_id": router["id"], "device_owner": routerInterface,
		})
		return reply{http.StatusOK, item{"port_id": port["id"]}}
	}
	for _, port := range o.neutronList("ports", "device_id", text(router, "id")) {
		if port["network_id"] != subnet["network_id"] {
			continue
		}
		for _, floating := range o.list(neutron+"/floatingips", nil) {
			if floating["router_id"] == router["id"] {
				return failure(http.StatusConflict, "The interface is required by one or more floating IPs.")
			}
		}
		o.remove(neutron + "/ports/" + text(port, "id"))
		return reply{http.StatusOK, item{"port_id": port["id"]}}
	}
	return failure(http.StatusNotFound, "The router has no interface on that subnet.")
}

// addFloatingIP needs a router between the port's network and the external one.
func (o *OpenStack) addFloatingIP(floating item) reply {
	target, external := o.items[neutron+"/ports/"+text(floating, "port_id")], text(floating, "floating_network_id")
	for _, port := range o.neutronList("ports", "network_id", text(target, "network_id")) {
		router := o.items[neutron+"/routers/"+text(port, "device_id")]
		if router != nil && text(within(router, "external_gateway_info"), "network_id") == external {
			floating["router_id"] = router["id"]
			o.add(neutron+"/floatingips", "id", floating)
			floating["floating_ip_address"] = firstAddress(o.addPort(item{"network_id": external, "device_id": floating["id"]}))
			return reply{http.StatusCreated, item{"floatingip": floating}}
		}
	}
	return failure(http.StatusNotFound, "The external network is not reachable from the port's subnet.")
}

// release deletes what goes with one of Neutron's things, unless a port still uses it.
func (o *OpenStack) release(key, id string) (inUse bool) {
	for _, port := range o.list(neutron+"/ports", nil) {
		user := map[string]string{"network": "network_id", "router": "device_id", "security_group": "security_group"}[key]
		if user != "" && port[user] == id {
			return true
		}
	}
	o.removePorts(id)
	parts := map[string]string{"subnets": "network_id", "security-group-rules": "security_group_id"}
	for collection, owner := range parts {
		for _, part := range o.neutronList(collection, owner, id) {
			o.remove(neutron + "/" + collection + "/" + text(part, "id"))
		}
	}
	return false
}
