# cmake -B build -DCMAKE_BUILD_TYPE=Release [-DCMAKE_PREFIX_PATH=PREFIX]
#       [-DCMAKE_INTERPROCEDURAL_OPTIMIZATION=ON]
# cmake --build build --target predictions

cmake_minimum_required(VERSION 3.20)
project(smooth C)
find_package(perfmodel 0.1 REQUIRED)

add_library(kernels STATIC ../smooth.c)
perfmodel_enable(kernels MACHINE ../machine.yaml SIZES ../sizes.yaml)

add_executable(smooth ../main.c)
target_link_libraries(smooth PRIVATE kernels)

add_custom_target(predictions COMMAND perfmodel::perfmodel show $<TARGET_FILE:smooth>)
