heat_template_version: "2021-04-16"
resources:
  network:
    type: OS::Neutron::Net
    properties: {name: stacked}
