# gan_embed(TARGET FUNCTION FILE) compiles FILE into TARGET. `std::string_view gan::embedded::FUNCTION()` returns its
# bytes, aligned to 64; the code that calls it declares it.
function(gan_embed target function file)
  set(source ${CMAKE_CURRENT_BINARY_DIR}/embedded_${function}.cpp)
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${file})
  file(SHA256 ${file} hash)
  file(CONFIGURE OUTPUT ${source} @ONLY CONTENT [=[
// A compiler cache cannot see through .incbin, so the file's hash is here: @hash@
#include <string_view>
asm(".pushsection .rodata\n.balign 64\n"
    "gan_@function@_begin: .incbin \"@file@\"\n"
    "gan_@function@_end:\n.popsection");
extern "C" __attribute__((visibility("hidden"))) const char gan_@function@_begin[], gan_@function@_end[];
namespace gan::embedded {
std::string_view @function@() { return {gan_@function@_begin, gan_@function@_end}; }
}  // namespace gan::embedded
]=])
  target_sources(${target} PRIVATE ${source})
endfunction()

# Like gan_embed, for one JSON object that holds each NAME.json of FOLDER under the key NAME.
function(gan_embed_json_folder target function folder)
  file(GLOB files CONFIGURE_DEPENDS ${folder}/*.json)
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${files})
  set(object "{}")
  foreach(file IN LISTS files)
    cmake_path(GET file STEM LAST_ONLY name)
    file(READ ${file} content)
    string(JSON object ERROR_VARIABLE error SET "${object}" ${name} "${content}")
    if(error)
      message(FATAL_ERROR "${file} is not valid JSON: ${error}")
    endif()
  endforeach()
  set(merged ${CMAKE_CURRENT_BINARY_DIR}/${function}.json)
  file(CONFIGURE OUTPUT ${merged} @ONLY CONTENT "@object@")
  gan_embed(${target} ${function} ${merged})
endfunction()

# Like gan_embed, for each file of FOLDER. FUNCTION returns a `std::map<std::string_view, std::string_view>` from their
# names to their bytes.
function(gan_embed_folder target function folder)
  file(GLOB names RELATIVE ${folder} CONFIGURE_DEPENDS ${folder}/*)
  foreach(name IN LISTS names)
    string(MAKE_C_IDENTIFIER ${function}_${name} member)
    gan_embed(${target} ${member} ${folder}/${name})
    string(APPEND declarations "std::string_view ${member}();\n")
    string(APPEND entries "{\"${name}\", ${member}()},\n")
  endforeach()
  set(source ${CMAKE_CURRENT_BINARY_DIR}/embedded_${function}.cpp)
  file(CONFIGURE OUTPUT ${source} @ONLY CONTENT [=[
#include <map>
#include <string_view>
namespace gan::embedded {
@declarations@
std::map<std::string_view, std::string_view> @function@() { return {@entries@}; }
}  // namespace gan::embedded
]=])
  target_sources(${target} PRIVATE ${source})
endfunction()
