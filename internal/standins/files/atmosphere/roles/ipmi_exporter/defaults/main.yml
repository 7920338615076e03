ipmi_exporter_config: {modules: {}}
