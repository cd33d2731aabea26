picket_component(picket_support)
set_property(SOURCE Version.cpp PROPERTY COMPILE_DEFINITIONS PICKET_VERSION="${PROJECT_VERSION}")
