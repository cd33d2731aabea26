# picket_enable_kernels(TARGET) lets the target's C++ sources launch kernels, and links it to Picket.
function(picket_enable_kernels target)
  if(NOT CMAKE_CXX_COMPILER_ID STREQUAL Clang OR NOT CMAKE_CXX_COMPILER_VERSION MATCHES "^22\\.")
    message(FATAL_ERROR "Picket's kernels need Clang 22, not ${CMAKE_CXX_COMPILER_ID} "
      "${CMAKE_CXX_COMPILER_VERSION}: configure with -DCMAKE_CXX_COMPILER=clang++-22")
  endif()
  # Unlike target_link_libraries, this mixes with both of its signatures.
  set_property(TARGET ${target} APPEND PROPERTY LINK_LIBRARIES Picket::picket)
  # -g gives errors and the checker their lines. -fplugin only makes ccache notice a new plugin.
  set(plugin $<TARGET_FILE:Picket::plugin>)
  target_compile_definitions(${target} PRIVATE PICKET_PLUGIN)
  target_compile_options(${target} PRIVATE "$<$<COMPILE_LANGUAGE:CXX>:-g;-fpass-plugin=${plugin};-fplugin=${plugin}>")

  get_target_property(built_here Picket::plugin ALIASED_TARGET)
  if(built_here)
    add_dependencies(${target} ${built_here})
    get_target_property(sources ${target} SOURCES)
    set_property(SOURCE ${sources} TARGET_DIRECTORY ${target} APPEND PROPERTY OBJECT_DEPENDS ${built_here})
  endif()
endfunction()
