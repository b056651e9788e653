load_from:
  - python_module:
      module_name: citegraph.definitions
      location_name: citegraph
