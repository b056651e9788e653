# The location keeps its default name, so that this and `citegraph ui` share the state of the sensors.
load_from:
  - python_module: citegraph.definitions
