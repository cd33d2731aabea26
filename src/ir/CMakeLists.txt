picket_component(picket_ir)
