picket_component(picket_frontend)

# A language lists the files that it embeds in its own folder.
file(GLOB embedders CONFIGURE_DEPENDS */Embed.cmake)
foreach(embedder IN LISTS embedders)
  include(${embedder})
endforeach()
