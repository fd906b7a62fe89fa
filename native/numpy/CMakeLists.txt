# samebits._numpy, through which `samebits run` reaches into NumPy.
find_package(Python REQUIRED
  COMPONENTS Interpreter Development.Module NumPy ${SKBUILD_SABI_COMPONENT})

python_add_library(_numpy MODULE WITH_SOABI USE_SABI 3.11
  elementwise.c hooks.c loops.c module.c products.c)
target_include_directories(_numpy SYSTEM PRIVATE ${Python_NumPy_INCLUDE_DIRS})
target_link_libraries(_numpy PRIVATE samebits m)

# Not -Wpedantic: NumPy's API is a table of void pointers, which its macros cast to functions.
target_compile_options(_numpy PRIVATE -Wall -Wextra -Wshadow -Wconversion -Wstrict-prototypes)
if(SAMEBITS_WERROR)
  target_compile_options(_numpy PRIVATE -Werror)
endif()

if(APPLE)
  set_target_properties(_numpy PROPERTIES INSTALL_RPATH "@loader_path/lib")
else()
  set_target_properties(_numpy PROPERTIES INSTALL_RPATH "$ORIGIN/lib")
endif()
install(TARGETS _numpy DESTINATION samebits)
