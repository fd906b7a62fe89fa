# cmake -B build -Dsamebits_DIR="$(python -c 'import samebits; print(samebits.get_cmake_dir())')"
# cmake --build build
cmake_minimum_required(VERSION 3.20)
project(header_only LANGUAGES C CXX)

find_package(samebits REQUIRED)

add_executable(entropy entropy.c)
target_link_libraries(entropy PRIVATE samebits::inline)

add_executable(logistic logistic.cpp)
target_link_libraries(logistic PRIVATE samebits::inline)

include(CheckLanguage)
check_language(CUDA)
if(CMAKE_CUDA_COMPILER)
  enable_language(CUDA)
  add_executable(decay decay.cu)
  target_link_libraries(decay PRIVATE samebits::inline)
endif()
